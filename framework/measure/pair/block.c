#include "framework/measure/pair/block.h"

#include "framework/measure/kernels/kernels.h"
#include "framework/tensor/convert.h"

#include <float.h>
#include <math.h>

static void load_pairs(const struct pass_config *config, const struct block *block,
                       struct pairs *pairs)
{
    elements_load(pairs->b, block->baseline, config->baseline, block->count);
    elements_load(pairs->c, block->candidate, config->candidate, block->count);
    pad_with_zeros(pairs->b, block->count);
    pairs->count = pad_with_zeros(pairs->c, block->count);
}

static enum finiteness finiteness_of(double value)
{
    return isnan(value) ? IS_NAN : isinf(value) ? IS_INFINITE : IS_FINITE;
}

/* Counts the pairs that are not finite, and puts zeros in their place. */
static void set_aside_non_finite(struct pairs *pairs, uint64_t first, struct tally *tally)
{
    for (size_t i = 0; i < pairs->count; i++) {
        double b = pairs->b[i], c = pairs->c[i];
        if (isfinite(b) && isfinite(c))
            continue;
        tally_non_finite(tally, first + i, finiteness_of(b), finiteness_of(c), b == c);
        pairs->b[i] = pairs->c[i] = 0;
    }
}

static bool is_plain(parity_dtype dtype, double magnitude)
{
    return dtype_info(dtype)->fraction_bits ? wide_is_needless(magnitude) : magnitude < 0x1p52;
}

static size_t find_mismatch(const struct pass_config *config, const struct pairs *pairs)
{
    size_t i = 0;
    for (; i + 1 < pairs->count; i++) {
        double b = pairs->b[i], c = pairs->c[i];
        if (config->by_ulp ? steps_between(&config->grid, b, c) > config->max_ulp
                           : fabs(c - b) > allowed_for(config->tolerance, b))
            break;
    }
    return i;
}

static void note_mismatches(const struct pass_config *config, const struct pairs *pairs,
                            uint64_t first, uint64_t count, struct tally *tally)
{
    bool first_ones = count && tally->metrics.mismatched == 0;
    tally_mismatches(tally, count, first + (first_ones ? find_mismatch(config, pairs) : 0));
}

static const struct tolerance ABSOLUTE = {.atol = 1}, RELATIVE = {.rtol = 1};

static void note_extreme(const struct pass_config *config, const struct pairs *pairs,
                         uint64_t first, struct tolerance tolerance, struct extreme *extreme)
{
    if (extreme->value == INFINITY || tolerance.atol == INFINITY)
        return;
    size_t i = config->kernels->find_greatest_excess(pairs, tolerance, extreme->value);
    if (i < pairs->count)
        *extreme = (struct extreme){excess_of(tolerance, pairs->b[i], pairs->c[i]), first + i,
                                    pairs->b[i], pairs->c[i]};
}

static void note_extremes(const struct pass_config *config, const struct pairs *pairs,
                          uint64_t first, double difference_max, struct metrics *metrics)
{
    if (difference_max > metrics->max_abs.value)
        note_extreme(config, pairs, first, ABSOLUTE, &metrics->max_abs);
    note_extreme(config, pairs, first, RELATIVE, &metrics->max_rel);
    note_extreme(config, pairs, first, config->tolerance, &metrics->max_excess);
}

static void note_differences(const struct pass_config *config, const struct pairs *pairs,
                             uint64_t first, double difference_max, struct tally *tally)
{
    const struct statistics_kernels *kernels = config->kernels;
    struct metrics *metrics = &tally->metrics;
    struct step_counts steps = config->integers
                                   ? (struct step_counts){.most = (uint64_t)difference_max}
                                   : kernels->steps(pairs, &config->grid, config->max_ulp);
    metrics->max_ulp = steps.most > metrics->max_ulp ? steps.most : metrics->max_ulp;
    note_extremes(config, pairs, first, difference_max, metrics);
    uint64_t mismatched = steps.beyond_limit;
    if (!config->by_ulp)
        mismatched =
            metrics->max_excess.value > 1 ? kernels->count_outside(pairs, config->tolerance) : 0;
    note_mismatches(config, pairs, first, mismatched, tally);
}

