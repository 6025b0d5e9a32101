/* Cuts the vectors of two panels into slices so narrow that OpenBLAS multiplies them exactly. */
#ifndef FRAMEWORK_REDUCE_PRODUCTS_SLICES_H
#define FRAMEWORK_REDUCE_PRODUCTS_SLICES_H

#include "framework/reduce/products/panel.h"

/* With vectors this short every slice takes at least 7 of the 282 bits that one can span, so the
 * spare room always holds the slices of a single vector. */
enum { SLICE_LENGTH = 512, SLICE_VECTORS = 256, SPARE_SLICES = 64 };

/* The panel's first `whole_count` vectors are the leading slices, which keep the sign bits of the
 * values. Lesser slices follow, level by level, for those vectors that need them. */
struct slices {
    struct panel panel;
    size_t whole_count, capacity;
    uint16_t owners[3 * SLICE_VECTORS + SPARE_SLICES];
};

static inline size_t slices_capacity(size_t whole_count)
{
    return 3 * whole_count + SPARE_SLICES;
}

/* The panels must be measured and finite. False if the slices do not fit. */
bool slices_cut(struct slices *a, struct slices *b);

#endif
