/* logits: at every position, the scores of the last dimension give nearly the same distribution.
 * docs/logits.md has the measurements behind the constants. */
#include "framework/base/number.h"
#include "framework/rules/logits_cause.h"
#include "framework/tensor/dtype.h"

#include <float.h>

enum { KL, DTYPE };

/* One position's KL may be this many times the usual one, and the mean over many this many. */
static const double WORST_POSITION = 40, MANY_POSITIONS = 3;

/* One position's KL, and the temperature, may also be this many times the worst in the evidence. */
static const double WORST_IN_EVIDENCE = 6;

/* Rounding does not move distributions this far, in the mean. */
static const double UNRELATED = 0.5;

/* The usual KL of an honest run, over what rounding the scores once would give and over the KL of
 * the evidence. f32 and f64 are summed in themselves, where one order can be several times less
 * accurate than another. Narrow dtypes are summed in f32, and then rounded. Last comes the change
 * of temperature that all positions of an honest run may share, in eps. */
static const struct allowances {
    double spacing, evidence, temperature;
} WIDE = {400, 16, 800}, NARROW = {2, 1, 4};

static bool check_shape(const struct trial *trial, parity_error *error)
{
    const struct shape *shape = &trial->baseline->shape;
    uint64_t width = shape->ndim ? shape->dims[shape->ndim - 1] : 1;
    if (values_per_element(trial->baseline) > 1 || values_per_element(trial->candidate) > 1)
        return fail(error, PARITY_BAD_POLICY, "logits cannot be complex; choose another rule");
    return (width >= 2 && width <= MOST_SCORES) ||
           fail(error, PARITY_BAD_POLICY,
                "logits needs 2 to %s scores in the last dimension, but the shape is %s; give the "
                "rule a `match`, and this tensor another rule",
                number_grouped(MOST_SCORES).text, shape_text(shape).text);
}

static parity_dtype dtype_of(const struct trial *trial)
{
    if (trial->rule->arguments[DTYPE].given)
        return trial->rule->arguments[DTYPE].dtype;
    return trial->evidence ? rule_narrower_dtype(trial->dtype, trial->evidence->compute)
                           : trial->dtype;
}

static bool measure_runs(const struct trial *trial, struct divergences *seen, parity_error *error)
{
    struct operand_list list;
    if (!trial_runs(trial, &list, error))
        return false;
    struct operands runs = operands_with(&trial->operands, &list);
    runs.finite_only = false;
    return trial->statistics->divergences(&runs, dtype_of(trial), seen, error);
}

static double mean_of(const struct divergence *divergence)
{
    return divergence->sum / fmax((double)divergence->judged, 1);
}

/* By how much the factor that fits the scores best differs from 1. */
static double slope_of(const struct divergences *seen, const struct divergence *divergence)
{
    return fabs(divergence->covariance / seen->variance);
}

/* Of the runs that differ from the baseline, and are not the candidate again. */
struct measured_noise {
    double mean, worst, slope;
    size_t runs;
};

/* A reference shows one run's error, and the KL between two runs holds those of both. */
static bool measure_noise(const struct trial *trial, const struct divergences *seen, size_t runs,
                          struct measured_noise *noise, parity_error *error)
{
    const struct evidence *evidence = trial->evidence;
    for (size_t k = 0; k < runs; k++) {
        const struct divergence *own = &seen->of[k];
        if (own->broken.count || !(mean_of(own) < UNRELATED))
            return fail(error, PARITY_BAD_FILE,
                        "%s %s gives other distributions than the baseline, so it shows nothing "
                        "about rounding; make it from the baseline's inputs, or leave it out",
                        evidence_role(evidence, k), evidence->runs[k]->source);
        if (own->sum == 0 || own->sum == seen->of[runs].sum)
            continue;
        double sides = evidence_is_reference(evidence, k) ? 2 : 1;
        *noise = (struct measured_noise){fmax(noise->mean, sides * mean_of(own)),
                                         fmax(noise->worst, sides * own->worst),
                                         fmax(noise->slope, slope_of(seen, own)), noise->runs + 1};
    }
    return true;
}

struct limits {
    double worst, mean, slope;
    const char *source;
};

/* Two runs that round each score once, to a spacing s, have a KL of up to s^2 / 12. A factor 1 + x
 * on the scores gives x^2 / 2 times their variance. It is one degree of freedom, so all positions
 * together may owe no more to it than one position may have. */
static struct limits limits_for(const struct trial *trial, const struct divergences *seen,
                                const struct measured_noise *noise)
{
    const struct argument *stated = &trial->rule->arguments[KL];
    double positions = fmax((double)seen->positions, 1);
    double once = seen->squared_spacing / positions / 12;
    if (!noise->runs && stated->given)
        return (struct limits){stated->number, stated->number, INFINITY, "the stated limit"};
    struct allowances allowed = dtype_epsilon(dtype_of(trial)) <= FLT_EPSILON ? WIDE : NARROW;
    double usual =
        noise->runs ? fmax(once, noise->mean * allowed.evidence) : once * allowed.spacing;
    double worst = fmax(WORST_POSITION * usual, WORST_IN_EVIDENCE * noise->worst);
    double shared = fmax(allowed.temperature * dtype_epsilon(dtype_of(trial)),
                         WORST_IN_EVIDENCE * noise->slope);
    return (struct limits){worst, fmin(worst, MANY_POSITIONS * usual + 2 * worst / positions),
                           fmax(sqrt(2 * worst / seen->variance), shared),
                           noise->runs
                               ? "what the evidence explains"
                               : "the usual rounding (give evidence if the model amplifies it)"};
}

