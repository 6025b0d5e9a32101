/* Groups needed limits that are alike into overrides. */
#include "framework/tune/steps.h"

#include <stdlib.h>
#include <string.h>

/* Tensors share an override if their limits are within this factor. */
static const double SHARING_FACTOR = 2;

bool differ_only_in_limit(const struct rule *a, const struct rule *b)
{
    struct rule changed = *a;
    changed.arguments[0] = b->arguments[0];
    return rule_equal(&changed, b);
}

static int highest_first(const void *a, const void *b)
{
    const struct needed_limit *x = a, *y = b;
    if (limit_of(&x->rule) != limit_of(&y->rule))
        return limit_of(&x->rule) > limit_of(&y->rule) ? -1 : 1;
    return strcmp(x->tensor->name, y->tensor->name);
}

static bool can_share(const struct needed_limit *top, const struct needed_limit *other)
{
    return differ_only_in_limit(&top->rule, &other->rule) &&
           limit_of(&other->rule) <= limit_of(&top->rule) &&
           limit_of(&other->rule) * SHARING_FACTOR >= limit_of(&top->rule);
}

/* Cases that differ only in their ids get one override between them. */
static bool can_merge(const struct proposal *wide, const struct proposal *narrow)
{
    bool same = wide->scope.test && narrow->scope.test && wide->need_count == narrow->need_count &&
                scope_same_hardware(&wide->scope, &narrow->scope) &&
                can_share(wide->needs, narrow->needs);
    for (size_t i = 0; same && i < wide->need_count; i++)
        same = strcmp(wide->needs[i].tensor->name, narrow->needs[i].tensor->name) == 0;
    return same;
}

static bool add_proposal(struct tuner *tuner, struct proposal proposal, parity_error *error)
{
    struct proposal *home = NULL;
    for (size_t i = 0; !home && i < tuner->proposals.count; i++) {
        struct proposal *other = &tuner->proposals.items[i];
        if (can_merge(&proposal, other))
            other->needs = proposal.needs;
        home = can_merge(other, &proposal) ? other : NULL;
    }
    if (!home && (home = ARRAY_PUSH(&tuner->proposals)))
        *home = proposal;
    if (home && proposal.scope.test)
        lines_add(&home->tests, &tuner->tuning->arena, "%s", proposal.scope.test);
    return home || fail_no_memory(error);
}

/* Takes those that can share an override with needs[first] into `group`, and returns how many. */
static size_t take_group(const struct needed_limit *needs, size_t first, size_t count, bool *taken,
                         struct needed_limit *group)
{
    size_t size = 0;
    double lowest = limit_of(&needs[first].rule) / SHARING_FACTOR;
    for (size_t i = first; i < count && limit_of(&needs[i].rule) >= lowest; i++) {
        if (taken[i] || !can_share(&needs[first], &needs[i]))
            continue;
        taken[i] = true;
        group[size++] = needs[i];
    }
    return size;
}

bool group_overrides(struct case_runs *runs, parity_error *error)
{
    struct arena *arena = &runs->tuner->tuning->arena;
    size_t count = runs->needs.count;
    if (!count)
        return true;
    struct needed_limit *group = arena_alloc(arena, count, sizeof *group);
    bool *taken = arena_alloc(arena, count, sizeof *taken);
    if (!group || !taken)
        return fail_no_memory(error);
    qsort(runs->needs.items, count, sizeof *group, highest_first);
    for (size_t first = 0; first < count; first++) {
        if (taken[first])
            continue;
        struct proposal proposal = {runs->scope, .needs = group};
        group += proposal.need_count = take_group(runs->needs.items, first, count, taken, group);
        if (!add_proposal(runs->tuner, proposal, error))
            return false;
    }
    return true;
}
