/* Exact sums of terms whose range is too wide for plain doubles. Call inside float_env_enter. */
#ifndef FRAMEWORK_REDUCE_SUMS_WIDE_RANGE_H
#define FRAMEWORK_REDUCE_SUMS_WIDE_RANGE_H

#include "framework/reduce/bits.h"
#include "framework/reduce/sums/vectors.h"

static inline struct terms part_of(struct terms terms, size_t first, size_t most)
{
    return (struct terms){element_at(terms.x, terms.dtype, first),
                          terms.y ? element_at(terms.y, terms.dtype, first) : NULL, terms.dtype,
                          least(most, terms.count - first)};
}

/* The slowest way, for any values or products. */
void add_one_by_one(parity_accumulator *total, struct terms terms);

/* At most BLOCK values. */
void add_wide_block(parity_accumulator *total, struct terms block);

#endif
