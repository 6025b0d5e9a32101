/* Walks two runs, and gives each name its rule and its verdict. */
#include "framework/judge/judge.h"

#include "framework/base/float_env.h"
#include "framework/base/listing.h"
#include "framework/diagnose/diagnose.h"
#include "framework/judge/origins.h"
#include "framework/judge/pair.h"
#include "framework/judge/preparation.h"
#include "framework/judge/share.h"
#include "framework/judge/step_noise.h"
#include "framework/judge/summary.h"
#include "framework/policy/selection.h"
#include "framework/rules/evidence.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>

struct session {
    const struct comparison *comparison;
    struct test_result *test;
    struct selection selection;
    struct step_span span;
    struct step_noise step_noise;

    struct listing uncalibrated; /* numbers for which there is no evidence */
    struct listing exact;        /* integers for which a rule gives a tolerance in vain */
    struct listing narrower;     /* failures whose dtype the rule did not allow for */

    const char *current;
    uint64_t done, total; /* elements */

    /* Neighbours mostly have the same rule, and then share its record. */
    struct choice last_choice;
    struct rule last_rule;
    const struct applied_rule *last_applied;
};

static void report_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
    (void)what;
    (void)total;
    const struct session *session = context;
    const struct progress *progress = &session->comparison->progress;
    if (progress->report)
        progress->report(progress->context, session->current, session->done + done, session->total);
}

static bool is_cancelled(void *context)
{
    const struct progress *progress = &((const struct session *)context)->comparison->progress;
    return progress->cancelled && progress->cancelled(progress->context);
}

static struct rule resolve(const struct entry *entry, const struct pair *pair)
{
    const struct tensor *baseline = pair->baseline ? pair->baseline : pair->candidate;
    const struct tensor *candidate = pair->candidate ? pair->candidate : baseline;
    return rule_resolve(&entry->rule, baseline, candidate);
}

/* Between two files nobody asked for the default, so a flag takes nothing away from anyone. */
static bool sets_aside(const struct session *session, struct choice choice)
{
    return choice.entry != choice.asked &&
           !(choice.asked->stage == STAGE_DEFAULT && choice.entry->stage == STAGE_FLAG &&
             session->test->compares_files);
}

static const struct applied_rule *record_rule(struct session *session, struct choice choice,
                                              const struct rule *rule)
{
    if (choice.entry == session->last_choice.entry && choice.asked == session->last_choice.asked &&
        rule_equal(rule, &session->last_rule))
        return session->last_applied;
    struct arena *arena = &session->test->arena;
    struct applied_rule *applied = entry_applied(choice.entry, rule, arena);
    if (applied && sets_aside(session, choice))
        applied->replaces =
            arena_format(arena, "%s (%s)", choice.asked->rule.kind->name, choice.asked->source);
    session->last_choice = choice;
    session->last_rule = *rule;
    return session->last_applied = applied;
}

static bool would_fail(struct pair pair, const struct entry *asked)
{
    struct comparison briefly = *pair.comparison;
    briefly.verdicts_only = true;
    pair.comparison = &briefly;
    struct rule rule = resolve(asked, &pair);
    (void)masks_merge(&rule.masks, &briefly.policy->masks, NULL);
    struct tensor_result result = {0};
    return !pair_judge(&pair, &rule, &result, NULL) || result.status == VERDICT_FAIL;
}

static bool was_loosened(const struct session *session, struct choice choice,
                         const struct pair *pair, const struct tensor_result *result)
{
    if (result->status == VERDICT_FAIL || session->comparison->verdicts_only)
        return false;
    bool cast_by_flag = result->status == VERDICT_PASS && !choice.entry->rule.cast &&
                        result->dtype != result->candidate_dtype &&
                        !session->test->compares_files && !pair_has_number(pair);
    return cast_by_flag || (sets_aside(session, choice) && would_fail(*pair, choice.asked));
}

static void apply_strictness(bool strict, struct tensor_result *result, struct arena *arena)
{
    result->weak &= result->status == VERDICT_PASS;
    if (!result->weak || !strict)
        return;
    result->status = VERDICT_FAIL;
    result->loosened = false;
    result->message =
        arena_format(arena, "a weak pass, which --strict fails: it %s", tensor_weakness(result));
}

