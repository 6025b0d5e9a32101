/* The inner loops of digesting. One source, loops.h, is compiled for each ISA. */
#ifndef FRAMEWORK_MEASURE_DIGEST_KERNELS_H
#define FRAMEWORK_MEASURE_DIGEST_KERNELS_H

#include "framework/base/isa.h"
#include "framework/measure/digest/terms.h"

#include <numparity/dtype.h>

/* A row goes on for this many buckets, which stand for its first ones, so that no loop wraps. */
enum { ROW_OVERHANG = DIGEST_SIGNED_PLACES };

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

struct digest_kernels {
    /* The sum of each word times its weight. */
    uint64_t (*weigh_words)(const char *words, const uint32_t *weights, size_t count);

    void (*find_extremes)(const struct piece *piece, struct piece_extremes *extremes);

    /* Adds finite values to two rows. Returns the sum of their squares, for which f64 values are
     * first multiplied by `unit`. */
    double (*sketch)(const struct piece *piece, double *rows, uint32_t width, double unit);
};

extern const struct digest_kernels digest_kernels_scalar,
    SIMD(digest_kernels), digest_kernels_avx512;

#endif
