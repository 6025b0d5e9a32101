#include "framework/rules/calibrated/noise_test.h"

#include <math.h>

/* No place is expected to be quieter than this share of the tensor's variance. */
static const double QUIETEST = 1.0 / 16;

/* In a unit in which the baseline's largest value is 1. */
static const double ABSURD_NOISE = 0x1p170;

/* Keeps the criterion that is nearest to its limit, or furthest beyond. True if it is this one. */
static bool weigh(struct tensor_result *result, enum criterion criterion, double measured,
                  double limit)
{
    if (result->criterion && measured / limit <= result->measured / result->limit)
        return false;
    return !rule_decide(result, criterion, measured, limit);
}

static void judge_whole(const struct noise_test *test, struct tensor_result *result)
{
    const struct difference_stats *stats = &test->stats;
    const struct noise *noise = &test->noise;
    struct arena *arena = test->trial->arena;
    size_t candidate = test->evidence->count;
    double ratio = stats->level[candidate] / noise->level, scale = fabs(stats->scale[candidate]);
    if (weigh(result, CRITERION_NOISE_RATIO, ratio, noise->norm_limit / noise->level))
        result->message =
            arena_format(arena, "the difference is %.3g times the baseline's noise, above %.3g",
                         ratio, result->limit);
    if (isfinite(scale) && weigh(result, CRITERION_SCALE_ERROR, scale, noise->scale_limit))
        result->message = arena_format(arena, "the scale is off by %.3g, where noise explains %.3g",
                                       scale, result->limit);
}

static const char *place_text(const struct noise_test *test, enum place place, uint64_t index)
{
    const struct sheet *sheet = &test->stats.sheet;
    const struct shape *shape = &test->trial->baseline->shape;
    struct arena *arena = test->trial->arena;
    const uint64_t strides[] = {1, sheet->rows_per_band * sheet->width, sheet->columns_per_band};
    const char *const words[] = {"the element at",
                                 sheet->is_matrix ? "the row from" : "the stretch from",
                                 "the column from"};
    uint64_t element = index * strides[place] / (sheet->values / shape_elements(shape));
    const char *text =
        arena_format(arena, "%s %s", words[place], shape_index_text(shape, element).text);
    return text ? text : "a place";
}

/* The greatest height among the first `runs` subjects, but for one. */
static double highest_peak(const struct peaks *peaks, enum place place, size_t runs,
                           size_t left_out)
{
    double highest = 0;
    for (size_t k = 0; k < runs; k++)
        highest = k == left_out ? highest : fmax(highest, peaks->of[k][place].height);
    return highest;
}

static double place_limit(const struct noise_test *test, const struct noise *noise,
                          const struct peaks *peaks, enum place place, size_t subject)
{
    const struct sheet *sheet = &test->stats.sheet;
    const double places[] = {(double)sheet->values, (double)sheet->row_bands,
                             sheet->is_matrix ? (double)sheet->column_bands : 1};
    return noise_height_limit(noise, &test->settings, places[place],
                              (double)sheet->values / places[place],
                              highest_peak(peaks, place, test->evidence->count, subject));
}

/* A spike in one run narrows the breadth of them all, which would raise its own limits. */
static struct noise noise_of_others(const struct noise_test *test, size_t run)
{
    struct difference_stats stats = test->stats;
    stats.breadth = (double)test->stats.sheet.values;
    return noise_estimate(test->evidence, &stats, &test->settings, run);
}

/* Without its own part in the noise level, a run's heights would rise by at most that ratio. */
static void doubt_places(struct noise_test *test, const struct peaks *peaks, size_t run)
{
    struct noise others = noise_of_others(test, run);
    for (enum place place = 0; place < PLACE_COUNT; place++)
        test->doubted[run] |= peaks->of[run][place].height * test->noise.level >
                              place_limit(test, &others, peaks, place, run) * others.level;
}

static void doubt_whole(struct noise_test *test, size_t run)
{
    const struct difference_stats *stats = &test->stats;
    struct noise others = noise_of_others(test, run);
    test->doubted[run] |=
        stats->level[run] > others.norm_limit || fabs(stats->scale[run]) > others.scale_limit;
}

static struct operands operands_of(const struct noise_test *test)
{
    struct operands operands = test->trial->operands;
    operands.items = test->runs;
    operands.count = test->evidence->count + 2;
    return operands;
}

static bool find_peaks(const struct noise_test *test, struct peaks *peaks, parity_error *error)
{
    const struct noise *noise = &test->noise;
    struct operands runs = operands_of(test);
    double variance = noise->level * noise->level;
    struct expected_noise expected = {variance,
                                      fmax(variance * QUIETEST, noise->floor * noise->floor),
                                      noise->unseen * noise->epsilon, noise->least_step};
    return test->trial->statistics->peaks(&runs, &test->stats, &expected, peaks, error);
}

static bool judge_places(struct noise_test *test, struct tensor_result *result, parity_error *error)
{
    static const enum criterion criteria[] = {CRITERION_ELEMENT_NOISE, CRITERION_ROW_NOISE,
                                              CRITERION_COLUMN_NOISE};
    size_t candidate = test->evidence->count;
    struct peaks peaks;
    if (!find_peaks(test, &peaks, error))
        return false;
    for (size_t k = 0; k < candidate; k++)
        doubt_places(test, &peaks, k);
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct peak peak = peaks.of[candidate][place];
        double limit = place_limit(test, &test->noise, &peaks, place, candidate);
        if (weigh(result, criteria[place], peak.height, limit)) {
            const char *where = place_text(test, place, peak.index);
            result->message = arena_format(test->trial->arena,
                                           "%s is off by %.3g times the noise there, above %.3g",
                                           where, peak.height, limit);
        }
    }
    return true;
}

static bool judge_counted(struct noise_test *test, struct tensor_result *result,
                          parity_error *error)
{
    const struct evidence *evidence = test->evidence;
    test->noise = noise_estimate(evidence, &test->stats, &test->settings, evidence->count);
    for (size_t k = 0; k < evidence->count; k++)
        doubt_whole(test, k);
    judge_whole(test, result);
    /* A tensor that is off as a whole is not blamed on one of its places. */
    return result->status != VERDICT_PASS || test->stats.level[evidence->count] == 0 ||
           judge_places(test, result, error);
}

static bool check_evidence(const struct noise_test *test, parity_error *error)
{
    for (size_t k = 0; k < test->evidence->count; k++)
        if (!(test->stats.level[k] < ABSURD_NOISE))
            return fail(error, PARITY_BAD_FILE,
                        "%s %s holds NaN, infinite or huge values where the baseline does not, so "
                        "it is not a good run; leave it out",
                        evidence_role(test->evidence, k), test->evidence->runs[k]->source);
    return true;
}

bool noise_test_run(struct noise_test *test, struct tensor_result *result, parity_error *error)
{
    struct operands runs = operands_of(test);
    double unit = unit_for(test->trial->metrics->baseline_max);
    bool ok = test->trial->statistics->differences(&runs, unit, &test->stats, error) &&
              check_evidence(test, error) && judge_counted(test, result, error);
    bands_free(&test->stats.squares);
    return ok;
}
