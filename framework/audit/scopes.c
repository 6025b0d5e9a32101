/* Wherever the older policy chooses one entry and the newer another, they also do so where only
 * what those two ask for is known. So it is enough to try each pair of entries. */
#include "framework/audit/scopes.h"

#include "framework/audit/examples.h"
#include "framework/audit/loosening.h"
#include "framework/hardware/condition.h"
#include "framework/policy/selection.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 100000, MORE_TRIES_PER_NAME = 100 };

struct search {
    struct audit_scopes *scopes;
    struct examples examples;
    const char *date;
    size_t name;
    const struct entry *older, *newer;
    size_t tries;
};

/* Splits each group of names by whether the entry matches. Groups are numbered as they appear. */
static void split_groups(const struct strings *names, const struct entry *entry, size_t *groups,
                         size_t *renumbered)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 * names->count; i++)
        renumbered[i] = SIZE_MAX;
    for (size_t i = 0; i < names->count; i++) {
        size_t *group = &renumbered[2 * groups[i] + entry_matches_tensor(entry, names->items[i])];
        if (*group == SIZE_MAX)
            *group = count++;
        groups[i] = *group;
    }
}

/* No policy can tell such names apart, so the search does not grow with the number of tensors. */
static bool keep_one_of_each_group(struct audit_scopes *scopes, parity_error *error)
{
    struct strings *names = &scopes->names;
    const struct policy *policies[] = {scopes->older, scopes->newer};
    size_t *groups = calloc(3 * names->count + 1, sizeof *groups), kept = 0;
    if (!groups)
        return fail_no_memory(error);
    for (size_t p = 0; p < COUNT_OF(policies); p++)
        for (size_t i = 0; i < policies[p]->entries.count; i++)
            split_groups(names, &policies[p]->entries.items[i], groups, groups + names->count);
    for (size_t i = 0; i < names->count; i++)
        if (groups[i] == kept)
            names->items[kept++] = names->items[i];
    names->count = kept;
    free(groups);
    return true;
}

/* For the names from `first` up to `end`. */
static bool choose(const struct audit_scopes *scopes, struct audit_scope *scope, size_t first,
                   size_t end, parity_error *error)
{
    bool ok = true;
    for (int is_newer = 0; ok && is_newer < 2; is_newer++) {
        struct policy dated = is_newer ? *scopes->newer : *scopes->older;
        const struct entry **chosen = is_newer ? scope->newer : scope->older;
        struct selection selection;
        dated.today = scope->date;
        ok = selection_start(&selection, &dated, scope->test, &scope->hardware, error);
        for (size_t i = first; ok && i < end; i++)
            chosen[i] = selection_choose(&selection, scopes->names.items[i]).entry;
        selection_free(&selection);
    }
    return ok;
}

static bool is_new(const struct audit_scopes *scopes, size_t name, const struct entry *older,
                   const struct entry *newer)
{
    for (size_t i = 0; i < scopes->found.count; i++)
        if (scopes->found.items[i].older[name] == older &&
            scopes->found.items[i].newer[name] == newer)
            return false;
    struct rule_change change = rule_change_between(&older->rule, &newer->rule);
    return !rule_equal(&older->rule, &newer->rule) || rule_change_loosened(&change);
}

static void scope_free(struct audit_scope *scope)
{
    hardware_free(&scope->hardware);
    free(scope->older);
}

/* Keeps the scope if it is the first, or shows something new for the current name. */
static bool offer(const struct search *search, const char *const values[MOST_DIMENSIONS],
                  parity_error *error)
{
    struct audit_scopes *scopes = search->scopes;
    size_t count = scopes->names.count, name = search->name;
    struct audit_scope scope = {.test = values[TEST_DIMENSION] ? values[TEST_DIMENSION] : "",
                                .date = search->date,
                                .older = calloc(2 * count + 1, sizeof(const struct entry *))};
    if (!scope.older)
        return fail_no_memory(error);
    scope.newer = scope.older + count;
    bool ok = true, wanted = scopes->found.count == 0;
    for (size_t i = 0; ok && i < search->examples.dimensions; i++)
        ok = i == TEST_DIMENSION || hardware_set(&scope.hardware, search->examples.keys[i]->name,
                                                 values[i] ? values[i] : HARDWARE_UNKNOWN, error);
    if (ok && !wanted && (ok = choose(scopes, &scope, name, name + 1, error)))
        wanted = is_new(scopes, name, scope.older[name], scope.newer[name]);
    ok = ok && (!wanted || choose(scopes, &scope, 0, count, error));
    if (ok && wanted && ARRAY_APPEND(&scopes->found, scope))
        return true;
    scope_free(&scope);
    return ok && (!wanted || fail_no_memory(error));
}

