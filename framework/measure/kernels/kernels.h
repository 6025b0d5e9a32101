/* The inner loops of all statistics. One source is compiled for each ISA, with the same bits. */
#ifndef FRAMEWORK_MEASURE_KERNELS_KERNELS_H
#define FRAMEWORK_MEASURE_KERNELS_KERNELS_H

#include "framework/base/isa.h"
#include "framework/measure/digest/piece.h"
#include "framework/measure/statistics.h"
#include "framework/measure/steps.h"
#include "framework/measure/tolerance.h"

#include <math.h>

/* Element i adds to lane i % LANES, and lanes_total() adds the lanes. A block's sum of like-signed
 * terms is thus within (BLOCK / LANES + 5) * 2^-53 of the truth. */
enum { LANES = 8 };

/* `count` is a multiple of LANES: pairs of zeros, which change no figure, fill it up. */
struct pairs {
    _Alignas(64) double b[BLOCK], c[BLOCK];
    size_t count;
};

/* If an element is not finite, then neither is `difference`, and the rest means nothing. */
struct pair_sums {
    double baseline, cross, difference; /* sums of b * b, c * b and (c - b)^2 */
    double baseline_max, candidate_max, difference_max;
};

struct step_counts {
    uint64_t most, beyond_limit;
};

/* Each is rounded down, far enough to make up for the prefilter's own rounding. */
struct prefilter_limits {
    bool counting; /* of the pairs outside this tolerance: */
    float atol, rtol;

    /* The extremes so far; a positive NaN where none can follow. */
    uint32_t most_steps;
    float ratio;
    float excess_atol, excess_rtol; /* the tolerance, times the greatest excess */

    /* The same unrounded, for a second look at near ties. */
    struct tolerance tolerance;
    double exact_ratio, exact_excess, exact_distance;
};

/* As with the moments, nothing else counts unless moments.difference is finite. */
struct prefiltered {
    /* There is no candidate_max. Unless they are new extremes, difference_max may be rounded and
     * most_steps too high. */
    struct pair_sums moments;
    uint32_t differing, most_steps, outside;
    bool outside_in_doubt; /* a pair is too near the tolerance for a float to tell */
    bool extreme_in_doubt; /* a pair may exceed the ratio or the excess */
};

/* A whole block of f32, bf16 or f16 on both sides, as stored. */
typedef struct prefiltered prefilter_kernel(const char *b, const char *c, parity_dtype dtype,
                                            struct prefilter_limits limits);

/* Few enough values that those of a few runs stay in the first cache. */
enum { STRIP = OUTLIER_PLACES };

/* Values of a dtype that the kernels read. Times the unit, any but f64 must stay in range. */
struct stored_values {
    const char *values;
    parity_dtype dtype;
};

/* Values that lie in one row, filled up with zeros to a multiple of LANES. */
struct strip {
    struct stored_values stored[MOST_SUBJECTS]; /* the baseline's stand in the place of the steps */
    uint64_t first;
    size_t count, subjects;
    double *baseline;
    double (*differences)[STRIP]; /* of each subject from the baseline */
    double *columns;              /* sums for the first subject, from the strip's first column on */
    size_t pitch;                 /* from those to the next subject's */
};

struct zero_pattern {
    double least;    /* magnitude other than zero; infinite if there is none */
    bool has_losses; /* zeros where the other side has none */
};

enum { PRODUCTS = 4 };

struct products {
    double of[PRODUCTS]; /* the sums of b * b, d * b, d * d and c * c, with d = c - b */
};

/* What is noted of a block's pairs while they are read. */
struct observations {
    const char *from[2]; /* the baseline's `shift` values before the block must be there too */
    parity_dtype dtype;  /* one that the kernels read */
    size_t shift;

    /* The places of the pairs with abs(d) > height * max(abs(b), floor) are listed. */
    double height, floor;
    uint16_t *spikes;
    size_t listed;

    double b_sum, b_fourth, d_sum;
    double shifted;           /* the sum of (c[i] - b[i - shift])^2 */
    double least[2];          /* abs(b) and abs(c) */
    double largest, farthest; /* abs(b) and abs(d) */
};

