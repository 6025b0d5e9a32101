/* fixed: every element has abs(c - b) <= atol + rtol * abs(b), but for a share of `outliers`. */
#include "framework/base/number.h"
#include "framework/measure/sweep.h"
#include "framework/rules/rule.h"
#include "framework/tensor/convert.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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
    if (!arguments[ATOL].given && !arguments[RTOL].given)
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

static double finite_pairs(const struct metrics *metrics)
{
    return (double)(metrics->elements - metrics->baseline_non_finite.nan -
                    metrics->baseline_non_finite.infinite);
}

/* With outliers allowed, what a pass proves rests not on the baseline's largest element but on the
 * largest that is left without them. Bin i counts magnitudes from largest * 2^(-(i + 1) / 8) up. */
enum { BINS_PER_OCTAVE = 8, BINS = 64 * BINS_PER_OCTAVE, CHUNK = 512 };

struct census {
    parity_dtype dtype;
    struct allowance allowed;
    double largest;
    struct {
        uint64_t bins[BINS], missed_by_zero;
    } workers[SWEEP_MOST_WORKERS];
};

static void count_magnitudes(void *context, const struct stretch *stretch)
{
    struct census *census = context;
    bool is_complex = dtype_info(census->dtype)->kind == DTYPE_COMPLEX;
    double values[2 * CHUNK];
    for (size_t done = 0; done < stretch->count; done += CHUNK) {
        size_t count = stretch->count - done < CHUNK ? stretch->count - done : CHUNK;
        elements_load(values, stretch->baseline + done * parity_dtype_size(census->dtype),
                      census->dtype, count);
        for (size_t i = 0; i < count; i++) {
            double size = is_complex ? hypot(values[2 * i], values[2 * i + 1]) : fabs(values[i]);
            double bin = BINS_PER_OCTAVE * log2(census->largest / size);
            if (bin >= 0 && bin < BINS)
                census->workers[stretch->worker].bins[(size_t)bin]++;
            census->workers[stretch->worker].missed_by_zero += !zero_passes(census->allowed, size);
        }
    }
}

static void read_census(const struct census *census, const struct trial *trial,
                        struct tensor_result *result)
{
    double share = trial->rule->arguments[OUTLIERS].number, pairs = finite_pairs(trial->metrics);
    uint64_t missed = 0, larger = 0;
    for (size_t worker = 0; worker < SWEEP_MOST_WORKERS; worker++)
        missed += census->workers[worker].missed_by_zero;
    result->weak = rule_zeros_may_pass(trial->metrics) && (double)missed / pairs <= share;
    result->detectable_scale = INFINITY;
    for (size_t bin = 0; bin < BINS && isinf(result->detectable_scale); bin++) {
        for (size_t worker = 0; worker < SWEEP_MOST_WORKERS; worker++)
            larger += census->workers[worker].bins[bin];
        double size = census->largest * exp2(-(double)(bin + 1) / BINS_PER_OCTAVE);
        if ((double)larger / pairs > share)
            result->detectable_scale = census->allowed.rtol + census->allowed.atol / size;
    }
}

static bool state_power_despite_outliers(const struct trial *trial, struct tensor_result *result,
                                         parity_error *error)
{
    struct census *census = calloc(1, sizeof *census);
    if (!census)
        return fail_no_memory(error);
    census->dtype = trial->baseline->dtype;
    census->allowed = tolerance(trial->rule);
    census->largest = trial->metrics->baseline_max;
    bool ok = sweep_run(&(struct sweep){.baseline = trial->baseline,
                                        .candidate = trial->baseline,
                                        .progress = trial->progress,
                                        .visit = count_magnitudes,
                                        .context = census},
                        error);
    read_census(census, trial, result);
    free(census);
    return ok;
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
    rule_decide(result, "abs_diff", difference, limit);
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
        rule_decide(result, "outliers",
                    (double)metrics->mismatched / fmax(finite_pairs(metrics), 1), share);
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
            shape_index_text(&trial->baseline->shape, metrics->max_abs.index).text);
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
    .check = check,
    .resolve = resolve,
    .tolerance = tolerance,
    .judge = judge,
    .least_limit = least_limit,
};
