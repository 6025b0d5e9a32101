#include "framework/audit/guard.h"

#include "framework/audit/examples.h"
#include "framework/audit/loosening.h"
#include "framework/policy/selection.h"

#include <stdlib.h>

/* False if the pair was settled before. */
static bool settle(struct guard_state *guard, struct entry_pair pair)
{
    for (size_t i = 0; i < guard->settled.count; i++)
        if (guard->settled.items[i].older == pair.older &&
            guard->settled.items[i].newer == pair.newer)
            return false;
    guard->arena.failed |= !ARRAY_APPEND(&guard->settled, pair);
    return true;
}

static struct entry_pair pair_at(const struct audit_scope *scope, size_t name)
{
    return (struct entry_pair){scope->older[name], scope->newer[name]};
}

bool guard_find_scopes(struct guard_state *guard, const struct audit *audit,
                       struct audit_scopes *scopes, parity_error *error)
{
    *scopes = (struct audit_scopes){.older = guard->older, .newer = guard->newer};
    for (size_t i = 0; i < audit->baseline->tensors.count; i++) {
        const struct tensor *tensor = &audit->baseline->tensors.items[i];
        if (!ARRAY_APPEND(&scopes->names, tensor->name))
            return fail_no_memory(error);
        if (!tensor_is_array(tensor) && policy_insists_on(guard->older, tensor->name) &&
            !policy_insists_on(guard->newer, tensor->name))
            lines_add(&guard->loosenings, &guard->arena,
                      "no `bitwise` entry names '%s' in full any more, so it may be left out",
                      tensor->name);
    }
    if (!audit_scopes_find(scopes, audit->control, error))
        return false;
    for (size_t i = 0; i < scopes->found.count; i++)
        for (size_t name = 0; name < scopes->names.count; name++)
            settle(guard, pair_at(&scopes->found.items[i], name));
    return true;
}

/* Without the tensor its dtype is unknown, and a rule's defaults depend on it. */
static void judge_by_words(struct guard_state *guard, struct entry_pair pair, const char *name)
{
    static const parity_dtype dtypes[] = {PARITY_F32, PARITY_F64, PARITY_BF16, PARITY_F16};
    const char *loosened = NULL;
    bool needs_data = false;
    for (size_t i = 0; !loosened && i < COUNT_OF(dtypes); i++) {
        const struct tensor tensor = {.name = name, .dtype = dtypes[i]};
        struct rule older = rule_resolve(&pair.older->rule, &tensor, &tensor);
        struct rule newer = rule_resolve(&pair.newer->rule, &tensor, &tensor);
        struct rule_change change = rule_change_between(&older, &newer);
        loosened = rule_change_loosened(&change);
        needs_data |= change.needs_data;
    }
    if (loosened)
        lines_add(&guard->loosenings, &guard->arena,
                  "%s is looser than %s by its `%s`, for '%s', which matches no tensor here",
                  pair.newer->source, pair.older->source, loosened, name);
    else if (needs_data)
        lines_add(&guard->undecided, &guard->arena,
                  "%s takes the place of %s for '%s', which matches no tensor here; audit a "
                  "baseline that holds such a tensor too",
                  pair.newer->source, pair.older->source, name);
}

bool guard_judge_rest(struct guard_state *guard, parity_error *error)
{
    struct audit_scopes scopes = {.older = guard->older, .newer = guard->newer};
    alignment_loosenings(&guard->older->alignment, &guard->newer->alignment, &guard->loosenings,
                         &guard->arena);
    description_loosenings(&guard->older->files, &guard->newer->files, &guard->loosenings,
                           &guard->arena);
    examples_add_tensors(&scopes.names, guard->newer, &scopes.arena);
    examples_add_tensors(&scopes.names, guard->older, &scopes.arena);
    bool ok = audit_scopes_find(&scopes, NULL, error);
    for (size_t i = 0; ok && i < scopes.found.count; i++) {
        for (size_t name = 0; name < scopes.names.count; name++) {
            struct entry_pair pair = pair_at(&scopes.found.items[i], name);
            /* A flag is about the baselines at hand, and no part of the change. */
            if (pair.newer->stage != STAGE_FLAG && settle(guard, pair))
                judge_by_words(guard, pair, scopes.names.items[name]);
        }
    }
    audit_scopes_free(&scopes);
    return ok && (!guard->arena.failed || fail_no_memory(error));
}

void guard_free(struct guard_state *guard)
{
    free(guard->settled.items);
    free(guard->loosenings.items);
    free(guard->undecided.items);
    arena_free(&guard->arena);
}
