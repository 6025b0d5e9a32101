/* Which rows sum to which row of a result: an axis sum or a scatter-add. */
#ifndef FRAMEWORK_REDUCE_SUMS_GROUPS_H
#define FRAMEWORK_REDUCE_SUMS_GROUPS_H

#include "framework/reduce/sums/rows.h"

#include <stdbool.h>

struct groups {
    size_t count, width; /* the result's shape */
    size_t row_count;    /* in all groups together */
    const void *x;
    parity_dtype dtype;
    /* For a scatter-add: group g is sorted[starts[g]] to just before sorted[starts[g + 1]]. */
    const void **sorted;
    size_t *starts;
};

struct groups groups_along_axis(const void *x, parity_dtype dtype, size_t outer, size_t length,
                                size_t inner);

/* The indices must be valid. False without memory. Call groups_free afterwards in either case. */
bool groups_by_index(struct groups *groups, size_t out_rows, const void *x, parity_dtype dtype,
                     const int64_t *index, size_t rows, size_t width);

void groups_free(struct groups *groups);

struct rows groups_rows(const struct groups *groups, size_t group);

/* Whether each group is one contiguous vector. */
bool groups_are_vectors(const struct groups *groups);

/* Call inside float_env_enter. */
void groups_round(void *out, parity_dtype out_dtype, const struct groups *groups);

#endif
