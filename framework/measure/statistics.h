/* Everything that a rule can know of a tensor's elements. A rule fills in what it needs to know,
 * and gets plain figures back. Each has the same bits for any ISA, number of threads, sharding and
 * floating-point environment. */
#ifndef FRAMEWORK_MEASURE_STATISTICS_H
#define FRAMEWORK_MEASURE_STATISTICS_H

#include "framework/measure/bands.h"
#include "framework/measure/divergence.h"
#include "framework/measure/engine.h"
#include "framework/measure/magnitudes.h"
#include "framework/measure/metrics.h"

/* A pair is mismatched if abs(c - b) > atol + rtol * abs(b); or, with `by_ulp`, if it is more than
 * `max_ulp` steps apart. Two integers or bools are mismatched if they differ at all. */
struct allowance {
    double atol, rtol;
    bool by_ulp;
    uint64_t max_ulp;
};

/* Over the values times a unit. */
struct moments {
    double sum, absolute, square, fourth, largest;
};

/* Of a baseline and a candidate, whose dtypes may differ. `sample` may be NULL. */
typedef bool pair_statistic(const struct operands *pair, struct allowance allowance,
                            struct metrics *metrics, struct magnitude_sample *sample,
                            parity_error *error);

/* Of a real baseline with at least two scores at each position, and other runs. `dtype` gives the
 * spacing. */
typedef bool divergences_statistic(const struct operands *runs, parity_dtype dtype,
                                   struct divergences *divergences, parity_error *error);

/* The others take finite operands, or `finite_only`. */

/* The pair's greatest abs(c - b) / (atol + rtol * abs(b)), over values and not elements. */
typedef bool excess_statistic(const struct operands *pair, struct allowance allowance,
                              struct extreme *worst, parity_error *error);

/* |c - b'| / |b|, where b' is the baseline rotated by one element. */
typedef bool shifted_statistic(const struct operands *pair, const struct metrics *metrics,
                               double *rel_norm, parity_error *error);

typedef bool binades_statistic(const struct operands *pair, struct binades *binades,
                               parity_error *error);

/* Of one tensor. */
typedef bool moments_statistic(const struct operands *baseline, double unit,
                               struct moments *moments, parity_error *error);
typedef bool sizes_statistic(const struct operands *baseline, struct allowance allowance,
                             double largest, struct sizes *sizes, parity_error *error);

/* Of a baseline, the runs that show its noise, and a candidate. Free `stats` in any case. */
typedef bool differences_statistic(const struct operands *runs, double unit,
                                   struct difference_stats *stats, parity_error *error);
typedef bool peaks_statistic(const struct operands *runs, const struct difference_stats *stats,
                             const struct expected_noise *noise, struct peaks *peaks,
                             parity_error *error);

/* Who computes them. A back end for tensors that lie on a GPU is another such table. */
struct statistics {
    pair_statistic *pair;
    divergences_statistic *divergences;
    excess_statistic *excess;
    shifted_statistic *shifted;
    binades_statistic *binades;
    moments_statistic *moments;
    sizes_statistic *sizes;
    differences_statistic *differences;
    peaks_statistic *peaks;
};

extern const struct statistics cpu_statistics;

pair_statistic cpu_pair;
divergences_statistic cpu_divergences;
excess_statistic cpu_excess;
shifted_statistic cpu_shifted;
binades_statistic cpu_binades;
moments_statistic cpu_moments;
sizes_statistic cpu_sizes;
differences_statistic cpu_differences;
peaks_statistic cpu_peaks;

#endif
