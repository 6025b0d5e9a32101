#include "framework/rules/calibrated/noise_test.h"

#include <math.h>

/* Noise runs share the baseline's error, so without the reference they understate the noise. */
static double room_without(const struct noise_test *test, size_t run)
{
    return evidence_is_reference(test->evidence, run) ? test->factors.place / test->factors.margin
                                                      : 1;
}

double noise_test_weigh(struct noise_test *test, const struct figures_of_runs *figures,
                        struct finding finding)
{
    size_t runs = test->evidence->count, widest = runs;
    double limit = figures->least_limit, without_widest = limit;
    for (size_t k = 0; k < runs; k++) {
        double own = figures->limits[k], lesser = own > limit ? limit : own;
        without_widest = lesser > without_widest ? lesser : without_widest;
        widest = own > limit ? k : widest;
        limit = own > limit ? own : limit;
    }
    double size = figures->sizes[runs], noise = finding.noise;
    const struct finding *worst = &test->worst;
    if (!worst->criterion || size / limit > worst->size / worst->limit)
        test->worst = (struct finding){finding.criterion, size, limit, noise, finding.index};
    if (runs > 1 && widest < runs && figures->sizes[widest] > without_widest &&
        size > room_without(test, widest) * without_widest)
        test->excuses[widest] = (struct finding){
            finding.criterion, figures->sizes[widest], without_widest,
            finding.criterion == CRITERION_SCALE_ERROR ? 1 : noise * without_widest / limit,
            finding.index};
    return limit;
}

static double share_of_largest(const struct difference_stats *stats, size_t subject)
{
    double norm = stats->level[subject] * sqrt((double)stats->sheet.values);
    return norm > 0 ? stats->peak[subject] / norm : 0;
}

/* A short vector has few terms. */
static double factor_of(const struct noise_test *test, size_t subject)
{
    const struct difference_stats *stats = &test->stats;
    if (!is_short_vector(&stats->sheet))
        return test->factors.tensor;
    return norm_factor(&test->factors, share_of_largest(stats, subject));
}

double noise_test_norm_factor(const struct noise_test *test, size_t run)
{
    return fmax(factor_of(test, run), factor_of(test, test->evidence->count));
}

/* Storing a value counts as a run that is half a step away. */
static double least_limit(const struct noise_test *test)
{
    size_t rounding = test->evidence->count + 1;
    double factor = fmax(factor_of(test, rounding), test->steps * test->factors.tensor);
    return factor * test->stats.level[rounding] / 2;
}

static double judge_norm(struct noise_test *test, bool is_local)
{
    const struct difference_stats *stats = &test->stats;
    size_t runs = test->evidence->count;
    double least = fmax(least_limit(test), factor_of(test, runs) * test->nearby_only);
    struct figures_of_runs norm = {stats->level, .least_limit = least};
    test->noise = stats->level[runs + 1] / 2;
    for (size_t k = 0; k < runs; k++) {
        double noise = noise_weight(test->evidence, k) * stats->level[k];
        double factor = noise_test_norm_factor(test, k);
        struct widening widening = test->widening[k];
        test->noise = fmax(test->noise, noise);
        norm.limits[k] = factor * noise * widening.whole * (is_local ? widening.local : 1);
    }
    return noise_test_weigh(test, &norm,
                            (struct finding){CRITERION_NOISE_RATIO, .noise = test->noise});
}

/* A share of the run's level is enough for the one direction of the baseline, unless its noise lies
 * along that too. */
static double scale_limit_of(const struct noise_test *test, size_t run)
{
    const struct difference_stats *stats = &test->stats;
    double along =
        fmax(test->share_along * stats->level[run] / stats->magnitude, fabs(stats->scale[run]));
    return factor_of(test, run) * noise_weight(test->evidence, run) * test->widening[run].whole *
           along;
}

static double judge_scale(struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    size_t runs = test->evidence->count;
    double sizes[MOST_SUBJECTS];
    double least = fmax(least_limit(test), test->factors.tensor * test->nearby_only);
    struct figures_of_runs scale = {sizes, .least_limit = least / stats->magnitude};
    for (size_t k = 0; k <= runs; k++)
        sizes[k] = fabs(stats->scale[k]);
    for (size_t k = 0; k < runs; k++)
        scale.limits[k] = scale_limit_of(test, k);
    return noise_test_weigh(test, &scale, (struct finding){CRITERION_SCALE_ERROR, .noise = 1});
}

void noise_test_whole(struct noise_test *test, bool is_local)
{
    const struct difference_stats *stats = &test->stats;
    test->scale_limit = judge_norm(test, is_local) / stats->magnitude;
    if (stats->sheet.values >= FEWEST && stats->magnitude > 0 &&
        isfinite(stats->scale[test->evidence->count]))
        test->scale_limit = judge_scale(test);
}
