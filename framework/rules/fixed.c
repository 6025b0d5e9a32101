/* fixed: every element has abs(c - b) <= atol + rtol * abs(b), but for a share of `outliers`. */
#include "framework/base/number.h"
#include "framework/rules/rule.h"

#include <float.h>
#include <math.h>

enum { ATOL, RTOL, OUTLIERS };

static bool check(const struct rule *rule, parity_error *error)
{
    if (rule->arguments[OUTLIERS].number >= 1)
        return fail(error, PARITY_BAD_POLICY,
                    "outliers is a share of the elements, below 1: write 0.001 or 0.1%%");
    return true;
}

/* Whoever states one tolerance does not get the other, perhaps far looser, unasked. */
static void resolve(struct rule *rule, const struct tensor *baseline,
                    const struct tensor *candidate)
{
    struct argument *arguments = rule->arguments;
    struct allowance tolerance = {.atol = arguments[ATOL].number, .rtol = arguments[RTOL].number};
    /* Text has no dtype, so only this says that it holds integers. */
    bool are_counts = tensor_annotations(baseline)->resolution.is_whole &&
                      tensor_annotations(candidate)->resolution.is_whole;
    if (!arguments[ATOL].given && !arguments[RTOL].given && !are_counts)
        tolerance = rule_default_tolerance(baseline->dtype, candidate->dtype);
    arguments[ATOL] = argument_of(tolerance.atol);
    arguments[RTOL] = argument_of(tolerance.rtol);
}

static struct allowance tolerance(const struct rule *rule)
{
    return (struct allowance){.atol = rule->arguments[ATOL].number,
                              .rtol = rule->arguments[RTOL].number};
}

static bool zero_passes(struct allowance allowed, double magnitude)
{
    magnitude = magnitude < DBL_MAX ? magnitude : DBL_MAX; /* a modulus may overflow */
    return magnitude <= allowed.atol + allowed.rtol * magnitude;
}

/* With outliers allowed, what a pass proves rests not on the baseline's largest element but on the
 * largest that is left without them. */
static void state_power(const struct trial *trial, const struct sizes *sizes,
                        struct tensor_result *result)
{
    struct allowance allowed = tolerance(trial->rule);
    double share = trial->rule->arguments[OUTLIERS].number,
           pairs = rule_judged_pairs(trial->metrics);
    result->weak =
        rule_zeros_may_pass(trial->metrics) && (double)sizes->beyond_allowance / pairs <= share;
    result->detectable_scale = INFINITY;
    uint64_t larger = 0;
    for (size_t bin = 0; bin < SIZE_BINS && isinf(result->detectable_scale); bin++)
        if ((double)(larger += sizes->bins[bin]) / pairs > share)
            result->detectable_scale =
                allowed.rtol + allowed.atol / size_bin_floor(trial->metrics->baseline_max, bin);
}

/* What the first elements prove holds for the whole tensor, so the rest are read only if those
 * prove nothing. */
static uint64_t first_elements(const struct trial *trial)
{
    double elements = (double)shape_elements(&trial->baseline->shape);
    double first = fmax(0x1p22, 4 * trial->rule->arguments[OUTLIERS].number * elements);
    return first < elements ? (uint64_t)first : 0;
}

static void expect(const struct trial *trial, struct expected *expected)
{
    expected->statistics |= trial->rule->arguments[OUTLIERS].number > 0 ? EXPECTS_SIZES : 0;
    expected->limit = first_elements(trial);
}

static bool state_power_despite_outliers(const struct trial *trial, struct tensor_result *result,
                                         parity_error *error)
{
    struct operands baseline = trial_baseline(trial);
    for (baseline.limit = first_elements(trial);; baseline.limit = 0) {
        struct sizes sizes;
        if (!trial->statistics->sizes(&baseline, tolerance(trial->rule),
                                      trial->metrics->baseline_max, &sizes, error))
            return false;
        state_power(trial, &sizes, result);
        if (baseline.limit == 0 || (!result->weak && result->detectable_scale < 1))
            return true;
    }
}

static void judge_every_element(const struct trial *trial, struct tensor_result *result)
{
    const struct metrics *metrics = trial->metrics;
    struct allowance allowed = tolerance(trial->rule);
    const struct extreme *worst = &metrics->max_excess;
    double limit = allowed.atol + allowed.rtol * fabs(worst->baseline);
    double difference = worst->value * limit;
    if (!isfinite(difference))
        difference = fabs(worst->candidate - worst->baseline);
    rule_decide(result, CRITERION_ABS_DIFF, difference, limit);
    result->status = metrics->mismatched ? VERDICT_FAIL : VERDICT_PASS;
    result->weak = rule_zeros_may_pass(metrics) && zero_passes(allowed, metrics->baseline_max);
    result->detectable_scale = allowed.rtol + allowed.atol / metrics->baseline_max;
}

static bool judge(const struct trial *trial, struct tensor_result *result, parity_error *error)
{
    const struct metrics *metrics = trial->metrics;
    double share = trial->rule->arguments[OUTLIERS].number;
    if (share == 0) {
        judge_every_element(trial, result);
    } else {
        rule_decide(result, CRITERION_OUTLIERS,
                    (double)metrics->mismatched / fmax(rule_judged_pairs(metrics), 1), share);
        if (!state_power_despite_outliers(trial, result, error))
            return false;
    }
    if (result->status == VERDICT_FAIL && trial->baseline->shape.ndim == 0)
        result->message =
            arena_format(trial->arena, "the difference of %.4g is outside the tolerance",
                         metrics->max_abs.value);
    else if (result->status == VERDICT_FAIL)
        result->message = arena_format(
            trial->arena,
            "%s of %s elements are outside the tolerance; the greatest difference is %.4g, at %s",
            number_grouped(metrics->mismatched).text, number_grouped(metrics->elements).text,
            metrics->max_abs.value,
            tensor_index_text(trial->baseline, metrics->max_abs.index).text);
    return true;
}

/* No difference d is above e times its tolerance, where e is the greatest excess. So d less the
 * share of rtol is at most e * atol if e <= 1, and otherwise atol + d * (1 - 1 / e). Without an
 * excess, the greatest difference stands for all. */
static double least_limit(const struct rule *rule, const struct metrics *metrics)
{
    struct allowance allowed = tolerance(rule);
    double excess = metrics->max_excess.value, greatest = metrics->max_abs.value;
    if (excess == 0)
        return fmax(0, greatest - allowed.rtol * fabs(metrics->max_abs.baseline));
    return fmin(greatest,
                excess <= 1 ? excess * allowed.atol : allowed.atol + greatest * (1 - 1 / excess));
}

const struct rule_kind rule_fixed = {
    .name = "fixed",
    .example = "{atol: 1e-5, rtol: 1e-3}",
    .parameters = {[ATOL] = {"atol", PARAMETER_NUMBER, LOOSENS_UP},
                   [RTOL] = {"rtol", PARAMETER_RATIO, LOOSENS_UP},
                   [OUTLIERS] = {"outliers", PARAMETER_RATIO, LOOSENS_UP_FROM_0}},
    .takes_integers = true,
    .check = check,
    .resolve = resolve,
    .tolerance = tolerance,
    .expect = expect,
    .judge = judge,
    .least_limit = least_limit,
};
