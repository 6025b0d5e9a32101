/* reduction: the difference is what rounding can do to a sum of n terms with root mean square m,
 * added in any order with unit roundoff u. Every magnitude comes from the baseline or the policy,
 * so a candidate cannot widen its own limit. The difference d = c - b has two limits:
 *
 *   element   abs(d) <= drift * abs(b) + 2.5 u sqrt(n) * (abs(b) + reach) + n * tiny
 *   norm      rms(d) <= drift * rms(b) + (1 + 5 / sqrt(N)) u sqrt(n / 3) * partial + n * tiny
 *
 * d is a sum of roundings, each at most u times a term or a partial sum. Its worst case is reached
 * only when they all pull one way, so each limit has two parts.
 *
 * Noise. Terms of random sign give independent roundings, each with a variance of at most
 * (u s)^2 / 3 at a partial sum s. No partial sum's rms is above partial = max(rms(b), sqrt(n) m).
 * An rms over the N elements that carry the norm scatters by 1 / sqrt(N), and may do five times
 * that. An element is allowed 4.3 standard deviations for every step, at the largest partial sum
 * that it is likely to reach.
 *
 * Drift. Terms of one sign can lose the same way at every step, which gives n u abs(b). That is
 * weighted by their coherence, and storing each side adds half of its eps.
 *
 * The first limit catches single elements. The second catches a lost or doubled rank, which adds
 * about m to rms(d). A complex element is two sums.
 */
#include "framework/rules/rule.h"
#include "framework/tensor/dtype.h"

#include <math.h>

enum { TERMS, ACCUMULATOR, MAGNITUDE };

static bool check(const struct rule *rule, parity_error *error)
{
    if (rule->arguments[TERMS].given && rule->arguments[TERMS].number < 1)
        return fail(error, PARITY_BAD_POLICY, "terms must be 1 or more");
    if (rule->arguments[MAGNITUDE].given && rule->arguments[MAGNITUDE].number == 0)
        return fail(error, PARITY_BAD_POLICY,
                    "magnitude is the root mean square of the terms, above 0");
    return true;
}

/* The candidate tells only how many terms it added. */
static void resolve(struct rule *rule, const struct tensor *baseline,
                    const struct tensor *candidate)
{
    struct argument *arguments = rule->arguments;
    const struct summation *sum = &baseline->summation;
    uint64_t terms =
        sum->terms > candidate->summation.terms ? sum->terms : candidate->summation.terms;
    if (!arguments[TERMS].given && terms)
        arguments[TERMS] = argument_of((double)terms);
    parity_dtype accumulator = rule_narrower_dtype(baseline->dtype, PARITY_NO_DTYPE);
    if (!arguments[ACCUMULATOR].given && accumulator != PARITY_NO_DTYPE)
        arguments[ACCUMULATOR] = (struct argument){.given = true, .dtype = accumulator};
    if (!arguments[MAGNITUDE].given && sum->magnitude > 0 &&
        (double)sum->terms == arguments[TERMS].number)
        arguments[MAGNITUDE] = argument_of(sum->magnitude);
}

struct limits {
    double rms;                /* of the baseline */
    double largest;            /* of its totals */
    double magnitude;          /* m */
    double samples;            /* N: how many independent elements carry the norm */
    double norm;               /* on rms(d) */
    double relative, absolute; /* on an element */
    double doubt;              /* the part of both that is there in case the terms cancel */
};

/* From 0 for terms of random signs to 1 for terms that all pull one way. Only then can rounding
 * errors add up instead of cancelling. */
static double coherence(const struct moments *b, const struct limits *limits, double n)
{
    if (b->absolute == 0 || n == 1)
        return 1;
    double one_sign = pow(b->sum / b->absolute, 2);
    double shared = (pow(limits->rms / limits->magnitude, 2) / n - 1) / (n - 1);
    return fmin(1, fmax(one_sign, sqrt(fmax(shared, 0))));
}

/* A few totals say little about their terms: one time in 100, k of them are 100^(1/k) times smaller
 * than usual. The allowance for that stays far below one term, so that it hides no lost one. */
static void allow_for_cancelling(struct limits *limits, double count)
{
    enum { FEW = 4 };
    if (count > FEW)
        return;
    double wider = fmin(limits->norm * pow(100, 1 / count), limits->magnitude / 8);
    limits->doubt = fmax(wider - limits->norm, 0);
    limits->norm += limits->doubt;
    limits->absolute += limits->doubt;
}

