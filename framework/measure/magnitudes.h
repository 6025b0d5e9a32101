/* How a baseline's values spread over magnitudes. */
#ifndef FRAMEWORK_MEASURE_MAGNITUDES_H
#define FRAMEWORK_MEASURE_MAGNITUDES_H

#include "framework/base/float_bits.h"
#include "framework/measure/modulus.h"

#include <float.h>
#include <stdbool.h>
#include <stddef.h>

/* A binade holds the doubles with one exponent field. Zero is in the first. */
enum { BINADES = 2048, SAMPLED = 64 };

PORTABLE size_t binade_of(double value)
{
    return bits_of(value) >> 52 & (BINADES - 1);
}

/* A pair is measured in blocks of so many elements, whose arrays stay in the first cache. */
enum { BLOCK = 1024 };

/* The greatest magnitudes of those blocks. */
struct block_maxima {
    uint64_t binades[BINADES / 64]; /* a bit for each that holds one */
    double greatest;
    uint64_t ties, blocks; /* that reach the greatest, and in all */
};

PORTABLE void block_maxima_add(struct block_maxima *maxima, double value)
{
    maxima->binades[binade_of(value) / 64] |= UINT64_C(1) << binade_of(value) % 64;
    maxima->ties = value > maxima->greatest ? 1 : maxima->ties + (value == maxima->greatest);
    maxima->greatest = value > maxima->greatest ? value : maxima->greatest;
    maxima->blocks++;
}

PORTABLE void block_maxima_merge(struct block_maxima *maxima, const struct block_maxima *other)
{
    for (size_t i = 0; i < BINADES / 64; i++)
        maxima->binades[i] |= other->binades[i];
    if (other->greatest >= maxima->greatest)
        maxima->ties = other->ties + (other->greatest == maxima->greatest ? maxima->ties : 0);
    maxima->greatest = fmax(maxima->greatest, other->greatest);
    maxima->blocks += other->blocks;
}

/* Of the blocks that differ by more than an eighth of their own norm, the first that differs most.
 * All zero if there is none. Squares beyond the range of a double do not count. */
struct unlike_block {
    uint64_t first;
    double baseline, difference; /* sums of squares */
};

PORTABLE bool is_unlike(struct unlike_block block)
{
    return 64 * block.difference > block.baseline && block.difference < INFINITY;
}

PORTABLE void unlike_block_merge(struct unlike_block *worst, struct unlike_block block)
{
    if (is_unlike(block) && (block.difference > worst->difference ||
                             (block.difference == worst->difference && block.first < worst->first)))
        *worst = block;
}

/* What measuring a pair learns at no cost. */
struct magnitude_sample {
    struct block_maxima maxima;
    struct unlike_block unlike;
    double values[SAMPLED]; /* magnitudes from all over the tensor; NaN where there is none */
};

void magnitude_sample_clear(struct magnitude_sample *sample);

PORTABLE uint64_t sample_spacing(uint64_t elements)
{
    return (elements + SAMPLED - 1) / SAMPLED;
}

/* An irregular offset, so that the sample does not follow one column. It may lie past the end. */
PORTABLE uint64_t sample_index(uint64_t spacing, uint64_t k)
{
    return k * spacing + k * k * UINT64_C(2654435761) % spacing;
}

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

/* Sizes fall into eight classes to a binade. The bins are those from the largest size's down. */
enum { SIZE_BINS = 512, SIZE_CLASSES = 8 * BINADES, SIZE_CLASS_SHIFT = 49 };

struct sizes {
    uint64_t bins[SIZE_BINS];
    uint64_t beyond_allowance; /* a zero in their place would be mismatched */
};

/* A modulus may overflow. */
PORTABLE double size_of_element(double real, double imaginary)
{
    double size = modulus_of(real, imaginary);
    return size < DBL_MAX ? size : DBL_MAX;
}

PORTABLE size_t size_class_of(double size)
{
    return bits_of(size < DBL_MAX ? size : DBL_MAX) >> SIZE_CLASS_SHIFT;
}

/* No element of the bin is below this. */
double size_bin_floor(double largest, size_t bin);

#endif
