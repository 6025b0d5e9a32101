#include "framework/judge/aligned_signs.h"

#include "framework/base/listing.h"
#include "framework/base/number.h"
#include "framework/measure/signs.h"
#include "framework/tensor/computed.h"
#include "framework/tensor/dtype.h"

struct negation {
    struct signs signs;
    struct masks spared; /* a negated mask would be data */
};

struct aligning {
    const struct comparison *comparison;
    struct selection *selection;
    struct listing negated; /* in the candidate */
    parity_error *error;
    struct listing single; /* of those, the ones whose vectors are single elements */
};

static void negate(const struct computation *computation, uint64_t first, size_t count,
                   double *values, const double *others)
{
    (void)others;
    const struct negation *negation = computation->context;
    size_t parts = values_per_element(computation->source);
    for (size_t i = 0; i < count; i++, values += parts) {
        if (!negation->signs.is_opposite[signs_vector_of(&negation->signs, first + i)] ||
            masks_hold(&negation->spared, values[0], parts == 2 ? values[1] : 0))
            continue;
        for (size_t part = 0; part < parts; part++)
            values[part] = -values[part];
    }
}

/* Judging says what is wrong with the others. */
static bool can_be_aligned(const struct tensor *baseline, const struct tensor *tensor)
{
    return baseline && !baseline->defect && !tensor->defect && dtype_epsilon(baseline->dtype) > 0 &&
           dtype_epsilon(tensor->dtype) > 0 &&
           values_per_element(baseline) == values_per_element(tensor) &&
           shape_equal(&baseline->shape, &tensor->shape) && shape_elements(&tensor->shape) > 0;
}

/* Makes the copy of the run when it is first needed. */
static bool align_tensor(struct aligning *aligning, const struct run *run, size_t index,
                         const struct rule *rule, struct run **copy)
{
    const struct comparison *comparison = aligning->comparison;
    const struct tensor *tensor = &run->tensors.items[index];
    const struct tensor *baseline = run_find(comparison->baseline, tensor->name);
    parity_error *error = aligning->error;
    if (!can_be_aligned(baseline, tensor))
        return true;
    if (baseline->digest || tensor->digest)
        return fail(error, PARITY_BAD_POLICY,
                    "up_to_sign needs elements, which digests lack; compare it in full");
    if (!*copy && !(*copy = run_borrow(run, error)))
        return false;
    struct negation *negation = arena_alloc(&(*copy)->arena, 1, sizeof *negation);
    const struct operand items[] = {{baseline, 0}, {tensor, 0}};
    struct operands pair = {items, 2, rule->masks, .finite_only = true,
                            .progress = {.context = comparison->progress.context,
                                         .cancelled = comparison->progress.cancelled}};
    if (!negation)
        return fail_no_memory(error);
    if (!masks_merge(&pair.masks, &comparison->policy->masks, error) ||
        !signs_find(&pair, rule->up_to_sign, &(*copy)->arena, &negation->signs, error))
        return false;
    if (negation->signs.opposite == 0)
        return true;
    negation->spared = masks_for_tensor(&pair.masks, tensor);
    if (run == comparison->candidate)
        listing_add(&aligning->negated, "%s (%s of %s %s)", tensor->name,
                    number_grouped(negation->signs.opposite).text,
                    number_grouped(negation->signs.count).text, vectors_name(rule->up_to_sign));
    if (run == comparison->candidate && negation->signs.length == 1 && negation->signs.count > 1)
        listing_add(&aligning->single, "%s", tensor->name);
    return run_compute_tensor(*copy, &(*copy)->tensors.items[index],
                              (struct computation){tensor, NULL, negation, negate}, error);
}

static bool align_run(struct aligning *aligning, const struct run *run, struct run **copy)
{
    for (size_t i = 0; i < run->tensors.count; i++) {
        const char *name = run->tensors.items[i].name;
        const struct rule *rule = &selection_choose(aligning->selection, name).entry->rule;
        if (rule->up_to_sign && rule->kind->judge && !align_tensor(aligning, run, i, rule, copy))
            return fail_within(aligning->error, "%s: ", name);
    }
    return !*copy || run_finish(*copy, aligning->error);
}

static bool any_rule_aligns(const struct policy *policy)
{
    for (size_t i = 0; i < policy->entries.count; i++)
        if (policy->entries.items[i].rule.up_to_sign)
            return true;
    return false;
}

bool aligned_signs_select(struct aligned_signs *aligned, struct comparison *comparison,
                          struct selection *selection, struct test_result *test,
                          parity_error *error)
{
    if (!any_rule_aligns(comparison->policy))
        return true;
    struct aligning aligning = {comparison, selection, {.most = 8}, error, {.most = 8}};
    bool ok = align_run(&aligning, comparison->candidate, &aligned->copies[0]);
    if (comparison->evidence) {
        aligned->evidence = *comparison->evidence;
        comparison->evidence = &aligned->evidence;
    }
    for (size_t k = 0; ok && k < aligned->evidence.count; k++) {
        struct run **run = &aligned->evidence.runs[k], **copy = &aligned->copies[1 + k];
        ok = align_run(&aligning, *run, copy);
        *run = *copy ? *copy : *run;
    }
    if (ok && aligned->copies[0])
        comparison->candidate = aligned->copies[0];
    lines_add_listing(&test->notes, &test->arena, "negated in the candidate, as up_to_sign allows",
                      &aligning.negated);
    lines_add_listing(&test->warnings, &test->arena,
                      "up_to_sign lets each element have any sign, since each vector has only one; "
                      "check whether rows or columns are meant",
                      &aligning.single);
    return ok;
}

void aligned_signs_free(struct aligned_signs *aligned)
{
    for (size_t i = 0; i < COUNT_OF(aligned->copies); i++)
        run_free(aligned->copies[i]);
}
