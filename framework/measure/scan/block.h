/* A few consecutive values of a pair, as doubles, and the pass that visits each in turn. */
#ifndef FRAMEWORK_MEASURE_SCAN_BLOCK_H
#define FRAMEWORK_MEASURE_SCAN_BLOCK_H

#include "framework/measure/kernels/kernels.h"

/* The arrays are filled up with zeros to `padded`. */
struct block {
    const struct stretch *stretch;
    size_t at; /* where it begins among the stretch's values */
    double unit;

    /* The stored values if the kernels read them, or else `values`. */
    const char *from[2];
    parity_dtype dtype;

    bool is_filled;    /* or else the next three hold nothing yet */
    double *values[2]; /* the baseline's, then the candidate's */

    /* The values times the unit, cut off as by scaled_by(). */
    double *b, *c;
    uint64_t first;
    size_t count, padded;
    size_t parts;                  /* values in an element */
    const unsigned char *presence; /* of its elements; NULL if all are present */

    /* Few blocks need these, so block_distances() finds them. */
    bool has_distances;
    size_t equal;
    _Alignas(64) double distances[BLOCK];

    double room[4][LANES + BLOCK];
};

static inline enum presence block_presence(const struct block *block, size_t i)
{
    return block->presence ? block->presence[i / block->parts] : PRESENT;
}

/* The block that begins at the stretch's value `at`, for each block of a stretch in turn. It is
 * filled only if the kernel `observe` cannot read it as it is stored. Before the stretch's b stands
 * c's first element. */
struct observations block_open(struct block *block, const struct stretch *stretch, size_t at,
                               double unit);

/* For what needs the arrays. */
void block_fill(struct block *block);

/* One operand's values times the unit, not cut off, and with zeros up to `padded`. */
void block_load(const struct block *block, size_t operand, double *to);

/* values[side][i], and b[i] or c[i], whether the block is filled or not. */
double block_value(const struct block *block, size_t side, size_t i);
double block_scaled(const struct block *block, size_t side, size_t i);

/* Each abs(c - b), without the unit. */
const double *block_distances(struct block *block);

/* The greatest of `count` distances from `at` on. */
double block_farthest(const struct block *block, size_t at, size_t count);

/* A statistic that adds up blocks, and whose total has the form of a part's sums. */
struct block_statistic {
    const void *context;
    double unit;
    size_t size; /* of the sums, which start as zeros */
    void (*add)(const void *context, void *sums, struct block *unfilled);
    void (*merge)(void *total, const void *part, size_t size);
};

bool sum_blocks(const struct operands *operands, struct block_statistic statistic, void *total,
                parity_error *error);

/* These merge sums that consist only of doubles, or only of uint64_t. */
void merge_doubles(void *total, const void *part, size_t size);
void merge_counts(void *total, const void *part, size_t size);

#endif
