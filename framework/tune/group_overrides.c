/* Groups needed limits that are alike into overrides.
 *
 * An override covers every combination of the machines, tests and names that it lists. Two are
 * therefore merged only if they differ in one of those lists, so that none covers a combination
 * that did not ask for it. */
#include "framework/base/hash.h"
#include "framework/tune/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum list { DEVICES, CPUS, NAMES, TESTS, LIST_COUNT };

/* Limits are shared if they lie within these factors. Machines also share one if the lower limit
 * would pass the worst run behind the higher, since then only the extrapolations differ. */
static const double NAME_FACTOR = 2, MACHINE_FACTOR = 4;

/* A chain of needs. The first has the highest limit, and holds the chain's figures. */
struct member {
    const struct needed_limit *need;
    struct member *next, *last;
    uint64_t lists[LIST_COUNT]; /* for each, the sum of its items' hashes */
    uint64_t rest;              /* a hash of all that must be equal for the merge at hand */
    double lowest, next_fault;
    bool is_first;
};

bool differ_only_in_limit(const struct rule *a, const struct rule *b)
{
    struct rule changed = *a;
    changed.arguments[0] = b->arguments[0];
    return rule_equal(&changed, b);
}

static size_t key_of(const struct scope *scope, enum list list)
{
    return list == DEVICES ? scope->device_key : scope->cpu_key;
}

/* NULL if the scope has no such list. */
static const char *item_of(const struct needed_limit *need, enum list list)
{
    if (list == NAMES || list == TESTS)
        return list == NAMES ? need->tensor->name : need->scope->test;
    size_t key = key_of(need->scope, list);
    return key < HARDWARE_KEY_COUNT ? need->scope->values[key] : NULL;
}

static int highest_first(const struct needed_limit *x, const struct needed_limit *y)
{
    if (limit_of(&x->rule) != limit_of(&y->rule))
        return limit_of(&x->rule) > limit_of(&y->rule) ? -1 : 1;
    int order = strcmp(x->tensor->name, y->tensor->name);
    return order ? order : (x > y) - (x < y);
}

static int alike_together(const void *a, const void *b)
{
    const struct member *x = *(struct member *const *)a, *y = *(struct member *const *)b;
    return x->rest != y->rest ? (x->rest < y->rest ? -1 : 1) : highest_first(x->need, y->need);
}

static bool can_share(const struct member *top, const struct member *other, enum list list)
{
    double limit = limit_of(&top->need->rule);
    double factor = list < NAMES ? fmax(MACHINE_FACTOR, top->need->margin) : NAME_FACTOR;
    return limit <= other->lowest * factor && limit < other->next_fault &&
           differ_only_in_limit(&top->need->rule, &other->need->rule);
}

static void join(struct member *top, struct member *other, enum list list)
{
    top->last->next = other;
    top->last = other->last;
    top->lists[list] += other->lists[list];
    top->lowest = fmin(top->lowest, other->lowest);
    top->next_fault = fmin(top->next_fault, other->next_fault);
    other->is_first = false;
}

/* Returns how many chains are left. */
static size_t merge_along(struct member **chains, size_t count, enum list list)
{
    for (size_t i = 0; i < count; i++) {
        chains[i]->rest = chains[i]->need->scope->kind;
        for (enum list other = 0; other < LIST_COUNT; other++)
            if (other != list)
                chains[i]->rest = hash_number(chains[i]->rest, chains[i]->lists[other]);
    }
    qsort(chains, count, sizeof(struct member *), alike_together);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct member *top = chains[i];
        if (!top->is_first)
            continue;
        for (size_t j = i + 1; j < count && chains[j]->rest == top->rest; j++)
            if (chains[j]->is_first && can_share(top, chains[j], list))
                join(top, chains[j], list);
        chains[kept++] = top;
    }
    return kept;
}

