/* An array of exact sums. Call inside float_env_enter, with ranges that lie in the array. */
#ifndef FRAMEWORK_REDUCE_PARTIALS_PARTIALS_H
#define FRAMEWORK_REDUCE_PARTIALS_PARTIALS_H

#include "framework/reduce/sums/groups.h"
#include "framework/reduce/sums/vectors.h"

#include <numparity/partials.h>

/* An element is its cell plus its spill, if it has one. An infinity or a NaN lives in the top
 * plane, so that an array full of them needs no spills. */
struct parity_partials {
    struct cells cells;
    size_t count;
    uint8_t *has_terms;          /* tells an empty sum from one of -0s */
    parity_accumulator **spills; /* NULL until one is needed */
    bool spoiled;                /* memory ran out, and terms were lost */
};

/* False if the array is spoiled. */
bool partials_are_whole(const parity_partials *sums, parity_error *error);

void partials_add_values(parity_partials *sums, size_t first, enum part part, const double *values,
                         size_t count);

/* Uses up `total`. */
void partials_add_total(parity_partials *sums, size_t index, parity_accumulator *total);

void partials_add_spill(parity_partials *sums, size_t index, const parity_accumulator *total);
void partials_add_groups(parity_partials *sums, size_t first, const struct groups *groups);
void partials_merge(parity_partials *sums, size_t first, const parity_partials *other);
void partials_round(const parity_partials *sums, struct range range, void *out, parity_dtype dtype);

#endif
