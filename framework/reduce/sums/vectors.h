/* Sums and dot products of contiguous vectors. Call inside float_env_enter. */
#ifndef FRAMEWORK_REDUCE_SUMS_VECTORS_H
#define FRAMEWORK_REDUCE_SUMS_VECTORS_H

#include "framework/reduce/accumulator/rounding.h"

struct range {
    size_t first, count;
};

/* The products x[i] y[i], or the values x[i] if y is NULL. */
struct terms {
    const void *x, *y;
    parity_dtype dtype;
    size_t count;
};

/* How many threads are worth starting for this many terms. */
unsigned workers_for(size_t term_count);

void terms_add(parity_accumulator *total, struct terms terms, unsigned workers);
void terms_round(void *out, struct finish finish, struct terms terms, unsigned workers);

#endif
