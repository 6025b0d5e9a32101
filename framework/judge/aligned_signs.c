/* Under `up_to_sign`, the candidate and the evidence are judged with the baseline's signs. */
#include "framework/base/number.h"
#include "framework/judge/preparation.h"
#include "framework/measure/signs.h"
#include "framework/tensor/computed.h"
#include "framework/tensor/dtype.h"

struct negation {
    struct signs signs;
    struct masks spared; /* a negated mask would be data */
};

struct aligning {
    struct preparation *preparation;
    struct listing negated; /* in the candidate */
    struct listing single;  /* of those, the ones whose vectors are single elements */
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

static bool align_tensor(struct aligning *aligning, const struct run *run, size_t index,
                         const struct rule *rule, struct run *copy)
{
    const struct comparison *comparison = aligning->preparation->comparison;
    const struct tensor *tensor = &run->tensors.items[index];
    const struct tensor *baseline = run_find(comparison->baseline, tensor->name);
    parity_error *error = aligning->preparation->error;
    if (!can_be_aligned(baseline, tensor))
        return true;
    if (baseline->digest || tensor->digest)
        return fail(error, PARITY_BAD_POLICY,
                    "up_to_sign needs elements, which digests lack; compare it in full");
    struct negation *negation = arena_alloc(&copy->arena, 1, sizeof *negation);
    const struct operand items[] = {{baseline, 0}, {tensor, 0}};
    struct operands pair = {items, 2, rule->masks, .finite_only = true,
                            .progress = progress_uncounted(comparison->progress)};
    if (!negation)
        return fail_no_memory(error);
    if (!masks_merge(&pair.masks, &comparison->policy->masks, error) ||
        !signs_find(&pair, rule->up_to_sign, &copy->arena, &negation->signs, error))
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
    return run_compute_tensor(copy, &copy->tensors.items[index],
                              (struct computation){tensor, NULL, negation, negate}, error);
}

/* NULL on failure. */
static struct run *align_run(struct aligning *aligning, const struct run *run)
{
    struct preparation *preparation = aligning->preparation;
    struct run *copy = preparation_copy(preparation, run);
    for (size_t i = 0; copy && i < run->tensors.count; i++) {
        const char *name = run->tensors.items[i].name;
        const struct rule *rule = &selection_choose(preparation->selection, name).entry->rule;
        if (rule->up_to_sign && rule->kind->judge && !align_tensor(aligning, run, i, rule, copy)) {
            error_prefix(preparation->error, "%s: ", name);
            return NULL;
        }
    }
    return copy && run_finish(copy, preparation->error) ? copy : NULL;
}

static bool any_rule_aligns(const struct policy *policy)
{
    for (size_t i = 0; i < policy->entries.count; i++)
        if (policy->entries.items[i].rule.up_to_sign)
            return true;
    return false;
}

bool align_signs(struct preparation *preparation)
{
    struct comparison *comparison = preparation->comparison;
    struct evidence *evidence = &preparation->evidence;
    struct test_result *test = preparation->test;
    if (!any_rule_aligns(comparison->policy))
        return true;
    struct aligning aligning = {preparation, {.most = 8}, {.most = 8}};
    bool ok = (comparison->candidate = align_run(&aligning, comparison->candidate));
    for (size_t k = 0; ok && k < evidence->count; k++)
        ok = (evidence->runs[k] = align_run(&aligning, evidence->runs[k]));
    test_note_listed(test, "negated in the candidate, as up_to_sign allows", &aligning.negated);
    test_warn_listed(test,
                     "up_to_sign lets each element have any sign, since each vector has only one; "
                     "check whether rows or columns are meant",
                     &aligning.single);
    return ok;
}
