/* Everything that a rule can know of a tensor's elements. A rule fills in what it needs to know,
 * and gets plain figures back. On the CPU, each has the same bits for any ISA, number of threads,
 * sharding and floating-point environment. */
#ifndef FRAMEWORK_MEASURE_STATISTICS_H
#define FRAMEWORK_MEASURE_STATISTICS_H

#include "framework/measure/bands.h"
#include "framework/measure/divergence.h"
#include "framework/measure/engine.h"
#include "framework/measure/magnitudes.h"
#include "framework/measure/metrics.h"

/* A pair is mismatched if abs(c - b) > atol + rtol * abs(b); or, with `by_ulp`, if it is more than
 * `max_ulp` steps apart. A step between two integers or bools is 1. */
struct allowance {
    double atol, rtol;
    bool by_ulp;
    uint64_t max_ulp;
};

static inline bool allowance_equal(struct allowance a, struct allowance b)
{
    return a.atol == b.atol && a.rtol == b.rtol && a.by_ulp == b.by_ulp && a.max_ulp == b.max_ulp;
}

/* As many as any statistic takes. */
enum { MOST_OPERANDS = MOST_SUBJECTS + 1 };

struct operand_list {
    struct operand items[MOST_OPERANDS];
    size_t count;
};

/* Other tensors, with the same elements left out. */
static inline struct operands operands_with(const struct operands *like,
                                            const struct operand_list *list)
{
    struct operands operands = *like;
    operands.items = list->items;
    operands.count = list->count;
    return operands;
}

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

typedef bool binades_statistic(const struct operands *pair, struct binades *binades,
                               parity_error *error);

/* Of one tensor. */
typedef bool moments_statistic(const struct operands *baseline, double unit,
                               struct moments *moments, parity_error *error);
typedef bool sizes_statistic(const struct operands *baseline, struct allowance allowance,
                             double largest, struct sizes *sizes, parity_error *error);

/* Of a baseline, the runs that show its noise, and a candidate. Free its columns in any case. */
typedef bool differences_statistic(const struct operands *runs,
                                   const struct difference_request *request,
                                   struct difference_stats *stats, parity_error *error);

/* Of one tensor, as the box at `offset` of a tensor of shape `whole`. NULL is the origin. It takes
 * non-finite values too, so `finite_only` is not set. Fills in a digest that has its `buckets`. */
struct digest;
typedef bool digest_statistic(const struct operands *box, const struct shape *whole,
                              const uint64_t *offset, struct digest *digest, parity_error *error);

/* For the diagnosis. Their structs are in scan/. */
struct directions;
struct heat_map;
struct profile;
struct region;
struct region_sums;
struct replica_sums;
struct slice_sums;
struct snippets;

/* Fills in `map` too, unless it is NULL. Returns NULL on failure. */
typedef struct pair_scan *scan_statistic(const struct operands *pair, const struct metrics *metrics,
                                         struct heat_map *map, parity_error *error);
typedef bool region_statistic(const struct operands *pair, double unit, const struct region *region,
                              struct region_sums *sums, parity_error *error);
typedef bool search_statistic(const struct operands *baseline, double unit,
                              struct snippets *snippets, parity_error *error);
typedef bool directions_statistic(const struct operands *pair, parity_dtype format,
                                  struct directions *counts, parity_error *error);

/* Sets sums[i] for each index i of a profile whose bins are single indices. */
typedef bool slices_statistic(const struct operands *pair, double unit,
                              const struct profile *profile, struct slice_sums *sums,
                              parity_error *error);

/* Whether the two hold the same values in any order. */
typedef bool same_values_statistic(const struct operands *pair, bool *are_same,
                                   parity_error *error);

/* Of a baseline and at least two replicas. */
typedef bool replicas_statistic(const struct operands *runs, double unit, struct replica_sums *sums,
                                parity_error *error);

/* Who computes them. */
struct statistics {
    pair_statistic *pair;
    divergences_statistic *divergences;
    excess_statistic *excess;
    binades_statistic *binades;
    moments_statistic *moments;
    sizes_statistic *sizes;
    differences_statistic *differences;
    digest_statistic *digest;
    scan_statistic *scan;
    region_statistic *region;
    directions_statistic *directions;
    slices_statistic *slices;
    search_statistic *search;
    same_values_statistic *same_values;
    replicas_statistic *replicas;
};

/* Where the tensors lie: on a GPU if one holds any of them, and otherwise on the CPU. */
extern const struct statistics placed_statistics;

pair_statistic cpu_pair;
divergences_statistic cpu_divergences;
excess_statistic cpu_excess;
binades_statistic cpu_binades;
moments_statistic cpu_moments;
sizes_statistic cpu_sizes;
differences_statistic cpu_differences;
digest_statistic cpu_digest;
scan_statistic cpu_scan;
region_statistic cpu_region;
directions_statistic cpu_directions;
slices_statistic cpu_slices;
search_statistic cpu_search;
same_values_statistic cpu_same_values;
replicas_statistic cpu_replicas;

#endif