/* A NULL key stands for the test, and a NULL value for an unknown one. */
static bool admits(const struct entry *entry, const struct hardware_key *key, const char *value)
{
    if (!key)
        return entry_matches_test(entry, value);
    for (size_t i = 0; i < entry->condition_count; i++) {
        const struct condition *condition = &entry->conditions[i];
        if (strcmp(condition->key->name, key->name) == 0 &&
            condition_test(condition->key, condition->choices.items, condition->choices.count,
                           value) != CONDITION_HOLDS)
            return false;
    }
    return true;
}

static bool both_admit(const struct search *search, size_t dimension, const char *value)
{
    const struct hardware_key *key = search->examples.keys[dimension];
    return admits(search->older, key, value) && admits(search->newer, key, value);
}

/* Moves to the next example that both entries admit. False, and back to the start, after the last.
 * A dimension that neither asks about has only the value NULL. */
static bool advance(const struct search *search, size_t dimension, size_t *next, const char **value)
{
    const struct strings *examples = &search->examples.values[dimension];
    while (!both_admit(search, dimension, NULL) && *next < examples->count)
        if (both_admit(search, dimension, *value = examples->items[(*next)++]))
            return true;
    *next = 0;
    return false;
}

static bool try_pair(struct search *search, parity_error *error)
{
    const char *values[MOST_DIMENSIONS] = {0};
    size_t next[MOST_DIMENSIONS] = {0}, turning = 0, dimensions = search->examples.dimensions;
    for (size_t i = 0; i < dimensions; i++)
        if (!advance(search, i, &next[i], &values[i]) && !both_admit(search, i, NULL))
            return true;
    while (turning < dimensions &&
           is_new(search->scopes, search->name, search->older, search->newer)) {
        if (++search->tries > MOST_TRIES + MORE_TRIES_PER_NAME * search->scopes->names.count)
            return fail(error, PARITY_BAD_POLICY,
                        "the policies name over %d combinations of hardware and tests, too many "
                        "to audit; merge or drop some entries",
                        MOST_TRIES);
        if (!offer(search, values, error))
            return false;
        for (turning = 0;
             turning < dimensions && !advance(search, turning, &next[turning], &values[turning]);
             turning++)
            advance(search, turning, &next[turning], &values[turning]);
    }
    return true;
}

static bool may_judge(const struct search *search, const struct entry *entry)
{
    return entry_matches_tensor(entry, search->scopes->names.items[search->name]) &&
           !entry_has_expired(entry, search->date);
}

static bool try_name(struct search *search, parity_error *error)
{
    const struct policy *older = search->scopes->older, *newer = search->scopes->newer;
    for (size_t i = 0; i < older->entries.count; i++) {
        if (!may_judge(search, search->older = &older->entries.items[i]))
            continue;
        for (size_t j = 0; j < newer->entries.count; j++)
            if (may_judge(search, search->newer = &newer->entries.items[j]) &&
                !try_pair(search, error))
                return false;
    }
    return true;
}

static bool try_dates(struct search *search, parity_error *error)
{
    struct audit_scopes *scopes = search->scopes;
    struct strings dates = {0};
    examples_add_dates(&dates, scopes->older, &scopes->arena);
    examples_add_dates(&dates, scopes->newer, &scopes->arena);
    bool ok = true;
    for (size_t i = 0; ok && i <= dates.count; i++) {
        search->date = i ? dates.items[i - 1] : NULL;
        for (search->name = 0; ok && search->name < scopes->names.count; search->name++)
            ok = try_name(search, error);
    }
    free(dates.items);
    return ok;
}

bool audit_scopes_find(struct audit_scopes *scopes, const struct test_result *audited,
                       parity_error *error)
{
    struct search search = {.scopes = scopes, .examples = examples_start()};
    struct examples *examples = &search.examples;
    bool ok = examples_add(examples, scopes->newer, &scopes->arena, error) &&
              examples_add(examples, scopes->older, &scopes->arena, error);
    const char *values[MOST_DIMENSIONS] = {0};
    for (size_t i = 0; audited && i < examples->dimensions; i++)
        values[i] = i == TEST_DIMENSION ? audited->name
                                        : hardware_get(&audited->hardware, examples->keys[i]->name);
    ok = ok && keep_one_of_each_group(scopes, error) && offer(&search, values, error) &&
         try_dates(&search, error);
    for (size_t i = 0; i < examples->dimensions; i++)
        free(examples->values[i].items);
    return ok && (!scopes->arena.failed || fail_no_memory(error));
}

void audit_scopes_free(struct audit_scopes *scopes)
{
    for (size_t i = 0; i < scopes->found.count; i++)
        scope_free(&scopes->found.items[i]);
    free(scopes->found.items);
    free(scopes->names.items);
    arena_free(&scopes->arena);
}
