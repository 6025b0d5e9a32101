#include "runner/cases/repeats.h"

#include "framework/base/text.h"
#include "framework/tensor/content_hash.h"

#include <inttypes.h>

void repeats_hash_tensors(struct test_result *result, const struct run *baseline,
                          const struct run *candidate)
{
    for (size_t i = 0; i < result->tensors.count; i++) {
        struct tensor_result *tensor = &result->tensors.items[i];
        if (!tensor->name || tensor->status == VERDICT_SKIP)
            continue;
        tensor->baseline_hash =
            fingerprint_number(tensor_hash(0, run_find(baseline, tensor->name)));
        tensor->candidate_hash =
            fingerprint_number(tensor_hash(0, run_find(candidate, tensor->name)));
    }
}

/* Completes "y varies", or is NULL. The figures speak for an assertion, which keeps no hashes. */
static const char *variation(const struct tensor_result *a, const struct tensor_result *b)
{
    bool in_baseline = a->baseline_hash != b->baseline_hash;
    if (a->candidate_hash != b->candidate_hash)
        return in_baseline ? " on both sides" : " in the candidate";
    if (in_baseline)
        return " in the baseline";
    bool were_measured = a->metrics && b->metrics && a->status != VERDICT_SKIP;
    return were_measured && a->metrics->difference_norm != b->metrics->difference_norm ? "" : NULL;
}

static bool has_verdict(const struct test_result *run)
{
    return run->status == VERDICT_PASS || run->status == VERDICT_FAIL;
}

/* In words, or NULL if the runs agree. */
static const char *first_variation(const struct test_result *a, const struct test_result *b,
                                   struct arena *arena)
{
    if (a->tensors.count != b->tensors.count)
        return "the number of tensors varies";
    for (size_t i = 0; i < a->tensors.count; i++) {
        const struct tensor_result *x = &a->tensors.items[i], *y = &b->tensors.items[i];
        if (!strings_equal(x->name, y->name))
            return "the order or the names of the tensors vary";
        const char *where = variation(x, y);
        if (where)
            return arena_format(arena, "%s varies%s", x->name ? x->name : "a tensor", where);
    }
    return a->status != b->status ? "the verdict varies" : NULL;
}

void repeats_check(struct test_result *shown, struct test_result *const *runs, size_t count,
                   size_t repeats)
{
    const struct test_result *previous = NULL;
    const char *found = NULL;
    for (size_t i = 0; !found && i < count; i++) {
        previous = i % repeats ? previous : NULL;
        if (!has_verdict(runs[i]))
            continue;
        found = previous ? first_variation(previous, runs[i], &shown->arena) : NULL;
        previous = runs[i];
    }
    if (!found)
        return;
    for (size_t i = 0; i < count; i++)
        runs[i]->nondeterministic = true;
    test_warn(shown, "nondeterministic: %s between repeats%s", found,
              previous->has_seed ? arena_format(&shown->arena, " of seed %" PRIu64, previous->seed)
                                 : "");
}
