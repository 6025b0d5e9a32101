/* What the kernels of digesting take at a time. */
#ifndef FRAMEWORK_MEASURE_DIGEST_PIECE_H
#define FRAMEWORK_MEASURE_DIGEST_PIECE_H

#include "framework/measure/digest/terms.h"

#include <numparity/dtype.h>
#include <stddef.h>

/* A row goes on for this many buckets, which stand for its first ones, so that no loop wraps. */
enum { ROW_OVERHANG = DIGEST_SIGNED_PLACES };

/* Half of the stretches begin in the middle of a cache line, where a vector of eight is slow. They
 * are added to a copy of the rows that begins this many buckets on, and so in the middle too. */
static inline uint32_t rows_copy_start(uint32_t width)
{
    return 2 * (width + ROW_OVERHANG) + 4;
}

enum { LONGEST_PIECE = 512, MOST_SAMPLED = LONGEST_PIECE / DIGEST_SAMPLE_STEP };

/* Consecutive values of one stretch, of f64, f32, f16 or bf16. */
struct piece {
    const char *values;
    parity_dtype dtype;
    uint32_t count;
    struct digest_stretch stretch;
    uint32_t within; /* the index of the first, within the stretch */
};

struct piece_extremes {
    double least, greatest; /* with NaN beyond the infinities */
    double smallest;        /* magnitude other than 0; 0 if there is none */
    double sampled[MOST_SAMPLED];
    size_t sampled_count;
};

#endif
