/* A pass in which one kernel gathers several statistics. Each looks at a block of the tensors right
 * after the one before, while that is still in the cache. */
#ifndef FRAMEWORK_MEASURE_GPU_JOINT_H
#define FRAMEWORK_MEASURE_GPU_JOINT_H

#include "framework/measure/expected.h"
#include "framework/measure/gpu/pass.h"

struct joint_pass {
    const struct expected *wanted;
    double unit;    /* of the moments */
    double largest; /* for the sizes, unless the pair is wanted too */

    /* The statistics plan these. */
    struct pass_needs needs;
    unsigned most_tiles;

    struct gpu_pass pass;
    struct joint_job job;

    /* Of the stretches so far. */
    struct pair_partial pair;
    struct divergence_part positions[MOST_DIVERGENCES];

    /* What has been found. */
    struct metrics metrics;
    struct magnitude_sample sample;
    struct sizes sizes;
    struct moments moments;
    struct size_extremes *extremes; /* to be freed, as the differences' columns are */
    struct difference_stats differences;
};

/* The host's side of one statistic. The last two may be NULL. */
struct joint_statistic {
    /* Returns the bytes of scratch memory that it needs. */
    size_t (*plan)(struct joint_pass *joint, const struct operands *runs);
    void (*begin)(struct joint_pass *joint, void *scratch);
    void (*add_stretch)(struct joint_pass *joint); /* once the kernel is launched */
    void (*finish)(struct joint_pass *joint);
};

extern const struct joint_statistic joint_pair, joint_sizes, joint_moments, joint_extremes,
    joint_divergences, joint_differences;

/* For a pass that has its first three fields, and zeros in the rest. As gpu_pass_begin. */
bool joint_begin(struct joint_pass *joint, const struct operands *runs);

/* Does all the work, and ends the pass. */
bool joint_end(struct joint_pass *joint, parity_error *error);

/* Sets `made` to the pass that the operands' rule has announced, if that holds this statistic of
 * them, and otherwise to NULL. The first call makes the pass. */
bool joint_expected(const struct operands *operands, unsigned statistic, struct joint_pass **made,
                    parity_error *error);

/* Whether sums that were made in a unit of 1 need only be scaled to be in this one. */
static inline bool is_ordinary_unit(double unit)
{
    return unit >= 0x1p-100 && unit <= 0x1p100;
}

#endif
