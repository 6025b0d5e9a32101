#include "framework/judge/digest_trial.h"

#include "framework/base/text.h"
#include "framework/judge/absent.h"
#include "framework/tensor/dtype.h"

static const struct tensor *initial_for(const struct evidence *evidence,
                                        const struct tensor *baseline, const struct rule_kind *kind)
{
    return kind->ignores_initial ? NULL : evidence_initial(evidence, baseline);
}

/* The pair, then the initial tensor and the evidence, of which any may be NULL. Returns how many.
 */
static size_t list_tensors(const struct comparison *comparison, const char *name,
                           const struct rule_kind *kind, const struct tensor **tensors)
{
    const struct evidence *evidence = comparison->evidence;
    size_t count = 0;
    tensors[count++] = run_find(comparison->baseline, name);
    tensors[count++] = run_find(comparison->candidate, name);
    tensors[count++] = tensors[0] ? initial_for(evidence, tensors[0], kind) : NULL;
    for (size_t k = 0; evidence && kind->takes_evidence && k < evidence->count; k++)
        tensors[count++] = run_find(evidence->runs[k], name);
    return count;
}

bool digests_stand_in(const struct comparison *comparison, const char *name,
                      const struct rule_kind *kind)
{
    const struct tensor *tensors[EVIDENCE_MOST_RUNS + 3];
    for (size_t i = list_tensors(comparison, name, kind, tensors); i-- > 0;)
        if (tensors[i] && tensors[i]->digest)
            return true;
    return false;
}

bool leave_undecided(struct digest_trial *digests, const char *format, ...)
{
    struct text text = {0};
    TEXT_FORMAT_ARGUMENTS(&text, format);
    digests->result->status = VERDICT_ERROR;
    digests->result->headroom = 0;
    digests->result->message = text_move_to_arena(&text, digests->trial.arena);
    return true;
}

static bool measure_digests(const struct pair *pair, struct digest_trial *digests,
                            parity_error *error)
{
    struct trial *trial = &digests->trial;
    struct estimator *estimator = &digests->estimator;
    const struct operand *items = trial->operands.items;
    const struct tensor *tensors[EVIDENCE_MOST_RUNS + 3];
    size_t count = list_tensors(pair->comparison, pair->baseline->name, trial->rule->kind, tensors);
    for (size_t i = 0; i < count; i++)
        if (tensors[i] && !estimator_admit(estimator, tensors[i], error))
            return false;
    if (values_per_element(pair->baseline) != values_per_element(pair->candidate))
        return fail(error, PARITY_BAD_POLICY,
                    "digests cannot compare real with complex values; give both runs in full");
    struct metrics *metrics = arena_alloc(pair->arena, 1, sizeof *metrics);
    trial->metrics = metrics;
    return (metrics || fail_no_memory(error)) &&
           (digests->baseline = estimator_digest(estimator, items[0], error)) &&
           (digests->candidate = estimator_digest(estimator, items[1], error)) &&
           estimator_distance(estimator, items[0], items[1], &digests->distance, error) &&
           trial->statistics->pair(&trial->operands, trial->allowance, metrics, NULL, error);
}

/* A scale error fails only once its estimate is clear of the limit, and storing a scaled value may
 * round half a step of it away. */
static void widen_detectable_scale(const struct digest_trial *digests)
{
    double accuracy = digest_accuracy(digests->baseline->buckets);
    double *scale = &digests->result->detectable_scale;
    *scale *= (1 + accuracy) * (1 + accuracy);
    *scale += (1 + *scale) * dtype_epsilon(digests->trial.dtype) / 2;
    if (digests->trial.metrics->baseline_max == 0 || isnan(*scale))
        *scale = INFINITY;
}

static bool judge_measured(struct digest_trial *digests, parity_error *error)
{
    const struct metrics *metrics = digests->trial.metrics;
    struct tensor_result *result = digests->result;
    result->metrics = metrics;
    if (!digests_have_masks(digests) || !absent_masks_agree(&digests->trial, result) ||
        !absent_non_finite_agree(&digests->trial, result))
        return true;
    result->criterion = CRITERION_NONE;
    bool takes_estimates =
        digests->trial.rule->kind->takes_estimates && !must_be_equal(&digests->trial);
    if (!(takes_estimates ? judge_by_estimates : judge_by_bounds)(digests, error))
        return false;
    widen_detectable_scale(digests);
    absent_weaken_pass(metrics, result);
    return true;
}

bool pair_judge_digests(const struct pair *pair, const struct rule *rule, size_t replica,
                        struct tensor_result *result, parity_error *error)
{
    const struct evidence *evidence = pair->comparison->evidence;
    const struct operand items[] = {{pair->baseline, 0}, {pair->candidate, replica}};
    struct digest_trial digests = {
        .trial = {.rule = rule,
                  .baseline = pair->baseline,
                  .candidate = pair->candidate,
                  .dtype = pair_dtype(pair, rule),
                  .operands = {items, 2, .estimator = &digests.estimator},
                  .statistics = &digest_statistics,
                  .evidence = evidence,
                  .arena = pair->arena},
        .estimator = {.request = {rule->masks, pair->progress},
                      .initial = initial_for(evidence, pair->baseline, rule->kind)},
        .result = result};
    bool ok = measure_digests(pair, &digests, error) && judge_measured(&digests, error);
    estimator_free(&digests.estimator);
    return ok;
}