static struct limits derive_limits(const struct trial *trial, const struct moments *b,
                                   double values, double unit, double largest_element)
{
    const struct argument *arguments = trial->rule->arguments;
    double n = arguments[TERMS].number, u = dtype_epsilon(arguments[ACCUMULATOR].dtype) / 2;
    double count = fmax(values, 1), mean = b->sum / count, square = b->square / count;
    double variance = fmax(square - mean * mean, 0);
    struct limits limits = {.rms = unit * sqrt(square), .largest = unit * b->largest, .samples = 1};
    limits.magnitude = arguments[MAGNITUDE].given ? arguments[MAGNITUDE].number
                                                  : unit * sqrt(mean * mean / n / n + variance / n);
    if (square > 0)
        limits.samples = fmin(b->square * b->square / b->fourth, 1 + count * variance / square);

    double storing =
        (dtype_epsilon(trial->baseline->dtype) + dtype_epsilon(trial->candidate->dtype)) / 2;
    double drift = coherence(b, &limits, n) * n * u + storing;
    double partial = fmax(limits.rms, sqrt(n) * limits.magnitude);
    double half_reach = fmax(largest_element / 4, partial);
    double underflow =
        n * dtype_least_step(arguments[ACCUMULATOR].dtype) / 2 + dtype_least_step(trial->dtype);
    limits.norm =
        drift * limits.rms + (1 + 5 / sqrt(limits.samples)) * u * sqrt(n / 3) * partial + underflow;
    limits.relative = drift + 2.5 * u * sqrt(n);
    limits.absolute = 5 * u * sqrt(n) * half_reach + underflow;
    if (!arguments[MAGNITUDE].given)
        allow_for_cancelling(&limits, count);
    return limits;
}

/* A lost or doubled term moves every element by about m, which the norm must notice. */
static void state_power(const struct trial *trial, const struct limits *limits,
                        struct tensor_result *result)
{
    double term = limits->magnitude / (1 + 3 / sqrt(limits->samples));
    result->detectable_scale = limits->norm / limits->rms;
    result->weak = rule_zeros_may_pass(trial->metrics) && limits->rms <= limits->norm &&
                   limits->largest <= limits->relative * limits->largest + limits->absolute;
    if (!result->weak && limits->magnitude > 0 && term <= limits->norm) {
        result->weak = true;
        result->weakness = "would also pass with a term lost or doubled";
    }
}

/* The value that is furthest beyond its limit. */
struct worst {
    struct extreme at;
    bool needs_doubt; /* this value or another */
};

static bool find_worst(const struct trial *trial, const struct limits *limits, struct worst *worst,
                       parity_error *error)
{
    struct allowance allowed = {.atol = limits->absolute, .rtol = limits->relative};
    struct allowance certain = {.atol = limits->absolute - limits->doubt, .rtol = limits->relative};
    struct extreme beyond_certain = {0};
    bool ok = trial->statistics->excess(&trial->operands, allowed, &worst->at, error) &&
              (limits->doubt == 0 ||
               trial->statistics->excess(&trial->operands, certain, &beyond_certain, error));
    worst->needs_doubt = beyond_certain.value > 1;
    return ok;
}

static void decide(const struct trial *trial, const struct limits *limits, double count,
                   const struct worst *worst, struct tensor_result *result)
{
    const struct argument *arguments = trial->rule->arguments;
    double difference = trial->metrics->difference_norm / sqrt(fmax(count, 1));
    if (!result->weak && limits->doubt > 0 &&
        (difference > limits->norm - limits->doubt || worst->needs_doubt)) {
        result->weak = true;
        result->weakness = "would fail unless terms cancel (state their magnitude)";
    }
    bool by_element = worst->at.value > difference / limits->norm && difference <= limits->norm;
    if (by_element ? rule_decide(result, CRITERION_ABS_DIFF,
                                 fabs(worst->at.candidate - worst->at.baseline),
                                 limits->relative * fabs(worst->at.baseline) + limits->absolute)
                   : rule_decide(result, CRITERION_RMS_DIFF, difference, limits->norm))
        return;
    result->message = arena_format(
        trial->arena, "%s%s is %.3g times what rounding does to a sum of %.0f terms in %s%s",
        by_element ? "the difference at " : "the difference",
        by_element ? tensor_index_text(trial->baseline, worst->at.index).text : "",
        result->measured / result->limit, arguments[TERMS].number,
        parity_dtype_name(arguments[ACCUMULATOR].dtype),
        arguments[MAGNITUDE].given ? "" : ", if they are independent (else state their magnitude)");
}