static uint64_t count_differing(const struct pass_config *config, const struct block *block,
                                const struct pairs *pairs, const struct tally *non_finite)
{
    if (config->baseline == config->candidate)
        return config->kernels->count_differing(block->baseline, block->candidate, block->count,
                                                dtype_info(config->baseline)->size);
    return config->kernels->count_differing(pairs->b, pairs->c, pairs->count, sizeof(double)) +
           non_finite->metrics.non_finite_mismatched;
}

static struct sums note_moments(const struct pair_sums *moments, size_t count, struct tally *tally)
{
    tally->metrics.elements += count;
    if (moments->baseline_max > tally->metrics.baseline_max)
        tally->metrics.baseline_max = moments->baseline_max;
    return (struct sums){{moments->baseline, 0}, {moments->cross, 0}, {moments->difference, 0}};
}

static struct sums measure_as_doubles(const struct pass_config *config, const struct block *block,
                                      struct tally *tally)
{
    struct pairs pairs;
    struct tally non_finite = {0};
    load_pairs(config, block, &pairs);
    struct pair_sums moments = config->kernels->moments(&pairs);
    if (!isfinite(moments.difference)) {
        set_aside_non_finite(&pairs, block->first, &non_finite);
        moments = config->kernels->moments(&pairs);
    }
    if (!is_plain(config->baseline, moments.baseline_max) ||
        !is_plain(config->candidate, moments.candidate_max) ||
        !wide_is_needless(moments.difference_max))
        return block_measure_slowly(config, block, tally);

    tally_merge(tally, &non_finite);
    tally->metrics.differing += count_differing(config, block, &pairs, &non_finite);
    if (moments.difference_max > 0)
        note_differences(config, &pairs, block->first, moments.difference_max, tally);
    return note_moments(&moments, block->count, tally);
}

/* Takes the prefilter's word where it is sure, and asks the plain kernels about the rest. */
static void note_prefiltered(const struct pass_config *config, const struct block *block,
                             const struct prefiltered *seen, struct tally *tally)
{
    struct metrics *metrics = &tally->metrics;
    metrics->differing += seen->differing;
    metrics->max_ulp = seen->most_steps > metrics->max_ulp ? seen->most_steps : metrics->max_ulp;
    bool new_extreme =
        seen->extreme_in_doubt || seen->moments.difference_max > metrics->max_abs.value;
    bool recount = config->by_ulp        ? seen->most_steps > config->max_ulp
                   : metrics->mismatched ? seen->outside_in_doubt
                                         : new_extreme;
    if (!recount)
        metrics->mismatched += seen->outside;
    if (!recount && !new_extreme)
        return;
    struct pairs pairs;
    load_pairs(config, block, &pairs);
    if (recount)
        note_mismatches(
            config, &pairs, block->first,
            config->by_ulp
                ? config->kernels->steps(&pairs, &config->grid, config->max_ulp).beyond_limit
                : config->kernels->count_outside(&pairs, config->tolerance),
            tally);
    if (new_extreme)
        note_extremes(config, &pairs, block->first, seen->moments.difference_max, metrics);
}

struct sums block_measure(const struct pass_config *config, const struct block *block,
                          struct tally *tally)
{
    if (config->prefilters && block->count == BLOCK) {
        struct prefiltered seen =
            config->kernels->prefilter(block->baseline, block->candidate, config->baseline,
                                       prefilter_limits_for(config, &tally->metrics));
        /* Beyond FLT_MAX the prefilter's own differences overflow. */
        if (isfinite(seen.moments.difference) && seen.moments.difference_max < FLT_MAX / 2) {
            note_prefiltered(config, block, &seen, tally);
            return note_moments(&seen.moments, BLOCK, tally);
        }
    }
    if (dtype_info(config->baseline)->kind == DTYPE_COMPLEX ||
        dtype_info(config->candidate)->kind == DTYPE_COMPLEX)
        return block_measure_slowly(config, block, tally);
    return measure_as_doubles(config, block, tally);
}