/* Evidence is often saved without the numbers of a checkpoint. They then get the default rule. */
static struct rule rule_for(struct session *session, const struct entry *entry,
                            const struct pair *pair)
{
    struct rule rule = resolve(entry, pair);
    const struct tensor *found[EVIDENCE_MOST_RUNS];
    if (pair->baseline && pair->baseline->kind == TENSOR_NUMBER && rule.kind == &rule_calibrated &&
        !evidence_find(pair->comparison->evidence, pair->baseline, pair->baseline->dtype, found,
                       NULL)) {
        listing_add(&session->uncalibrated, "%s", pair->baseline->name);
        struct entry plain = {.rule = {.kind = &rule_fixed, .equal_nan = rule.equal_nan}};
        rule = resolve(&plain, pair);
    }
    rule.cast |= pair->comparison->policy->cast ||
                 (pair_has_number(pair) && pair->baseline && pair->candidate &&
                  pair->baseline->dtype != pair->candidate->dtype);
    return rule;
}

/* A pattern that happens to cover an integer matters only once that fails. */
static bool tolerates_in_vain(const struct entry *entry, const struct tensor_result *result)
{
    const struct rule_kind *kind = entry->rule.kind;
    if (!result->metrics || entry->rule.integers || kind->compares_nan_bits ||
        entry_matches_all_tensors(entry) ||
        (dtype_epsilon(result->dtype) > 0 && dtype_epsilon(result->candidate_dtype) > 0))
        return false;
    bool is_named = result->status == VERDICT_FAIL || entry_names_tensor(entry, result->name);
    bool tolerates = !kind->tolerance;
    for (size_t i = 0; i < RULE_MOST_PARAMETERS; i++)
        tolerates |= entry->rule.arguments[i].given && entry->rule.arguments[i].number > 0;
    return is_named && tolerates;
}

static bool fails_in_narrower_dtype(const struct pair *pair, const struct rule *rule,
                                    const struct tensor_result *result)
{
    return result->status == VERDICT_FAIL && result->metrics &&
           pair_dtype(pair, rule) != rule_narrower_dtype(result->dtype, result->candidate_dtype);
}

/* A setting such as Adam's eps lies below any tolerance, and equal ones leave nothing to doubt. */
static void mark_number(struct tensor_result *result, struct arena *arena)
{
    if (result->metrics && result->metrics->differing == 0)
        result->weak = false;
    figures_add(&result->details, arena, (struct figure){SUMMARY_NUMBER_KEY, FIGURE_FLAG, 1, NULL});
}

/* Where a change is judged, zeros are the initial run. */
static void name_weakness(const struct pair *pair, const struct rule *rule,
                          struct tensor_result *result)
{
    if (result->weak && !result->weakness && !rule->kind->ignores_initial &&
        evidence_initial(pair->comparison->evidence, pair->baseline))
        result->weakness = "would also pass if nothing had changed since the initial run";
}

static bool judge_name(struct session *session, const char *name, parity_error *error)
{
    const struct comparison *comparison = session->comparison;
    struct pair pair = {.comparison = comparison,
                        .baseline = run_find(comparison->baseline, name),
                        .candidate = run_find(comparison->candidate, name),
                        .arena = &session->test->arena,
                        .progress = {report_progress, session, is_cancelled}};
    struct tensor_result *result = ARRAY_PUSH(&session->test->tensors);
    if (!result)
        return fail_no_memory(error);
    session->current = name;
    struct choice choice = selection_choose(&session->selection, name);
    struct rule rule = rule_for(session, choice.entry, &pair);
    if (rule.kind->takes_evidence)
        rule.among_steps = step_noise_at(&session->step_noise, session->test->tensors.count - 1);
    if (!masks_merge(&rule.masks, &comparison->policy->masks, error))
        return false;
    *result = pair_describe(&pair);
    result->rule = record_rule(session, choice, &rule);
    if (!pair_judge(&pair, &rule, result, error)) {
        result->status = VERDICT_ERROR;
        result->message = arena_string(pair.arena, error->message);
        return fail_within(error, "%s: ", name);
    }
    if (pair_has_number(&pair))
        mark_number(result, pair.arena);
    if (tolerates_in_vain(choice.entry, result))
        listing_add(&session->exact, "%s (%s)", name, choice.entry->source);
    if (fails_in_narrower_dtype(&pair, &rule, result))
        listing_add(&session->narrower, "%s (%s against %s)", name,
                    parity_dtype_name(result->candidate_dtype), parity_dtype_name(result->dtype));
    name_weakness(&pair, &rule, result);
    result->loosened = was_loosened(session, choice, &pair, result);
    apply_strictness(comparison->strict, result, pair.arena);
    session->done += pair.baseline ? shape_elements(&pair.baseline->shape) : 0;
    return true;
}

