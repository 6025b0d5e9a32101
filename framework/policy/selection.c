#include "framework/policy/selection.h"

#include "framework/align/align.h"
#include "framework/base/spelling.h"
#include "framework/hardware/condition.h"
#include "framework/hardware/user_facts.h"
#include "framework/policy/policy.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

bool entry_names_tensor(const struct entry *entry, const char *tensor)
{
    return strings_contain(&entry->tensors, tensor);
}

bool policy_insists_on(const struct policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->entries.count; i++)
        if (policy->entries.items[i].rule.kind->is_promise &&
            entry_names_tensor(&policy->entries.items[i], name))
            return true;
    return false;
}

bool entry_matches_tensor(const struct entry *entry, const char *tensor)
{
    return !entry->tensors.count || pattern_set_matches(&entry->tensor_set, tensor);
}

bool entry_matches_all_tensors(const struct entry *entry)
{
    return !entry->tensors.count || entry_names_tensor(entry, "*");
}

/* A pattern may stop at any slash of the id, so that "suite/test" covers all its layouts. */
static bool matches_test(const struct entry *entry, char *id)
{
    if (!id || !entry->tests.count)
        return entry->tests.count == 0;
    bool matches = pattern_set_matches(&entry->test_set, id);
    for (char *slash = strchr(id, '/'); slash && !matches; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        matches = pattern_set_matches(&entry->test_set, id);
        *slash = '/';
    }
    return matches;
}

bool entry_matches_test(const struct entry *entry, const char *test)
{
    char *id = test ? strdup(test) : NULL;
    bool matches = (test && !id) || matches_test(entry, id);
    free(id);
    return matches;
}

/* Each rank must meet one of the choices. */
static enum condition_outcome test_condition(const struct condition *condition,
                                             const struct hardware *hardware)
{
    return condition_test(condition->key, condition->choices.items, condition->choices.count,
                          hardware_get(hardware, condition->key->name));
}

bool entry_has_expired(const struct entry *entry, const char *date)
{
    if (!entry->expires || date)
        return entry->expires && strcmp(date, entry->expires) > 0;
    char today[32];
    struct tm parts;
    time_t now = time(NULL);
    return !gmtime_r(&now, &parts) || !strftime(today, sizeof today, "%Y-%m-%d", &parts) ||
           strcmp(today, entry->expires) > 0;
}

static struct entry_state state_of(const struct entry *entry, char *test,
                                   const struct hardware *hardware, const char *date)
{
    struct entry_state state = {.standing = STANDS};
    if (!matches_test(entry, test))
        return (struct entry_state){.standing = FOR_OTHER_TESTS};
    for (size_t i = 0; i < entry->condition_count; i++) {
        const struct condition *condition = &entry->conditions[i];
        enum condition_outcome outcome = test_condition(condition, hardware);
        if (outcome == CONDITION_FAILS)
            return (struct entry_state){.standing = FOR_OTHER_HARDWARE, .obstacle = condition};
        if (outcome == CONDITION_UNKNOWN && !state.obstacle)
            state = (struct entry_state){.standing = HARDWARE_IS_UNKNOWN, .obstacle = condition};
    }
    if (entry_has_expired(entry, date))
        state.standing = EXPIRED;
    return state;
}

bool selection_start(struct selection *selection, const struct policy *policy, const char *test,
                     const struct hardware *hardware, parity_error *error)
{
    *selection =
        (struct selection){policy, calloc(policy->entries.count, sizeof(struct entry_state))};
    char *id = test ? strdup(test) : NULL;
    bool ok = selection->states && (id || !test);
    for (size_t i = 0; ok && i < policy->entries.count; i++)
        selection->states[i] = state_of(&policy->entries.items[i], id, hardware, policy->today);
    free(id);
    return ok || fail_no_memory(error);
}

bool selection_may_choose(const struct selection *selection, const struct rule_kind *kind)
{
    bool may = false;
    for (size_t i = 0; i < selection->policy->entries.count; i++) {
        const struct entry *entry = &selection->policy->entries.items[i];
        if (selection->states[i].standing == FOR_OTHER_TESTS)
            continue;
        if (entry->rule.kind == kind)
            may = true;
        else if (!entry->when && entry_matches_all_tensors(entry))
            may = false;
    }
    return may;
}

