#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

struct pair_found {
    struct pair_partial partial;
    double sample[SAMPLED];
};

struct pair_scratch {
    struct pair_found found;
    struct pair_partial partials[];
};

static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    const struct operand *pair = joint->wanted->pair.items;
    const struct tensor *baseline = pair[0].tensor;
    for (size_t k = 1; k < runs->count; k++)
        if (runs->items[k].tensor == pair[1].tensor && runs->items[k].replica == pair[1].replica)
            joint->needs.candidate = k;
    joint->job.pair.config =
        pass_config_for(baseline->dtype, pair[1].tensor->dtype, joint->wanted->allowance);
    joint->job.pair.sample_spacing = sample_spacing(shape_elements(&baseline->shape));
    return sizeof(struct pair_scratch) + (joint->most_tiles + FOLD_ROOM) * sizeof joint->pair;
}

static void begin(struct joint_pass *joint, void *memory)
{
    struct pair_scratch *scratch = memory;
    joint->job.pair.partials = scratch->partials;
    joint->job.pair.sample = scratch->found.sample;
}

static void add_stretch(struct joint_pass *joint)
{
    const struct pair_job *job = &joint->job.pair;
    struct pair_found found, *total = (struct pair_found *)job->partials - 1;
    gpu_fold(&joint->pass, KERNEL_FOLD_PAIR, job->partials, job->tiles.count, sizeof found.partial,
             &total->partial);
    if (!gpu_fetch(&joint->pass, &found, total, sizeof found))
        return;
    pair_partial_merge(&joint->pair, &found.partial);
    for (size_t k = 0; k < SAMPLED; k++)
        if (job->stretch.first == 0 || !isnan(found.sample[k]))
            joint->sample.values[k] = found.sample[k];
}

static void finish(struct joint_pass *joint)
{
    joint->metrics = tally_finish(&joint->pair.tally, &joint->pair.sums);
    joint->metrics.elements = joint->pass.elements;
    joint->metrics.masked_beyond = joint->wanted->pair.masks.beyond;
    joint->sample.maxima = joint->pair.maxima;
    joint->sample.unlike = joint->pair.unlike;
}

const struct joint_statistic joint_pair = {plan, begin, add_stretch, finish};

static void copy_found(const struct joint_pass *joint, struct metrics *metrics,
                       struct magnitude_sample *sample)
{
    *metrics = joint->metrics;
    if (sample)
        *sample = joint->sample;
}

static bool measure_alone(const struct operands *pair, struct allowance allowance,
                          struct metrics *metrics, struct magnitude_sample *sample,
                          parity_error *error)
{
    struct expected alone = {*pair, allowance, .statistics = EXPECTS_PAIR};
    struct joint_pass joint = {.wanted = &alone};
    if (!joint_begin(&joint, pair))
        return cpu_pair(pair, allowance, metrics, sample, error);
    bool ok = joint_end(&joint, error);
    copy_found(&joint, metrics, sample);
    return ok;
}

/* An allowance that a rule derives from the pass changes only the excess, unless it is exceeded. */
static bool apply_allowance(const struct operands *pair, struct allowance allowance,
                            struct metrics *metrics, struct magnitude_sample *sample,
                            parity_error *error)
{
    if (!gpu_excess(pair, allowance, &metrics->max_excess, error))
        return false;
    metrics->mismatched = metrics->first_mismatch = 0;
    metrics->first_mismatch_values[0] = metrics->first_mismatch_values[1] = 0;
    return metrics->max_excess.value < 1 || measure_alone(pair, allowance, metrics, sample, error);
}

bool gpu_pair(const struct operands *pair, struct allowance allowance, struct metrics *metrics,
              struct magnitude_sample *sample, parity_error *error)
{
    struct joint_pass *made;
    if (!gpu_holds_any(pair))
        return cpu_pair(pair, allowance, metrics, sample, error);
    if (!allowance_check(allowance, error) || !joint_expected(pair, EXPECTS_PAIR, &made, error))
        return false;
    if (made)
        copy_found(made, metrics, sample);
    if (made && allowance_equal(allowance, made->wanted->allowance))
        return true;
    return (made && made->extremes && !allowance.by_ulp ? apply_allowance : measure_alone)(
        pair, allowance, metrics, sample, error);
}
