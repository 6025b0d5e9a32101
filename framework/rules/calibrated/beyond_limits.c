/* A candidate beyond the inner limits still passes if it is nearer to the reference than the
 * baseline is, or within the outer limits. */
#include "framework/rules/calibrated/by_step.h"
#include "framework/tensor/dtype.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Noise follows the size of the values, so its crest is near the baseline's. This many times that
 * shows jumps, such as Adam makes where a gradient is near zero. */
static const double JUMP = 2;

static bool needs_an_outlier(const struct noise_test *test)
{
    for (size_t k = 0; k < test->evidence->count; k++)
        if (test->excuses[k].criterion)
            return true;
    return false;
}

/* Spares most tensors the pass. A nearer candidate is within twice the reference's difference. */
static bool nearness_matters(const struct trial *trial, const struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    size_t candidate = test->evidence->count;
    double step = rounding_of_sums(calibrated_compute_dtype(trial)) * test->factors.margin;
    return test->evidence->has_reference && stats->level[candidate] <= 2 * stats->level[0] &&
           (!noise_test_is_within_limits(test) || needs_an_outlier(test) ||
            stats->level[candidate] > test->factors.run * test->noise ||
            fabs(stats->scale[candidate]) > step);
}

/* Nearness in the norm can hide a few wrong elements, so a pass beyond the limits is then weak. */
static bool weigh_nearness(const struct trial *trial, struct noise_test *test, parity_error *error)
{
    const struct difference_stats *stats = &test->stats;
    const struct operand items[] = {{run_find(test->evidence->runs[0], trial->baseline->name), 0},
                                    trial->operands.items[1]};
    struct operands pair = trial->operands;
    pair.items = items;
    pair.finite_only = false;
    struct metrics metrics;
    if (!trial->statistics->pair(&pair, (struct allowance){0}, &metrics, NULL, error))
        return false;
    double unit = unit_for(trial->metrics->baseline_max);
    test->is_nearer =
        !metrics.mask_mismatched && !metrics.non_finite_mismatched &&
        metrics.difference_norm * unit <= stats->level[0] * sqrt((double)stats->sheet.values);
    if (test->is_nearer && !noise_test_is_within_limits(test) &&
        metrics.max_abs.value * unit > stats->peak[0])
        test->weakness = "is nearer to the reference than the baseline is, but not in its worst "
                         "element, and the noise does not explain that";
    return true;
}

static void pass_as_nearer(struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    if (!noise_test_is_within_limits(test))
        test->worst = (struct finding){CRITERION_NOISE_RATIO, stats->level[test->evidence->count],
                                       2 * stats->level[0], test->noise, 0};
    for (size_t k = 0; k < test->evidence->count; k++)
        test->excuses[k] = (struct finding){0};
}

static double crest_of(const struct trial *trial, const struct difference_stats *stats)
{
    return trial->metrics->baseline_max * unit_for(trial->metrics->baseline_max) / stats->magnitude;
}

/* The values' own tail predicts the noise only where that comes from rounding them to a narrow
 * dtype. In f32 the order of each sum matters, and the noise of weights is that of their update. */
static bool has_jumps(const struct trial *trial, const struct noise_test *test, size_t run)
{
    const struct difference_stats *stats = &test->stats;
    double epsilon = dtype_epsilon(calibrated_compute_dtype(trial));
    bool follows_values =
        epsilon > FLT_EPSILON && stats->level[run] >= epsilon * stats->magnitude / 2;
    double crest = follows_values ? JUMP * crest_of(trial, stats) : 0;
    return stats->peak[run] > fmax(NORMAL_PEAK, crest) * stats->level[run];
}

/* Another order of a long sum can lose more than any run shows. Jumps come in groups, and the next
 * run may have a far louder one. A vector that is zero in theory, as the gradient of a key's bias
 * is, holds one sum's error. Adam's second moment holds its square, so the factor is squared. Where
 * one value is half of the baseline's norm, all of the noise may lie along the baseline. A short
 * vector's factor allows for that already. */
static struct noise_test with_outer_limits(const struct trial *trial, struct noise_test test)
{
    const struct difference_stats *stats = &test.stats;
    const struct factors *factors = &test.factors;
    double lost = rounding_of_sums(trial->dtype) * stats->magnitude;
    test.steps = fmax(lost / stats->level[test.evidence->count + 1], 1);
    double largest = crest_of(trial, stats) / sqrt((double)stats->sheet.values);
    if (!is_short_vector(&stats->sheet))
        test.share_along = fmax(test.share_along, fmin(2 * largest, 1));
    for (size_t k = 0; k < test.evidence->count; k++) {
        double single = factors->single / factors->margin;
        if (!stats->sheet.is_matrix && stats->level[k] > MOSTLY_NOISE * stats->magnitude)
            test.widening[k].whole *= single * factors->single / noise_test_norm_factor(&test, k);
        else if (has_jumps(trial, &test, k))
            test.widening[k].local = factors->place / factors->margin;
    }
    return test;
}

static bool judge_measured(const struct trial *trial, struct noise_test *test, parity_error *error)
{
    test->steps = 1;
    test->share_along = 0.5;
    by_step_widen(trial, test);
    struct noise_test outer = with_outer_limits(trial, *test);
    noise_test_whole(&outer, noise_test_has_few_loud_rows(&outer));
    noise_test_whole(test, false);
    noise_test_places(test);
    test->scale_limit = outer.scale_limit;
    if (nearness_matters(trial, test) && !weigh_nearness(trial, test, error))
        return false;
    if (test->is_nearer) {
        pass_as_nearer(test);
    } else if (!noise_test_is_within_limits(test) || needs_an_outlier(test)) {
        noise_test_places(&outer);
        if (!noise_test_is_within_limits(test) && noise_test_is_within_limits(&outer))
            outer.weakness = "differs by more than the evidence explains, though other rounding "
                             "could do that";
        *test = outer;
    }
    return true;
}

bool noise_test_judge(const struct trial *trial, struct noise_test *test, parity_error *error)
{
    bool ok = noise_test_measure(trial, test, error) && judge_measured(trial, test, error);
    free(test->stats.columns);
    test->stats.columns = test->stats.rows = NULL;
    return ok;
}
