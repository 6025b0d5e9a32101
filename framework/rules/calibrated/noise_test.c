#include "framework/rules/calibrated/noise_test.h"

#include <math.h>

double noise_test_weigh(struct noise_test *test, const struct figures_of_runs *figures,
                        struct finding finding, double factor)
{
    size_t runs = test->evidence->count, widest = runs;
    double limit = figures->least_limit, without_widest = limit;
    for (size_t k = 0; k < runs; k++) {
        double own = figures->limits[k], lesser = own > limit ? limit : own;
        without_widest = lesser > without_widest ? lesser : without_widest;
        widest = own > limit ? k : widest;
        limit = own > limit ? own : limit;
    }
    double size = figures->sizes[runs], noise = factor > 0 ? limit / factor : finding.noise;
    const struct finding *worst = &test->worst;
    if (!worst->criterion || size / limit > worst->size / worst->limit)
        test->worst = (struct finding){finding.criterion, size, limit, noise, finding.index};
    if (runs > 1 && widest < runs && fmin(size, figures->sizes[widest]) > without_widest)
        test->excuses[widest] = (struct finding){
            finding.criterion, figures->sizes[widest], without_widest,
            finding.criterion == CRITERION_SCALE_ERROR ? 1 : noise * without_widest / limit,
            finding.index};
    return limit;
}

/* One element of a short vector may jump, as far as the whole could if it were a single number. */
static double allow_a_jump(const struct noise_test *test, size_t run, double limit)
{
    const struct difference_stats *stats = &test->stats;
    double jump = stats->peak[test->evidence->count] / sqrt((double)stats->sheet.values);
    double most = test->factors.single * noise_weight(test->evidence, run) * stats->level[run];
    return fmax(limit, fmin(hypot(limit, jump), most));
}

/* Half of the limit on the norm is enough for the one direction of the baseline. */
static void judge_whole(struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    const struct factors *factors = &test->factors;
    size_t runs = test->evidence->count;
    double scales[MOST_SUBJECTS], rounding = stats->level[runs + 1] / 2, measured = 0;
    struct figures_of_runs norm = {stats->level, .least_limit = factors->tensor * rounding};
    struct figures_of_runs scale = {scales, .least_limit = norm.least_limit / stats->magnitude};
    for (size_t k = 0; k <= runs; k++)
        scales[k] = fabs(stats->scale[k]);
    for (size_t k = 0; k < runs; k++) {
        double weight = noise_weight(test->evidence, k);
        measured = fmax(measured, weight * stats->level[k]);
        norm.limits[k] = weight * noise_norm_limit(stats, k, factors);
        scale.limits[k] =
            fmax(norm.limits[k] / 2 / stats->magnitude, factors->place * weight * scales[k]);
        if (is_short_vector(&stats->sheet))
            norm.limits[k] = allow_a_jump(test, k, norm.limits[k]);
    }
    test->noise = fmax(measured, rounding);
    test->norm_limit = noise_test_weigh(
        test, &norm, (struct finding){CRITERION_NOISE_RATIO, .noise = test->noise}, 0);
    if (is_short_vector(&stats->sheet))
        test->norm_limit = fmax(test->norm_limit, factors->single * measured);
    test->scale_limit = INFINITY;
    if (stats->sheet.values >= FEWEST && stats->magnitude > 0 && isfinite(scales[runs]))
        test->scale_limit =
            noise_test_weigh(test, &scale, (struct finding){CRITERION_SCALE_ERROR, .noise = 1}, 0);
}

/* A tensor that is off as a whole is not blamed on one of its places. */
void noise_test_run(struct noise_test *test)
{
    test->place = place_factor(&test->factors, &test->stats.sheet);
    judge_whole(test);
    if (!is_short_vector(&test->stats.sheet) && test->worst.size > 0 &&
        test->worst.size <= test->worst.limit)
        noise_test_places(test);
}