struct statistics_kernels {
    prefilter_kernel *prefilter; /* a short cut; NULL where it would not pay */
    size_t (*count_differing)(const void *b, const void *c, size_t count, size_t size);
    struct pair_sums (*moments)(const struct pairs *pairs);

    /* These need finite pairs. */
    size_t (*count_outside)(const struct pairs *pairs, struct tolerance tolerance);
    /* The first pair with the greatest excess_of(), or their count if none is above `known`. */
    size_t (*find_greatest_excess)(const struct pairs *pairs, struct tolerance tolerance,
                                   double known);
    struct step_counts (*steps)(const struct pairs *pairs, const struct grid *grid, uint64_t limit);

    /* As stretch_load, from a real dtype. */
    void (*load)(double *to, const char *from, parity_dtype dtype, size_t count, double unit);
    struct moments (*baseline_moments)(const double *values, size_t padded_count);
    double (*squared_distance)(const double *a, const double *b, size_t count);

    /* Returns how many are zero. */
    size_t (*find_distances)(const double *b, const double *c, size_t padded_count,
                             double *distances);
    struct zero_pattern (*find_zeros)(const double *own, const double *other, size_t padded_count);
    /* The sum of d * d over the pairs without a zero. */
    double (*distance_without_zeros)(const double *b, const double *c, size_t padded_count);
    /* Also adds each pair's own products to `each`, if any: an array of `pitch` for each product.
     */
    struct products (*add_products)(const double *b, const double *c, size_t count, double *each,
                                    size_t pitch);
    /* The same for a block's pairs from `first` on, which it also adds to the observations. */
    struct products (*observe)(struct observations *noted, size_t first, size_t count, double *each,
                               size_t pitch);
    /* Lists the places of the magnitudes from `least` up, and returns their number. */
    size_t (*find_large)(const double *values, size_t padded_count, double least, uint16_t *large);
    double (*greatest_distance)(const char *b, const char *c, parity_dtype dtype, size_t count);

    /* Sets the baseline and the differences, and adds d * d to the columns and to row[subject]. The
     * last subject's array, which holds any initial values, becomes the steps. */
    void (*add_squares)(const struct strip *strip, const struct difference_request *request,
                        double *row, struct strip_totals *totals);
    /* Where in the strip the candidate's greatest outlier of each kind is; STRIP for none. */
    void (*find_outliers)(const struct strip *strip, double standing_out,
                          size_t found[OUTLIER_KINDS]);

    /* The sum of each word times its weight. */
    uint64_t (*weigh_words)(const char *words, const uint32_t *weights, size_t count);
    void (*find_extremes)(const struct piece *piece, struct piece_extremes *extremes);
    /* Adds finite values to a digest's two rows. Returns the sum of their squares, for which f64
     * values are first multiplied by `unit`. */
    double (*sketch)(const struct piece *piece, double *rows, uint32_t width, double unit);
};

extern const struct statistics_kernels statistics_kernels_scalar,
    SIMD(statistics_kernels), statistics_kernels_avx512;
prefilter_kernel prefilter_avx2;

static inline const struct statistics_kernels *statistics_kernels(void)
{
#ifdef PARITY_HAVE_AVX2
    if (isa_level() == ISA_AVX512)
        return &statistics_kernels_avx512;
#endif
    return ISA_CHOOSE(&SIMD(statistics_kernels), &statistics_kernels_scalar);
}

/* The dtypes that need no conversion beforehand. */
static inline bool kernels_read(parity_dtype dtype)
{
    return dtype == PARITY_F64 || dtype == PARITY_F32 || dtype == PARITY_F16 ||
           dtype == PARITY_BF16;
}

/* Of one of those. */
SPECIALISED size_t float_size(parity_dtype dtype)
{
    return dtype == PARITY_F64 ? 8 : dtype == PARITY_F32 ? 4 : 2;
}

/* Fills up to a multiple of LANES, and returns that. */
static inline size_t pad_with_zeros(double *values, size_t count)
{
    for (; count % LANES; count++)
        values[count] = 0;
    return count;
}

static inline double lanes_total(const double lane[LANES])
{
    return ((lane[0] + lane[4]) + (lane[2] + lane[6])) +
           ((lane[1] + lane[5]) + (lane[3] + lane[7]));
}

#endif