struct choice selection_choose(struct selection *selection, const char *tensor)
{
    const struct entry *entries = selection->policy->entries.items;
    struct choice choice = {entries, entries};
    for (size_t i = 1; i < selection->policy->entries.count; i++) {
        struct entry_state *state = &selection->states[i];
        if (state->standing == FOR_OTHER_TESTS || !entry_matches_tensor(&entries[i], tensor))
            continue;
        state->matched = true;
        if (state->standing == STANDS)
            choice.entry = &entries[i];
        if (state->standing == STANDS && entries[i].stage <= STAGE_TEST)
            choice.asked = &entries[i];
    }
    return choice;
}

static void offer_names(struct spelling *typed, const struct test_result *test)
{
    enum { MOST_NAMES = 1000 };
    for (size_t i = 0; i < test->tensors.count && i < MOST_NAMES; i++)
        if (test->tensors.items[i].name)
            spelling_offer(typed, test->tensors.items[i].name);
}

static void warn_unused(const struct entry *entry, const struct test_result *example,
                        struct strings *warnings, struct arena *arena)
{
    const char *pattern = entry->tensors.count ? entry->tensors.items[0] : "*";
    const char *more = entry->tensors.count > 1 ? ", ..." : "";
    struct spelling typed = {.word = pattern};
    offer_names(&typed, example);
    if (entry->tests.count)
        lines_add(warnings, arena, "%s: '%s'%s matched no tensor in a test named '%s'",
                  entry->source, pattern, more, entry->tests.items[0]);
    else if (typed.nearest)
        lines_add(warnings, arena, "%s: '%s'%s matched no tensor; the nearest name is '%s'",
                  entry->source, pattern, more, typed.nearest);
    else
        lines_add(warnings, arena, "%s: '%s'%s matched no tensor; a pattern covers the whole name",
                  entry->source, pattern, more);
}

static bool belongs_to_a_test(const struct entry *entry)
{
    return entry->stage == STAGE_TEST || entry->stage == STAGE_TEST_OVERRIDE;
}

void selection_report(const struct selection *selection, struct test_result *test)
{
    for (size_t i = 1; i < selection->policy->entries.count; i++) {
        const struct entry *entry = &selection->policy->entries.items[i];
        const struct entry_state *state = &selection->states[i];
        if (!state->matched && belongs_to_a_test(entry) && state->standing != FOR_OTHER_TESTS)
            warn_unused(entry, test, &test->warnings, &test->arena);
        if (!state->matched)
            continue;
        lines_add(&test->matched_rules, &test->arena, "%s", entry->source);
        if (state->standing == EXPIRED)
            test_warn(test, "%s expired on %s and no longer applies", entry->source,
                      entry->expires);
        if (state->standing == HARDWARE_IS_UNKNOWN)
            test_note(test,
                      "%s does not apply: the candidate's %s is unknown (%s=VALUE "
                      "states it)",
                      entry->source, state->obstacle->key->name,
                      fact_flag(state->obstacle->key->name, &test->arena));
    }
}

void selection_free(struct selection *selection)
{
    free(selection->states);
}

bool policy_warn_unused(const struct policy *policy, struct results *results, parity_error *error)
{
    const struct test_result *example = NULL;
    for (size_t i = 0; !example && i < results->tests.count; i++)
        if (results->tests.items[i]->tensors.count)
            example = results->tests.items[i];
    for (size_t i = 1; example && i < policy->entries.count; i++) {
        const struct entry *entry = &policy->entries.items[i];
        bool is_shared = policy->shares_file && entry->stage != STAGE_FLAG;
        if (!belongs_to_a_test(entry) && !is_shared &&
            !results_have_matched(results, entry->source))
            warn_unused(entry, example, &results->warnings, &results->arena);
    }
    align_warn_unused(&policy->alignment, policy->strict, results);
    return !results->arena.failed || fail_no_memory(error);
}

struct applied_rule *entry_applied(const struct entry *entry, const struct rule *resolved,
                                   struct arena *arena)
{
    struct applied_rule applied = {
        .kind = resolved->kind->name,
        .source = arena_string(arena, entry->source),
        .parameters = rule_figures(resolved, arena),
        .reason = arena_string(arena, entry->reason),
        .when = arena_string(arena, entry->when),
        .expires = arena_string(arena, entry->expires),
    };
    return arena_copy(arena, &applied, 1, sizeof applied);
}
