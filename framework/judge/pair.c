/* What holds under every rule before values are compared: names, shapes, dtypes and replicas. */
#include "framework/judge/pair.h"

#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/judge/digests.h"
#include "framework/judge/resolution.h"
#include "framework/judge/time_steps.h"
#include "framework/measure/measure.h"
#include "framework/tensor/dtype.h"

static struct dimension_names dimension_names(const struct tensor *tensor, struct arena *arena)
{
    const char *const *given = tensor_annotations(tensor)->dimensions;
    size_t count = (size_t)tensor->shape.ndim;
    bool has_any = false;
    for (size_t d = 0; d < count; d++)
        has_any |= given[d] != NULL;
    const char **names = has_any ? arena_alloc(arena, count, sizeof *names) : NULL;
    for (size_t d = 0; names && d < count; d++)
        names[d] = given[d] ? arena_string(arena, given[d]) : "";
    return (struct dimension_names){names, names ? count : 0};
}

struct tensor_result pair_describe(const struct pair *pair)
{
    const struct tensor *baseline = pair->baseline, *candidate = pair->candidate;
    const struct tensor *either = baseline ? baseline : candidate;
    struct tensor_result result = {
        .name = arena_string(pair->arena, either->name),
        .dtype = baseline ? baseline->dtype : PARITY_NO_DTYPE,
        .candidate_dtype = candidate ? candidate->dtype : PARITY_NO_DTYPE,
        .shape = either->shape,
        .dimensions = dimension_names(either, pair->arena),
        .one_based = either->one_based,
    };
    if (candidate && !shape_equal(&either->shape, &candidate->shape))
        result.candidate_shape =
            arena_copy(pair->arena, &candidate->shape, 1, sizeof(struct shape));
    return result;
}

static bool reject(struct tensor_result *result, enum diagnosis_kind kind, const char *message,
                   const char *hint)
{
    result->status = VERDICT_FAIL;
    result->message = message;
    result->diagnosis = (struct diagnosis){.kind = kind, .text = message, .hint = hint};
    return false;
}

/* Fails the result if a side is missing or unreadable, or if shapes or dtypes differ. */
static bool pair_is_comparable(const struct pair *pair, const struct rule *rule,
                               struct tensor_result *result)
{
    const struct tensor *baseline = pair->baseline, *candidate = pair->candidate;
    struct arena *arena = pair->arena;
    if (!baseline || !candidate)
        return reject(result, DIAGNOSIS_MISSING,
                      baseline ? "the candidate lacks this tensor"
                               : "the baseline lacks this tensor",
                      "Both sides must hold the same names; `ignore` leaves one out.");
    if (baseline->defect || candidate->defect)
        return reject(result, DIAGNOSIS_SHAPE,
                      arena_format(arena, "in the %s, %s",
                                   baseline->defect ? "baseline" : "candidate",
                                   baseline->defect ? baseline->defect : candidate->defect),
                      NULL);
    if (baseline->setting || candidate->setting)
        return reject(result, DIAGNOSIS_UNEXPLAINED,
                      arena_format(arena, "the baseline has %s, the candidate %s",
                                   tensor_spelling(baseline), tensor_spelling(candidate)),
                      NULL);
    if (!shape_equal(&baseline->shape, &candidate->shape))
        return reject(result, DIAGNOSIS_SHAPE,
                      arena_format(arena, "the baseline has shape %s, the candidate %s",
                                   shape_text(&baseline->shape).text,
                                   shape_text(&candidate->shape).text),
                      NULL);
    if (!strings_equal(baseline->foreign_dtype, candidate->foreign_dtype))
        return reject(
            result, DIAGNOSIS_SHAPE,
            arena_format(arena, "the baseline has dtype %s, the candidate %s",
                         tensor_dtype_name(baseline), tensor_dtype_name(candidate)),
            "One is read as bytes, so --cast cannot compare them; save both in one dtype.");
    if (baseline->dtype != candidate->dtype && !rule->cast)
        return reject(result, DIAGNOSIS_SHAPE,
                      arena_format(arena, "the baseline has dtype %s, the candidate %s",
                                   parity_dtype_name(baseline->dtype),
                                   parity_dtype_name(candidate->dtype)),
                      "To compare values across dtypes, say `cast: true` in the rule, or --cast.");
    return true;
}

/* Evidence stands for the baseline's rounding. A candidate may round more coarsely only where a
 * run of the evidence does, or a stated dtype. */
parity_dtype pair_dtype(const struct pair *pair, const struct rule *rule)
{
    const struct evidence *evidence = pair->comparison->evidence;
    parity_dtype stored = rule_narrower_dtype(pair->baseline->dtype, pair->candidate->dtype);
    if (!rule->kind->takes_evidence || !evidence || evidence->count == 0 || pair_has_number(pair) ||
        tensor_annotations(pair->baseline)->resolution.digits)
        return stored;
    parity_dtype known = rule_narrower_dtype(pair->baseline->dtype, evidence->compute);
    for (size_t i = 0; i < RULE_MOST_PARAMETERS; i++)
        known = rule_narrower_dtype(known, rule->arguments[i].dtype);
    for (size_t k = 0; k < evidence->count; k++) {
        const struct tensor *tensor = run_find(evidence->runs[k], pair->baseline->name);
        known = rule_narrower_dtype(known, tensor ? tensor->dtype : PARITY_NO_DTYPE);
    }
    return known && dtype_epsilon(known) < dtype_epsilon(stored) ? known : stored;
}

