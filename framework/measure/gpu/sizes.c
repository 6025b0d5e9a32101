/* The GPU counts every class of size, since the largest is not yet known. */
#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    (void)joint, (void)runs;
    return sizeof(struct size_counts);
}

static void begin(struct joint_pass *joint, void *scratch)
{
    const struct expected *wanted = joint->wanted;
    joint->job.sizes = (struct sizes_job){{wanted->allowance.atol, wanted->allowance.rtol},
                                          wanted->limit ? wanted->limit : UINT64_MAX,
                                          scratch};
    gpu_clear(&joint->pass, scratch, sizeof(struct size_counts));
}

static void finish(struct joint_pass *joint)
{
    const struct size_counts *counts = joint->job.sizes.counts;
    bool has_pair = joint->wanted->statistics & EXPECTS_PAIR;
    size_t end = size_class_of(has_pair ? joint->metrics.baseline_max : joint->largest) + 1;
    size_t bins = end < SIZE_BINS ? end : SIZE_BINS;
    uint64_t rising[SIZE_BINS];
    if (gpu_fetch(&joint->pass, rising, counts->classes + end - bins, bins * sizeof *rising) &&
        gpu_fetch(&joint->pass, &joint->sizes.beyond_allowance, &counts->beyond_allowance,
                  sizeof counts->beyond_allowance))
        for (size_t bin = 0; bin < bins; bin++)
            joint->sizes.bins[bin] = rising[bins - 1 - bin];
}

const struct joint_statistic joint_sizes = {plan, begin, NULL, finish};

bool gpu_sizes(const struct operands *baseline, struct allowance allowance, double largest,
               struct sizes *sizes, parity_error *error)
{
    struct joint_pass *made;
    if (!joint_expected(baseline, EXPECTS_SIZES, &made, error))
        return false;
    if (made && allowance_equal(allowance, made->wanted->allowance) &&
        largest == made->metrics.baseline_max) {
        *sizes = made->sizes;
        return true;
    }
    struct expected alone = {.allowance = allowance, .statistics = EXPECTS_SIZES};
    struct joint_pass joint = {&alone, .largest = largest};
    if (!joint_begin(&joint, baseline))
        return cpu_sizes(baseline, allowance, largest, sizes, error);
    bool ok = joint_end(&joint, error);
    *sizes = joint.sizes;
    return ok;
}
