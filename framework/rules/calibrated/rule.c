/* The difference must look like the rounding noise that was measured on the baseline itself. */
#include "framework/rules/rule.h"
#include "framework/rules/calibrated/by_step.h"
#include "framework/tensor/dtype.h"

#include <math.h>

static bool check(const struct rule *rule, parity_error *error)
{
    const struct argument *margin = &rule->arguments[MARGIN];
    const struct argument *rate = &rule->arguments[FALSE_ALARMS];
    if (margin->given && margin->number == 0)
        return fail(error, PARITY_BAD_ARGUMENT, "`margin` multiplies the limits, and cannot be 0");
    return !rate->given || (rate->number >= 1e-12 && rate->number <= 0.1) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "`false_alarms` is the share of correct runs that may fail, from 1e-12 to 10%%");
}

static void resolve(struct rule *rule, const struct tensor *baseline,
                    const struct tensor *candidate)
{
    (void)baseline;
    (void)candidate;
    if (!rule->arguments[FALSE_ALARMS].given)
        rule->arguments[FALSE_ALARMS] = argument_of(USUAL_FALSE_ALARMS);
}

static const char *describe(const struct trial *trial, const struct sheet *sheet,
                            struct finding finding)
{
    double size = finding.size / finding.noise, limit = finding.limit / finding.noise;
    if (finding.criterion == CRITERION_NOISE_RATIO)
        return arena_format(trial->arena,
                            "the difference is %.3g times the baseline's noise, above %.3g", size,
                            limit);
    if (finding.criterion == CRITERION_SCALE_ERROR)
        return arena_format(trial->arena, "the scale is off by %.3g, where noise explains %.3g",
                            size, limit);
    const char *place = finding.criterion == CRITERION_ELEMENT_NOISE  ? "element at"
                        : finding.criterion == CRITERION_COLUMN_NOISE ? "column from"
                        : sheet->is_matrix                            ? "row from"
                                                                      : "stretch from";
    uint64_t element = finding.index / values_per_element(trial->baseline);
    return arena_format(trial->arena, "the %s %s is off by %.3g times the noise there, above %.3g",
                        place, tensor_index_text(trial->baseline, element).text, size, limit);
}

static struct tensor_noise_summary *summarize(const struct trial *trial,
                                              const struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    size_t runs = test->evidence->count;
    struct tensor_noise_summary *memo =
        arena_alloc(trial->arena, 1, sizeof *memo + (runs + 1) * sizeof memo->runs[0]);
    if (!memo)
        return NULL;
    double sums = rounding_of_sums(trial->dtype);
    *memo = (struct tensor_noise_summary){
        .factors = test->factors,
        .values = stats->sheet.values,
        .magnitude = stats->magnitude,
        .rounding = fmax(stats->level[runs + 1], sums * stats->magnitude) / 2,
        .is_nearer = test->is_nearer,
        .epsilon = dtype_epsilon(calibrated_compute_dtype(trial)),
        .step = rounding_of_sums(calibrated_compute_dtype(trial))};
    for (size_t k = 0; k <= runs; k++) {
        memo->runs[k].level = stats->level[k];
        memo->runs[k].scale = stats->scale[k];
    }
    for (size_t k = 0; k < runs; k++) {
        memo->runs[k].noise = by_step_noise(trial, test, k);
        if (test->excuses[k].criterion)
            memo->runs[k].excuse = describe(trial, &stats->sheet, test->excuses[k]);
        /* A few runs give one number each for a shared scale, too few to bound it in every step. */
        if (trial->rule->among_steps.steps > 1)
            memo->harmless_scale =
                fmax(memo->harmless_scale, memo->runs[k].noise / stats->magnitude);
    }
    return memo;
}

static void report(const struct trial *trial, const struct noise_test *test,
                   struct tensor_result *result)
{
    struct finding worst = test->worst;
    double magnitude = test->stats.magnitude;
    if (!rule_decide(result, worst.criterion, worst.size / worst.noise, worst.limit / worst.noise))
        result->message = describe(trial, &test->stats.sheet, worst);
    if (result->message && test->stats.sheet.values == 1 && test->evidence->count < 3)
        result->message = arena_format(trial->arena,
                                       "%s; one number needs three runs of evidence to show its "
                                       "noise reliably",
                                       result->message);
    result->detectable_scale = test->scale_limit;
    result->weakness = test->weakness;
    result->weak =
        test->weakness || (rule_zeros_may_pass(trial->metrics) && result->detectable_scale >= 1);
    figures_add(&result->details, trial->arena,
                (struct figure){"noise", FIGURE_NUMBER, test->noise / magnitude, NULL});
    result->memo = summarize(trial, test);
}

/* Only one replica's memo is kept, so an excuse for another cannot wait for the whole run. */
static bool refuse_excuses_now(const struct trial *trial, const struct tensor_result *result,
                               parity_error *error)
{
    const struct evidence *evidence = trial->evidence;
    const struct tensor_noise_summary *memo = result->memo;
    if (!trial->rule->each_replica || evidence->is_perturbed || result->status != VERDICT_PASS)
        return true;
    for (size_t k = evidence->has_reference; memo && k < evidence->count; k++)
        if (memo->runs[k].excuse)
            return evidence_refuse_excuse(evidence, k, memo->runs[k].excuse, error);
    return true;
}

static bool judge_calibrated(const struct trial *trial, struct tensor_result *result,
                             parity_error *error)
{
    const struct argument *arguments = trial->rule->arguments;
    double margin = arguments[MARGIN].given ? arguments[MARGIN].number : 1;
    double rate = arguments[FALSE_ALARMS].number / fmax(1, (double)trial->rule->among_steps.steps);
    struct noise_test test = {.evidence = trial->evidence, .factors = factors_for(rate, margin)};
    if (!noise_test_judge(trial, &test, error))
        return false;
    report(trial, &test, result);
    return refuse_excuses_now(trial, result, error);
}

static bool conclude(const struct evidence *evidence, bool is_part, struct test_result *test,
                     parity_error *error)
{
    if (is_part)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` also judges the run as a whole, which no one job of --shard "
                    "sees; drop --shard");
    return whole_run_judge(evidence, test, error);
}

const struct rule_kind rule_calibrated = {
    .name = "calibrated",
    .example = "{}",
    .parameters = {[MARGIN] = {"margin", PARAMETER_NUMBER, LOOSENS_UP_FROM_1},
                   [FALSE_ALARMS] = {"false_alarms", PARAMETER_RATIO, LOOSENS_DOWN},
                   [COMPUTE] = {"compute", PARAMETER_DTYPE, LOOSENS_UP}},
    .limits_rounding = true,
    .takes_evidence = true,
    .weighs_by_size = true,
    .takes_estimates = true,
    .check = check,
    .resolve = resolve,
    .expect = rule_expect_first_request,
    .judge = judge_calibrated,
    .conclude = conclude,
};
