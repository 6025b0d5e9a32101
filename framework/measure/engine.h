/* The one traversal of tensors: any number of them side by side, on several threads, in bounded
 * memory. The elements are cut into parts by their number alone, and the parts are merged in
 * order, so that a statistic has the same bits for any number of threads. */
#ifndef FRAMEWORK_MEASURE_ENGINE_H
#define FRAMEWORK_MEASURE_ENGINE_H

#include "framework/base/progress.h"
#include "framework/measure/mask.h"
#include "framework/tensor/run.h"

struct operand {
    const struct tensor *tensor;
    size_t replica;
};

/* Tensors with one number of elements, the baseline first. Where it is masked, all are read as
 * zeros. In a pair, that also holds where only the second is. */
struct operands {
    const struct operand *items;
    size_t count;
    struct masks masks;
    bool finite_only;            /* NaN and the infinities are masked too */
    uint64_t limit;              /* read only so many elements; 0 for all */
    uint64_t row;                /* parts begin at its multiples; 0 for anywhere */
    struct progress progress;    /* in elements */
    struct estimator *estimator; /* only for digest_statistics */
    struct expected *expected;   /* may be NULL */
};

/* Why an element reads as zero. */
enum presence { PRESENT, MASKED, MASKED_UNEQUALLY };

/* Consecutive elements of every operand, as they are stored. */
struct stretch {
    const struct operands *operands;
    const char *const *stored;
    uint64_t first;
    size_t count;
    const unsigned char *presence; /* for each element; NULL if all are present */
};

/* The callbacks run in the standard floating-point environment. */
struct statistic {
    void *context;
    size_t partial_size; /* of what is gathered over one part; it starts as zeros */

    /* Takes the stretches of a part in rising order. Several parts are under way at once. */
    void (*add)(const void *context, void *partial, const struct stretch *stretch);

    /* Takes the parts in rising order, one at a time. The partial then serves a later part. */
    void (*merge)(void *context, void *partial);

    /* Optional. Takes each partial once at the end, for what merges in any order. */
    void (*finish)(void *context, void *partial);
};

/* The most elements that a part has, unless it must hold whole rows. */
uint64_t engine_part_size(uint64_t elements);

bool engine_run(const struct operands *operands, const struct statistic *statistic,
                parity_error *error);

/* Tells the operands' progress. False if the work has been cancelled. */
bool engine_report(const struct operands *operands, uint64_t done, uint64_t elements,
                   parity_error *error);

/* A tensor's values are its elements, or the real and imaginary parts of complex ones. */
size_t values_per_element(const struct tensor *tensor);

static inline size_t stretch_values(const struct stretch *stretch)
{
    return stretch->count * values_per_element(stretch->operands->items[0].tensor);
}

/* Sets to[i] = value * unit, for `count` values from the stretch's value `first` on. */
void stretch_load(const struct stretch *stretch, size_t operand, size_t first, size_t count,
                  double unit, double *to);

/* A power of two that brings `largest` near 1, so that sums of squares stay in range. */
double unit_for(double largest);

#endif
