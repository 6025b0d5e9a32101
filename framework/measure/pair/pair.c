/* The metrics of a pair, block by block. */
#include "framework/base/float_env.h"
#include "framework/measure/digest/estimator.h"
#include "framework/measure/pair/block.h"
#include "framework/tensor/element.h"

struct pair_pass {
    struct pass_config config;
    uint64_t elements;
    struct tally tally;
    struct sums sums;
    struct magnitude_sample *sample;
};

/* The tally runs on over the parts, since the extremes so far let the prefilter settle a block. */
struct pair_partial {
    struct tally tally;
    struct sums sums;
    struct block_maxima maxima;
    struct unlike_block unlike;
};

static double value_at(const struct stretch *stretch, size_t operand, uint64_t index)
{
    const struct tensor *tensor = stretch->operands->items[operand].tensor;
    return element_load(stretch->stored[operand], dtype_info(tensor->dtype)->component,
                        (size_t)(index - stretch->first) * values_per_element(tensor));
}

static void count_masked(const struct stretch *stretch, struct tally *tally)
{
    for (size_t i = 0; stretch->presence && i < stretch->count; i++) {
        tally->metrics.masked += stretch->presence[i] == MASKED;
        if (stretch->presence[i] == MASKED_UNEQUALLY)
            tally_mask_mismatches(tally, 1, stretch->first + i);
    }
}

/* Each sampled element belongs to one stretch, so no two threads write the same. */
static void take_sample(const struct pair_pass *pass, const struct stretch *stretch)
{
    uint64_t spacing = sample_spacing(pass->elements), end = stretch->first + stretch->count;
    for (uint64_t k = stretch->first / spacing; k * spacing < end; k++) {
        uint64_t index = sample_index(spacing, k);
        if (index >= stretch->first && index < end &&
            !(stretch->presence && stretch->presence[index - stretch->first]))
            pass->sample->values[k] = fabs(value_at(stretch, 0, index));
    }
}

static struct sums add_block(const struct pair_pass *pass, const struct block *block,
                             struct pair_partial *partial)
{
    double *largest = &partial->tally.metrics.baseline_max, so_far = *largest;
    *largest = 0;
    struct sums sums = block_measure(&pass->config, block, &partial->tally);
    block_maxima_add(&partial->maxima, *largest);
    unlike_block_merge(&partial->unlike,
                       (struct unlike_block){block->first, wide_value(sums.baseline),
                                             wide_value(sums.difference)});
    *largest = *largest > so_far ? *largest : so_far;
    return sums;
}

static void add(const void *context, void *state, const struct stretch *stretch)
{
    const struct pair_pass *pass = context;
    struct pair_partial *partial = state;
    struct metrics *metrics = &partial->tally.metrics;
    size_t baseline_size = dtype_info(pass->config.baseline)->size;
    size_t candidate_size = dtype_info(pass->config.candidate)->size;
    bool had_mismatch = metrics->mismatched;
    struct sums sums = {0};
    for (size_t at = 0; at < stretch->count; at += BLOCK) {
        struct block block = {.baseline = stretch->stored[0] + at * baseline_size,
                              .candidate = stretch->stored[1] + at * candidate_size,
                              .first = stretch->first + at,
                              .count = stretch->count - at < BLOCK ? stretch->count - at : BLOCK};
        struct sums more = add_block(pass, &block, partial);
        sums_add(&sums, &more);
    }
    sums_add(&partial->sums, &sums);
    for (size_t side = 0; side < 2 && metrics->mismatched && !had_mismatch; side++)
        metrics->first_mismatch_values[side] = value_at(stretch, side, metrics->first_mismatch);
    count_masked(stretch, &partial->tally);
    if (pass->sample)
        take_sample(pass, stretch);
}

static void merge(void *context, void *state)
{
    struct pair_partial *partial = state;
    sums_add(&((struct pair_pass *)context)->sums, &partial->sums);
    partial->sums = (struct sums){0};
}

static void finish(void *context, void *state)
{
    struct pair_pass *pass = context;
    const struct pair_partial *partial = state;
    tally_merge(&pass->tally, &partial->tally);
    if (!pass->sample)
        return;
    block_maxima_merge(&pass->sample->maxima, &partial->maxima);
    unlike_block_merge(&pass->sample->unlike, partial->unlike);
}

bool cpu_pair(const struct operands *pair, struct allowance allowance, struct metrics *metrics,
              struct magnitude_sample *sample, parity_error *error)
{
    if (!allowance_check(allowance, error))
        return false;
    const struct tensor *baseline = pair->items[0].tensor, *candidate = pair->items[1].tensor;
    if (baseline->digest || candidate->digest)
        return estimate_pair(pair, metrics, error);
    struct float_env caller = float_env_enter();
    struct pair_pass pass = {.config =
                                 pass_config_for(baseline->dtype, candidate->dtype, allowance),
                             .elements = shape_elements(&baseline->shape),
                             .sample = sample};
    if (sample)
        magnitude_sample_clear(sample);
    bool ok = engine_run(
        pair, &(struct statistic){&pass, sizeof(struct pair_partial), add, merge, finish}, error);
    *metrics = tally_finish(&pass.tally, &pass.sums);
    metrics->masked_beyond = pair->masks.beyond;
    float_env_leave(caller);
    return ok;
}
