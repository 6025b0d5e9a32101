/* Element-wise sums of rows: the work of axis sums, scatter-add and all-reduce. Call inside
 * float_env_enter. */
#ifndef FRAMEWORK_REDUCE_SUMS_ROWS_H
#define FRAMEWORK_REDUCE_SUMS_ROWS_H

#include "framework/reduce/sums/cells.h"

#include <numparity/dtype.h>

/* Row r starts at list[r] or, without a list, `stride` * r elements after `start`. */
struct rows {
    const void *const *list;
    const void *start;
    size_t stride, count;
    parity_dtype dtype;
};

/* Adds the first `width` columns to the cells from `first` on. */
void rows_add(const struct cells *cells, size_t first, const struct rows *rows, size_t width);

/* Writes the sums of `width` columns, from `column` on, to the start of `out`. No column is read
 * after its sum is written, so `out` may lie in a row of the same dtype. */
void rows_round(void *out, parity_dtype out_dtype, const struct rows *rows, size_t column,
                size_t width);

#endif
