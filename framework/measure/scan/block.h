/* A few consecutive values of a pair, as doubles. */
#ifndef FRAMEWORK_MEASURE_SCAN_BLOCK_H
#define FRAMEWORK_MEASURE_SCAN_BLOCK_H

#include "framework/measure/kernels/kernels.h"

/* Few enough that all arrays stay in the first cache. */
enum { SCAN_BLOCK = 512 };

/* The arrays are filled up with zeros to `padded`. */
struct block {
    _Alignas(64) double values[2][SCAN_BLOCK]; /* the baseline's, then the candidate's */
    double distances[SCAN_BLOCK];
    double scaled[2][SCAN_BLOCK];
    const double *b, *c; /* the values times the unit, cut off as by scaled_by() */
    uint64_t first;
    size_t count, padded;
    struct block_extremes extremes; /* `equal` leaves out the padding */
    size_t parts;                   /* values in an element */
    const unsigned char *presence;  /* of its elements; NULL if all are present */
    const char *stored[2];
    size_t stored_size[2]; /* of a whole block */
};

static inline size_t least_of(uint64_t a, size_t b)
{
    return a < b ? (size_t)a : b;
}

static inline size_t stretch_values(const struct stretch *stretch)
{
    return stretch->count * values_per_element(stretch->operands->items[0].tensor);
}

static inline enum presence block_presence(const struct block *block, size_t i)
{
    return block->presence ? block->presence[i / block->parts] : PRESENT;
}

enum { FETCH_STEPS = 4 };

/* Asks for a share of the block after next. Spread over a block's work, the wait for memory hides
 * behind arithmetic; all at once, it does not. */
static inline void block_fetch_ahead(const struct block *block, size_t step)
{
    for (size_t side = 0; side < 2; side++) {
        size_t share = block->stored_size[side] / FETCH_STEPS;
        for (size_t at = 0; at < share; at += 64)
            __builtin_prefetch(
                block->stored[side] + 2 * block->stored_size[side] + step * share + at, 0, 2);
    }
}

/* The block that begins at the stretch's value `at`. */
void block_load(struct block *block, const struct stretch *stretch, size_t at, double unit);

#endif