static bool judge_names(struct session *session, parity_error *error)
{
    struct assignments share;
    bool ok = share_names(session->comparison, &session->span, &share, error) &&
              step_noise_start(&session->step_noise, session->comparison, &share, error);
    session->test->ordered = share.ordered;
    for (size_t i = 0; ok && i < share.count; i++)
        session->total += share.items[i].elements;
    for (size_t i = 0; ok && i < share.count; i++) {
        ok = judge_name(session, share.items[i].name, error);
        if (session->comparison->part && i < session->test->tensors.count)
            session->test->tensors.items[i].position = share.items[i].position;
    }
    /* After an error, the names that were not reached still show which patterns match. */
    for (size_t i = 0; !ok && share.items && i < share.count; i++)
        (void)selection_choose(&session->selection, share.items[i].name);
    selection_report(&session->selection, session->test);
    step_noise_free(&session->step_noise);
    free(share.items);
    return ok;
}

static bool judged_by(const struct test_result *test, const struct rule_kind *kind)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        if (rule_kind_of(test->tensors.items[i].rule) == kind)
            return true;
    return false;
}

static bool conclude(struct session *session, parity_error *error)
{
    if (session->test->arena.failed)
        return fail_no_memory(error);
    for (const struct rule_kind *const *kind = rule_kinds; *kind; kind++)
        if ((*kind)->conclude && judged_by(session->test, *kind) &&
            !(*kind)->conclude(session->comparison->evidence, session->comparison->part != NULL,
                               session->test, error))
            return false;
    struct test_result *test = session->test;
    summarize_empty(test, session->comparison->candidate->layout != NULL);
    summarize_masks(test, session->comparison->part == NULL);
    test_note_listed(test, "the evidence lacks these numbers, so they get the default tolerance",
                     &session->uncalibrated);
    test_warn_listed(test,
                     "the candidate's dtype is narrower than the evidence allows for; if that is "
                     "meant, make the evidence in it too",
                     &session->narrower);
    if (session->exact.count)
        test_warn(test,
                  "integers must be equal unless the rule says `integers: true`, so its tolerance "
                  "does not apply to %s",
                  listing_finish(&session->exact));
    return true;
}

static bool take_in_run(const struct run *run, const char *side, struct test_result *test,
                        parity_error *error)
{
    for (size_t i = 0; i < run->notes.count; i++)
        test_note(test, "%s: %s", side, run->notes.items[i]);
    for (size_t i = 0; i < run->warnings.count; i++)
        test_warn(test, "%s: %s", side, run->warnings.items[i]);
    return run->tensors.count > 0 ||
           fail(error, PARITY_BAD_FILE, "nothing to compare: the %s holds no tensors", side);
}

static bool start(struct session *session, parity_error *error)
{
    const struct comparison *comparison = session->comparison;
    struct test_result *test = session->test;
    return hardware_update(&test->hardware, &comparison->candidate->hardware, error) &&
           (!comparison->stated_hardware ||
            hardware_update(&test->hardware, comparison->stated_hardware, error)) &&
           take_in_run(comparison->baseline, "baseline", test, error) &&
           take_in_run(comparison->candidate, "candidate", test, error) &&
           origins_warn(comparison->baseline, comparison->candidate, test, error) &&
           selection_start(&session->selection, comparison->policy, test->name, &test->hardware,
                           error);
}

void judge(const struct comparison *given, struct test_result *test)
{
    struct float_env caller = float_env_enter();
    struct comparison selected = *given, *comparison = &selected;
    struct session session = {.comparison = comparison,
                              .test = test,
                              .span = step_span_of(given),
                              .uncalibrated.most = 8,
                              .exact.most = 8,
                              .narrower.most = 8};
    parity_error error;
    struct preparation preparation = {comparison, &session.selection, test, .error = &error};
    if (start(&session, &error) && preparation_run(&preparation) && judge_names(&session, &error) &&
        conclude(&session, &error) && origins_unchanged(given->baseline, &error) &&
        origins_unchanged(given->candidate, &error))
        (comparison->part ? summarize_part : summarize)(test);
    else
        test_result_set_error(test, ERROR_INPUT, "%s", error.message);
    step_span_report(&session.span, test);
    if (test->status == VERDICT_FAIL && !comparison->verdicts_only)
        diagnose_test(comparison->baseline, comparison->candidate, comparison->progress, test);
    /* A part that was dealt only empty tensors is skipped, where the whole would pass. */
    if ((test->status == VERDICT_PASS || test->status == VERDICT_SKIP) && comparison->strict &&
        test->unchecked) {
        test->status = VERDICT_FAIL;
        test->message = arena_format(&test->arena, "--strict fails this: %s", test->unchecked);
    }
    if (test->arena.failed)
        test_result_set_error(test, ERROR_INPUT, "out of memory while judging");
    text_free(&session.uncalibrated.text);
    text_free(&session.exact.text);
    text_free(&session.narrower.text);
    preparation_free(&preparation);
    selection_free(&session.selection);
    float_env_leave(caller);
}
