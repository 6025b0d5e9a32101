/* How a baseline's values spread over magnitudes. */
#ifndef FRAMEWORK_MEASURE_MAGNITUDES_H
#define FRAMEWORK_MEASURE_MAGNITUDES_H

#include "framework/base/float_bits.h"

#include <math.h>
#include <stddef.h>

/* A binade holds the doubles with one exponent field. Zero is in the first. */
enum { BINADES = 2048, SAMPLED = 64 };

static inline size_t binade_of(double value)
{
    return bits_of(value) >> 52 & (BINADES - 1);
}

/* The greatest magnitudes of the blocks in which a pair is measured. */
struct block_maxima {
    uint64_t binades[BINADES / 64]; /* a bit for each that holds one */
    double greatest;
    uint64_t ties, blocks; /* that reach the greatest, and in all */
};

static inline void block_maxima_add(struct block_maxima *maxima, double value)
{
    maxima->binades[binade_of(value) / 64] |= UINT64_C(1) << binade_of(value) % 64;
    maxima->ties = value > maxima->greatest ? 1 : maxima->ties + (value == maxima->greatest);
    maxima->greatest = value > maxima->greatest ? value : maxima->greatest;
    maxima->blocks++;
}

void block_maxima_merge(struct block_maxima *maxima, const struct block_maxima *other);

/* What measuring a pair learns at no cost. */
struct magnitude_sample {
    struct block_maxima maxima;
    double values[SAMPLED]; /* magnitudes from all over the tensor; NaN where there is none */
};

void magnitude_sample_clear(struct magnitude_sample *sample);

/* The values of a baseline that lie in a range of magnitudes. */
struct magnitude_range {
    uint64_t count, nonzero, negative, differing;
    double least, greatest;
    double difference; /* the greatest from the candidate */
};

void magnitude_range_merge(struct magnitude_range *range, const struct magnitude_range *other);

struct binades {
    struct magnitude_range items[BINADES];
};

/* Elements by their size below the largest, in eight bins to a binade. */
enum { SIZE_BINS = 512, SIZE_BIN_SHIFT = 49 };

struct sizes {
    uint64_t bins[SIZE_BINS];
    uint64_t beyond_allowance; /* a zero in their place would be mismatched */
};

/* Every element of the bin is above this. */
double size_bin_floor(double largest, size_t bin);

#endif
