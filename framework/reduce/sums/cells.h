/* Exact sums kept as three doubles each, one in each plane: about 150 bits that may lie anywhere.
 *
 * The top plane starts as -0, and gets of each batch of terms a part that is -0 if all of them
 * are, and only if all have their sign bit set. So it ends as -0 just when a zero sum should. */
#ifndef FRAMEWORK_REDUCE_SUMS_CELLS_H
#define FRAMEWORK_REDUCE_SUMS_CELLS_H

#include <stddef.h>

enum { PLANE_COUNT = 3 };

/* Whether values speak for the sign of a zero sum, or are lesser parts of terms already added. */
enum part { PART_LEADING = 0, PART_LESSER = 1 };

struct cells {
    double *planes[PLANE_COUNT];
    /* Gets each value that does not fit into its cell, as when either is not finite. */
    void (*spill)(void *owner, size_t index, double value);
    void *owner;
};

void cells_clear(const struct cells *cells, size_t count);
void cells_add(const struct cells *cells, size_t first, enum part part, const double *values,
               size_t count);

#endif
