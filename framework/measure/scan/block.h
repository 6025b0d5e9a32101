/* A few consecutive values of a pair, as doubles. */
#ifndef FRAMEWORK_MEASURE_SCAN_BLOCK_H
#define FRAMEWORK_MEASURE_SCAN_BLOCK_H

#include "framework/measure/kernels/kernels.h"

/* Few enough that all arrays stay in the first cache. */
enum { SCAN_BLOCK = 1024 };

/* The arrays are filled up with zeros to `padded`. */
struct block {
    double *values[2]; /* the baseline's, then the candidate's */

    /* The values times the unit, cut off as by scaled_by(). Before b stands c's first element. */
    double *b, *c;
    uint64_t first;
    size_t count, padded;
    size_t parts;                  /* values in an element */
    const unsigned char *presence; /* of its elements; NULL if all are present */

    /* Few blocks need these, so block_distances() finds them. */
    bool has_distances;
    size_t equal;
    _Alignas(64) double distances[SCAN_BLOCK];

    double room[4][LANES + SCAN_BLOCK];
};

static inline enum presence block_presence(const struct block *block, size_t i)
{
    return block->presence ? block->presence[i / block->parts] : PRESENT;
}

/* The block that begins at the stretch's value `at`. `noted` may be NULL; it is of b and c. */
void block_load(struct block *block, const struct stretch *stretch, size_t at, double unit,
                struct observations *noted);

/* Each abs(c - b), without the unit. */
const double *block_distances(struct block *block);

/* The greatest of `count` distances from `at` on. */
double block_farthest(struct block *block, size_t at, size_t count);

#endif
