/* A copy of the candidate among the evidence would excuse whatever is wrong with it. */
#include "framework/judge/preparation.h"
#include "framework/measure/statistics.h"
#include "framework/tensor/dtype.h"

/* Honest evidence nearly always differs within so many elements of some tensor. */
enum { GLANCE = 4096 };

/* What cannot be compared is left to judging, which says what is wrong with it. */
static bool differs(const struct tensor *a, const struct tensor *b, uint64_t limit,
                    struct progress progress)
{
    if (!b || a->defect || b->defect || !tensor_is_array(a) || !tensor_is_array(b) ||
        dtype_epsilon(a->dtype) == 0 || shape_elements(&a->shape) == 0 ||
        !shape_equal(&a->shape, &b->shape))
        return false;
    const struct operand items[] = {{a, 0}, {b, 0}};
    struct operands pair = {items, 2, .limit = limit < shape_elements(&a->shape) ? limit : 0,
                            .progress = progress_uncounted(progress)};
    struct metrics metrics;
    return !placed_statistics.pair(&pair, (struct allowance){0}, &metrics, NULL, NULL) ||
           metrics.max_abs.value > 0 || metrics.non_finite_mismatched > 0;
}

static bool runs_differ(const struct run *a, const struct run *b, struct progress progress)
{
    const uint64_t limits[] = {GLANCE, UINT64_MAX};
    for (size_t pass = 0; pass < COUNT_OF(limits); pass++)
        for (size_t i = 0; i < a->tensors.count; i++) {
            const struct tensor *tensor = &a->tensors.items[i];
            if (differs(tensor, run_find(b, tensor->name), limits[pass], progress))
                return true;
        }
    return false;
}

/* A run with the baseline's values excuses nothing, and the rule has its own word on it. */
static bool is_copy(const struct run *run, const struct comparison *comparison)
{
    return !runs_differ(run, comparison->candidate, comparison->progress) &&
           runs_differ(run, comparison->baseline, comparison->progress);
}

/* It is an error if none remains. */
bool set_aside_own_evidence(struct preparation *preparation)
{
    const struct comparison *comparison = preparation->comparison;
    const struct evidence all = preparation->evidence, *evidence = &all;
    struct evidence *rest = &preparation->evidence;
    struct test_result *test = preparation->test;
    if (evidence->count == 0 || evidence->is_from_fixture)
        return true;
    rest->count = 0;
    for (size_t k = 0; k < evidence->count; k++) {
        if (!is_copy(evidence->runs[k], comparison)) {
            rest->runs[rest->count++] = evidence->runs[k];
            continue;
        }
        rest->has_reference &= !evidence_is_reference(evidence, k);
        test_warn(test, "%s %s has the candidate's values, so it is set aside",
                  evidence_role(evidence, k), evidence->runs[k]->source);
    }
    return rest->count > 0 ||
           fail(preparation->error, PARITY_BAD_FILE,
                "every reference and noise run has the candidate's values, and it cannot be its "
                "own evidence; give runs of the baseline with perturbed inputs or in f64");
}
