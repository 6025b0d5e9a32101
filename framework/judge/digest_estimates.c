/* The rule judges the estimates, and then once more the bounds that speak most against its verdict.
 */
#include "framework/judge/digest_trial.h"
#include "framework/measure/digest/hidden.h"

/* `norm`, above 0, takes the place of the baseline's. */
static bool judge_again(struct digest_trial *digests, enum lean lean, double norm,
                        enum verdict *verdict, parity_error *error)
{
    struct arena arena = {0};
    struct metrics metrics;
    struct trial trial = digests->trial;
    struct tensor_result result = {.name = digests->result->name};
    trial.metrics = &metrics;
    trial.arena = &arena;
    digests->estimator.lean = lean;
    digests->estimator.baseline_norm = norm;
    bool ok = trial.statistics->pair(&trial.operands, trial.allowance, &metrics, NULL, error) &&
              trial.rule->kind->judge(&trial, &result, error);
    *verdict = result.status;
    arena_free(&arena);
    return ok;
}

static bool ask_for_mask(struct digest_trial *digests)
{
    const struct digest *baseline = digests->baseline;
    return leave_undecided(digests,
                           "values as large as %.9g could hide the others in its digest; if they "
                           "mark places without data, digest with --mask, or else compare in full",
                           -baseline->least > baseline->greatest ? baseline->least
                                                                 : baseline->greatest);
}

/* A change has no large values that are equal in all runs. */
static bool find_hidden(const struct digest_trial *digests, struct hidden_values *hidden,
                        parity_error *error)
{
    const struct digested_pair pair = {digests->baseline, digests->candidate,
                                       digests->distance.norm.estimate, digests->trial.dtype,
                                       values_per_element(digests->trial.baseline) == 2};
    *hidden = (struct hidden_values){0};
    return digests->estimator.initial || digest_find_hidden(&pair, hidden, error);
}

static bool explain_doubt(struct digest_trial *digests, parity_error *error)
{
    const struct digest_distance *distance = &digests->distance;
    const struct metrics *metrics = digests->trial.metrics;
    const struct tensor_result *result = digests->result;
    bool is_resolved = distance->rounding <= metrics->estimate.accuracy * distance->norm.estimate;
    if (is_resolved && result->criterion == CRITERION_NOISE_RATIO &&
        result->measured > (1 + 2 * metrics->estimate.accuracy) * result->limit)
        return leave_undecided(
            digests,
            "the difference is about %.2g times the baseline's noise, which is honest only if a "
            "few rows "
            "jump, as they can under Adam; digests show no rows, so compare it in full",
            result->measured);
    if (is_resolved)
        return leave_undecided(digests,
                               "too near the limit to call, since digests give the figure to "
                               "within %.0f%%; digest with more --buckets, or compare in full",
                               100 * metrics->estimate.accuracy);
    struct hidden_values hidden;
    if (!find_hidden(digests, &hidden, error))
        return false;
    if (hidden.needs_mask || isinf(distance->norm.most))
        return ask_for_mask(digests);
    return leave_undecided(digests,
                           "the limit is too fine for digests, whose own rounding reaches %.2g of "
                           "the norm; judge by `bitwise`, or compare in full",
                           distance->rounding / fmax(metrics->baseline_norm, distance->rounding));
}

/* A pass stands if the other values would get it too, or if rounding in the large ones explains the
 * difference. */
static bool doubt_large_values(struct digest_trial *digests, parity_error *error)
{
    struct hidden_values hidden;
    enum verdict of_others = VERDICT_PASS;
    if (!find_hidden(digests, &hidden, error) ||
        (hidden.norm > 0 && !judge_again(digests, LEAN_FAR, hidden.norm, &of_others, error)))
        return false;
    if (of_others == VERDICT_PASS)
        return true;
    if (hidden.needs_mask)
        return ask_for_mask(digests);
    figures_add(&digests->result->details, digests->trial.arena,
                (struct figure){DIGESTS_CARRIED_KEY, FIGURE_FLAG, 1, NULL});
    if (hidden.are_huge && !digests->result->weak) {
        digests->result->weak = true;
        digests->result->weakness = "may pass by its large elements alone";
    }
    return true;
}

static void mark_failure(const struct digest_trial *digests)
{
    const struct trial *trial = &digests->trial;
    struct tensor_result *result = digests->result;
    if (trial->metrics->baseline_max == 0)
        result->message = digests->estimator.initial
                              ? "the baseline has not changed, and the candidate has"
                              : "the baseline is all zero, and the candidate is not";
    else if (result->message)
        result->message = arena_format(trial->arena, "%s (estimated to within %.0f%%)",
                                       result->message, 100 * trial->metrics->estimate.accuracy);
}

bool judge_by_estimates(struct digest_trial *digests, parity_error *error)
{
    const struct trial *trial = &digests->trial;
    struct tensor_result *result = digests->result;
    if (!trial->rule->kind->judge(trial, result, error))
        return false;
    if (!trial->metrics->differing)
        return true;
    bool passes = result->status == VERDICT_PASS;
    enum verdict at_bound;
    if (!judge_again(digests, passes ? LEAN_FAR : LEAN_NEAR, 0, &at_bound, error))
        return false;
    if (at_bound != result->status)
        return explain_doubt(digests, error);
    if (!passes)
        mark_failure(digests);
    return !passes || doubt_large_values(digests, error);
}