static void expect(const struct trial *trial, struct expected *expected)
{
    (void)trial;
    expected->statistics |= EXPECTS_MOMENTS | EXPECTS_EXCESS;
}

/* A plain baseline gives the limits beforehand, so that the metrics hold the worst element too. */
static bool prepare(struct trial *trial, parity_error *error)
{
    struct operands baseline = trial_baseline(trial);
    struct moments moments;
    if (!trial->rule->arguments[TERMS].given || masks_are_set(&baseline.masks) ||
        trial->baseline->annotations || trial->candidate->annotations ||
        values_per_element(trial->baseline) > 1)
        return true;
    if (!trial->statistics->moments(&baseline, 1, &moments, error))
        return false;
    if (!isfinite(moments.sum) || moments.largest > 0x1p200 || moments.largest < 0x1p-200)
        return true;
    double values = (double)shape_elements(&trial->baseline->shape);
    struct limits limits = derive_limits(trial, &moments, values, 1, moments.largest);
    if (limits.doubt > 0 || !isfinite(limits.norm) || !isfinite(limits.absolute))
        return true;
    trial->allowance = (struct allowance){.atol = limits.absolute, .rtol = limits.relative};
    trial->prepared = arena_copy(trial->arena, &limits, 1, sizeof limits);
    return trial->prepared || fail_no_memory(error);
}

/* Any other is read twice more, now that the metrics tell its range and what to leave out. */
static bool measure_sums(const struct trial *trial, double values, struct limits *limits,
                         struct worst *worst, parity_error *error)
{
    struct operands baseline = trial_baseline(trial);
    double largest = trial->metrics->baseline_max, unit = unit_for(largest);
    struct moments moments;
    if (!trial->statistics->moments(&baseline, unit, &moments, error))
        return false;
    *limits = derive_limits(trial, &moments, values, 1 / unit, largest);
    if (!isfinite(limits->norm) || !isfinite(limits->absolute))
        return fail(error, PARITY_BAD_POLICY, "the reduction limit overflows; use another rule");
    return !trial->metrics->differing || find_worst(trial, limits, worst, error);
}

static bool judge_sums(const struct trial *trial, struct tensor_result *result, parity_error *error)
{
    double values = rule_judged_pairs(trial->metrics) * (double)values_per_element(trial->baseline);
    struct limits limits;
    struct worst worst = {.at = trial->metrics->max_excess};
    if (trial->prepared)
        limits = *(const struct limits *)trial->prepared;
    else if (!measure_sums(trial, values, &limits, &worst, error))
        return false;
    state_power(trial, &limits, result);
    decide(trial, &limits, values, &worst, result);
    return true;
}

static bool judge(const struct trial *trial, struct tensor_result *result, parity_error *error)
{
    if (!trial->rule->arguments[TERMS].given)
        return fail(error, PARITY_BAD_POLICY,
                    "reduction does not know how many terms were added: record the buffer that a "
                    "sum wrote, or state them, as in reduction: {terms: 32}");
    if (values_per_element(trial->baseline) != values_per_element(trial->candidate))
        return fail(error, PARITY_BAD_POLICY, "reduction cannot compare real with complex sums");
    return judge_sums(trial, result, error);
}

const struct rule_kind rule_reduction = {
    .name = "reduction",
    .example = "{terms: 32, accumulator: bf16}",
    .parameters = {[TERMS] = {"terms", PARAMETER_COUNT, LOOSENS_UP},
                   [ACCUMULATOR] = {"accumulator", PARAMETER_DTYPE, LOOSENS_UP},
                   [MAGNITUDE] = {"magnitude", PARAMETER_NUMBER, LOOSENS_UP}},
    .limits_rounding = true,
    .weighs_by_size = true,
    .check = check,
    .resolve = resolve,
    .expect = expect,
    .prepare = prepare,
    .judge = judge,
};
