/* A norm says nothing about small elements that lie beside far larger ones. This finds such large
 * ones, so that the others can be judged without them. docs/policies.md states the conditions. */
#ifndef FRAMEWORK_MEASURE_LARGE_VALUES_H
#define FRAMEWORK_MEASURE_LARGE_VALUES_H

#include "framework/measure/magnitudes.h"
#include "framework/measure/metrics.h"
#include "framework/tensor/dtype.h"

struct large_values {
    enum {
        LARGE_NONE,
        LARGE_MAY_EXPLAIN, /* the others may be no more than the rounding errors of these */
        LARGE_HIDE /* they are fill values, or too exact to explain the others' difference */
    } role;
    double beyond;  /* a magnitude between the large ones and the others */
    bool differ;    /* from the candidate's */
    bool are_huge;  /* or at one level: their agreement says nothing of the others */
    bool like_fill; /* they would count as fill values, if they could not be peaks */
};

/* The least fill value that is known by its size is -999. The least mask that is added to scores is
 * -100, since exp() must make nothing of it. */
static const double LEAST_NEGATIVE_FILL = 992, LEAST_ADDED_MASK = 90;

/* Elements that differ by more than this share of their own size are unlike each other. */
static const double UNLIKE = 0.25;

/* Ratios between the least large magnitude and the greatest other one. */
static const double WIDE_GAP = 32, FILL_GAP = 16, GAP_BELOW_ONE_VALUE = 1.5;

static inline bool large_values_may_be_fill(double largest)
{
    return largest >= LEAST_NEGATIVE_FILL;
}

/* Whether it is worth reading the tensor again for its binades. */
bool large_values_suspected(const struct metrics *metrics, const struct magnitude_sample *sample);

/* `dtype` is the narrower of the pair's, and `rel_norm` is of the whole pair. */
struct large_values large_values_find(const struct binades *binades, parity_dtype dtype,
                                      bool is_complex, double rel_norm);

/* The part of that which needs a gap, and so need not know exactly which values differ. */
struct large_values large_values_above_gap(const struct binades *binades, parity_dtype dtype,
                                           bool is_complex, double rel_norm);

/* The elements that differ, without those that are nearly equal. */
struct differing_part {
    uint64_t count; /* 0 if rounding or flushing to zero explains them */
    double norm;    /* of the baseline there, roughly */
};

struct differing_part large_values_differing_part(const struct binades *binades, parity_dtype dtype,
                                                  const struct metrics *metrics);

#endif