static struct shape_text position_text(const struct trial *trial, uint64_t position)
{
    struct shape positions = trial->baseline->shape;
    positions.ndim--;
    return shape_place_text(shape_coordinates(&positions, position), NULL,
                            trial->baseline->one_based);
}

static void add_details(const struct trial *trial, const struct divergence *own,
                        struct tensor_result *result)
{
    const struct figure details[] = {
        {"mean_kl", .number = mean_of(own)},
        {"worst_kl", .number = own->worst},
        {"worst_position", FIGURE_TEXT, 0,
         arena_string(trial->arena, position_text(trial, own->worst_at).text)},
        {"log_probability_change", .number = own->largest_change},
        {"same_top_choice", .number = (double)own->same_choice / fmax((double)own->judged, 1)}};
    for (size_t i = 0; i < COUNT_OF(details); i++)
        figures_add(&result->details, trial->arena, details[i]);
}

static bool holds_distributions(const struct trial *trial, const struct divergence *own,
                                struct tensor_result *result)
{
    struct positions wrong =
        own->broken.count || trial->rule->equal_nan ? own->broken : own->both_nan;
    if (rule_decide(result, CRITERION_NON_FINITE, (double)wrong.count, 0))
        return true;
    result->message = arena_format(
        trial->arena, "%s positions hold NaN, +inf or nothing but -inf, the first at %s",
        number_grouped(wrong.count).text, position_text(trial, wrong.first).text);
    return false;
}

static void state_power(const struct divergences *seen, struct limits limits,
                        struct tensor_result *result)
{
    double positions = (double)seen->positions;
    result->detectable_scale =
        fmin(sqrt(2 * limits.mean * positions / seen->variance), limits.slope);
    result->weak = seen->positions == 0 ||
                   (seen->worst_from_uniform > 0 && seen->worst_from_uniform <= limits.worst &&
                    seen->from_uniform <= limits.mean * positions);
    result->weakness = seen->positions ? NULL : "holds no distribution at any position";
}

static void decide(const struct trial *trial, const struct divergence *own, struct limits limits,
                   struct tensor_result *result)
{
    bool by_mean = mean_of(own) * limits.worst > own->worst * limits.mean;
    if (by_mean ? rule_decide(result, CRITERION_MEAN_KL, mean_of(own), limits.mean)
                : rule_decide(result, CRITERION_KL, own->worst, limits.worst))
        return;
    result->message = arena_format(
        trial->arena,
        "the KL is %.3g in the mean and %.3g at %s, beyond %s; the top choice agrees at %s of %s "
        "positions",
        mean_of(own), own->worst, position_text(trial, own->worst_at).text, limits.source,
        number_grouped(own->same_choice).text, number_grouped(own->judged).text);
}

static void decide_temperature(const struct trial *trial, double slope, struct limits limits,
                               struct tensor_result *result)
{
    if (result->status == VERDICT_FAIL || !(slope > limits.slope))
        return;
    rule_decide(result, CRITERION_SCALE_ERROR, slope, limits.slope);
    result->message = arena_format(trial->arena, "the temperature is off by %.3g, beyond %s", slope,
                                   limits.source);
}

static bool judge(const struct trial *trial, struct tensor_result *result, parity_error *error)
{
    size_t runs = trial->evidence ? trial->evidence->count : 0;
    struct divergences seen;
    struct measured_noise noise = {0};
    if (!check_shape(trial, error) || !measure_runs(trial, &seen, error) ||
        !measure_noise(trial, &seen, runs, &noise, error))
        return false;
    const struct divergence *own = &seen.of[runs];
    struct limits limits = limits_for(trial, &seen, &noise);
    add_details(trial, own, result);
    state_power(&seen, limits, result);
    if (!holds_distributions(trial, own, result))
        return true;
    decide(trial, own, limits, result);
    decide_temperature(trial, slope_of(&seen, own), limits, result);
    if (result->status == VERDICT_FAIL)
        result->diagnosis = logits_cause(trial, &seen, own, result->message);
    return true;
}

const struct rule_kind rule_logits = {
    .name = "logits",
    .example = "{}",
    .parameters = {[KL] = {"kl", PARAMETER_NUMBER, LOOSENS_UP},
                   [DTYPE] = {"dtype", PARAMETER_DTYPE, LOOSENS_UP}},
    .limits_rounding = true,
    .takes_evidence = true,
    .judges_every_value = true,
    .ignores_initial = true,
    .expect = rule_expect_first_request,
    .judge = judge,
};