/* Sets `replica` to the first that differs from replica 0 in any bit, or to 0. */
static bool find_odd_replica(const struct pair *pair, const struct tensor *tensor, size_t *replica,
                             struct metrics *metrics, parity_error *error)
{
    for (*replica = 1; *replica < tensor->replicas; ++*replica) {
        struct measure_request request = {.baseline = tensor,
                                          .candidate = tensor,
                                          .candidate_replica = *replica,
                                          .progress = pair->progress};
        if (!measure(&request, metrics, error))
            return false;
        if (metrics->differing)
            return true;
    }
    *replica = 0;
    return true;
}

/* Takes the place of whatever the values of replica 0 earned. */
static bool require_equal_replicas(const struct pair *pair, const struct tensor *tensor,
                                   const char *side, struct tensor_result *result,
                                   parity_error *error)
{
    size_t replica;
    struct metrics between;
    if (!find_odd_replica(pair, tensor, &replica, &between, error))
        return false;
    if (replica == 0)
        return true;
    rule_decide(result, CRITERION_REPLICAS_DIFFERING, (double)between.differing, 0);
    if (between.estimate.is_made)
        result->message = arena_format(
            pair->arena, "the %s's replicas differ: %zu from 0, by about %.2g of the norm", side,
            replica, between.rel_norm);
    else
        result->message = arena_format(
            pair->arena, "the %s's replicas differ: %zu from 0 in %s of %s elements, by up to %.3g",
            side, replica, number_grouped(between.differing).text,
            number_grouped(between.elements).text, between.max_abs.value);
    return true;
}

static bool judge_replica(const struct pair *pair, const struct rule *rule, size_t replica,
                          struct tensor_result *result, parity_error *error)
{
    return digests_stand_in(pair->comparison, pair->baseline->name, rule->kind)
               ? pair_judge_digests(pair, rule, replica, result, error)
               : pair_judge_values(pair, rule, replica, result, error);
}

/* Keeps the first replica that fails, or else a weak pass, or else the one that came nearest. */
static bool judge_each_replica(const struct pair *pair, const struct rule *rule,
                               struct tensor_result *result, parity_error *error)
{
    const struct tensor_result blank = *result;
    for (size_t replica = 0; replica < pair->candidate->replicas; replica++) {
        struct tensor_result next = blank;
        if (!judge_replica(pair, rule, replica, &next, error))
            return false;
        if (next.status != VERDICT_PASS) {
            next.message = arena_format(pair->arena, "replica %zu: %s", replica,
                                        next.message ? next.message : "");
            *result = next;
            return true;
        }
        if (replica == 0 ||
            (next.weak == result->weak ? next.headroom < result->headroom : next.weak))
            *result = next;
    }
    return true;
}

/* The candidate is judged against the first alone, so the others must pass against that too. */
static bool judge_baseline_replicas(const struct pair *pair, const struct rule *rule,
                                    struct tensor_result *result, parity_error *error)
{
    struct pair own = *pair;
    own.candidate = pair->baseline;
    for (size_t replica = 1; result->status == VERDICT_PASS && replica < own.candidate->replicas;
         replica++) {
        struct tensor_result next = {.name = result->name};
        if (!judge_replica(&own, rule, replica, &next, error))
            return false;
        if (next.status == VERDICT_PASS)
            continue;
        rule_decide(result, CRITERION_REPLICAS_DIFFERING, (double)next.metrics->differing, 0);
        result->status = next.status;
        result->message =
            arena_format(pair->arena, "the baseline's replicas differ: %zu from 0: %s", replica,
                         next.message ? next.message : "");
    }
    return true;
}

static bool judge_replicas(const struct pair *pair, const struct rule *rule,
                           struct tensor_result *result, parity_error *error)
{
    if (rule->each_replica)
        return (pair->candidate->replicas > 1 ? judge_each_replica(pair, rule, result, error)
                                              : judge_replica(pair, rule, 0, result, error)) &&
               judge_baseline_replicas(pair, rule, result, error);
    return judge_replica(pair, rule, 0, result, error) &&
           require_equal_replicas(pair, pair->baseline, "baseline", result, error) &&
           require_equal_replicas(pair, pair->candidate, "candidate", result, error);
}

bool pair_judge(const struct pair *pair, const struct rule *rule, struct tensor_result *result,
                parity_error *error)
{
    if (!rule->kind->judge) {
        result->status = VERDICT_SKIP;
        return true;
    }
    if (!pair_is_comparable(pair, rule, result))
        return true;
    if (shape_elements(&pair->baseline->shape) == 0) {
        result->status = VERDICT_PASS;
        return true;
    }
    if (!judge_replicas(pair, rule, result, error))
        return false;
    resolution_limit_pass(pair, result);
    time_steps_find_first(pair, rule, result);
    return true;
}