static size_t merge(const struct tuner *tuner, struct member *members, struct member **chains,
                    const enum list order[LIST_COUNT])
{
    size_t count = tuner->needs.count;
    for (size_t i = 0; i < count; i++) {
        const struct needed_limit *need = &tuner->needs.items[i];
        chains[i] = &members[i];
        members[i] = (struct member){.need = need,
                                     .last = &members[i],
                                     .lowest = limit_of(&need->rule),
                                     .next_fault = least_fault_above(need, limit_of(&need->rule)),
                                     .is_first = true};
        for (enum list list = 0; list < LIST_COUNT; list++)
            members[i].lists[list] = hash_string(0, item_of(need, list));
    }
    for (size_t i = 0; i < LIST_COUNT; i++)
        count = merge_along(chains, count, order[i]);
    return count;
}

/* Every combination is there, so each item stands once beside the first need's other items. */
static struct strings list_of(const struct proposal *proposal, enum list list, struct arena *arena)
{
    struct strings items = {.items = arena_alloc(arena, proposal->need_count, sizeof(char *))};
    for (size_t i = 0; items.items && i < proposal->need_count; i++) {
        const struct needed_limit *need = &proposal->needs[i];
        bool is_new = item_of(need, list);
        for (enum list other = 0; is_new && other < LIST_COUNT; other++)
            is_new = other == list ||
                     strings_equal(item_of(need, other), item_of(proposal->needs, other));
        if (is_new)
            items.items[items.count++] = item_of(need, list);
    }
    return items;
}

/* A scope holds several choices as it holds the values of several ranks. */
static void list_choices(struct proposal *proposal, enum list list, struct arena *arena)
{
    struct strings choices = list_of(proposal, list, arena);
    struct text joined = {0};
    for (size_t i = 0; i < choices.count; i++)
        text_format(&joined, "%s%s", i ? HARDWARE_SEPARATOR : "", choices.items[i]);
    if (choices.count)
        proposal->scope.values[key_of(&proposal->scope, list)] = text_move_to_arena(&joined, arena);
}

static bool add_proposal(struct tuner *tuner, const struct member *chain, struct needed_limit *room)
{
    struct arena *arena = &tuner->tuning->arena;
    struct proposal proposal = {.scope = *chain->need->scope, .needs = room};
    for (; chain; chain = chain->next)
        room[proposal.need_count++] = *chain->need;
    proposal.tests = list_of(&proposal, TESTS, arena);
    proposal.names = list_of(&proposal, NAMES, arena);
    list_choices(&proposal, DEVICES, arena);
    list_choices(&proposal, CPUS, arena);
    return !arena->failed && ARRAY_APPEND(&tuner->proposals, proposal);
}

/* The last match wins, so an override must follow any that asks for only some of its facts. */
static int narrower_last(const void *a, const void *b)
{
    const struct needed_limit *x = (*(struct member *const *)a)->need;
    const struct needed_limit *y = (*(struct member *const *)b)->need;
    size_t of_x = scope_condition_count(x->scope), of_y = scope_condition_count(y->scope);
    return of_x != of_y ? (of_x < of_y ? -1 : 1) : highest_first(x, y);
}

/* Machines first does best where all fail alike, and names first where each fails in its own. */
bool group_overrides(struct tuner *tuner, parity_error *error)
{
    static const enum list orders[][LIST_COUNT] = {{DEVICES, CPUS, NAMES, TESTS},
                                                   {NAMES, TESTS, DEVICES, CPUS}};
    struct arena *arena = &tuner->tuning->arena;
    if (!tuner->needs.count)
        return true;
    struct member *members = arena_alloc(arena, tuner->needs.count, sizeof *members);
    struct member **chains = arena_alloc(arena, tuner->needs.count, sizeof(struct member *));
    struct needed_limit *room = arena_alloc(arena, tuner->needs.count, sizeof *room);
    if (!members || !chains || !room)
        return fail_no_memory(error);
    size_t by_first = merge(tuner, members, chains, orders[0]);
    size_t count = merge(tuner, members, chains, orders[1]);
    if (by_first < count)
        count = merge(tuner, members, chains, orders[0]);
    qsort(chains, count, sizeof(struct member *), narrower_last);
    for (size_t i = 0; i < count; i++) {
        if (!add_proposal(tuner, chains[i], room))
            return fail_no_memory(error);
        room += tuner->proposals.items[i].need_count;
    }
    return true;
}
