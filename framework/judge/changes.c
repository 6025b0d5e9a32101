/* Under --initial, every run is judged by what has changed in it since that one. */
#include "framework/judge/digests.h"
#include "framework/judge/preparation.h"
#include "framework/tensor/change.h"
#include "framework/tensor/dtype.h"

static bool check_shape(const struct run *initial, const struct tensor *tensor, parity_error *error)
{
    const struct tensor *own = run_find(initial, tensor->name);
    if (!own || !tensor_is_array(own))
        return true;
    if (own->defect)
        return fail(error, PARITY_BAD_FILE, "the initial run %s: %s: %s", initial->source,
                    own->name, own->defect);
    return shape_equal(&own->shape, &tensor->shape) ||
           fail(error, PARITY_BAD_FILE,
                "the initial run %s has %s in shape %s, the baseline in %s; give the run that the "
                "baseline started from",
                initial->source, own->name, shape_text(&own->shape).text,
                shape_text(&tensor->shape).text);
}

static const struct rule_kind *kind_for(const struct preparation *preparation, const char *name)
{
    return selection_choose(preparation->selection, name).entry->rule.kind;
}

/* The test is told of tensors that are judged as they are. */
static bool check_initial(const struct preparation *preparation)
{
    const struct comparison *comparison = preparation->comparison;
    struct test_result *test = preparation->test;
    parity_error *error = preparation->error;
    const struct run *initial = comparison->evidence->initial;
    struct listing unchanged = {.most = 4};
    size_t changed = 0;
    bool ok = true, shares_some = false;
    for (size_t i = 0; ok && i < comparison->baseline->tensors.count; i++) {
        const struct tensor *tensor = &comparison->baseline->tensors.items[i];
        bool is_shared = evidence_initial(comparison->evidence, tensor);
        shares_some |= is_shared;
        if (is_shared && !kind_for(preparation, tensor->name)->ignores_initial)
            changed++;
        else if (tensor_is_array(tensor) && dtype_epsilon(tensor->dtype) > 0 &&
                 (ok = check_shape(initial, tensor, error)))
            listing_add(&unchanged, "%s", tensor->name);
    }
    if (ok && changed)
        test_note(test, "all figures are of the change since %s%s%s", initial->source,
                  unchanged.count ? ", but for those of " : "",
                  unchanged.count ? listing_finish(&unchanged) : "");
    text_free(&unchanged.text);
    return ok &&
           (shares_some || fail(error, PARITY_BAD_FILE,
                                "the initial run %s has none of the baseline's floating-point "
                                "tensors; save it under the same names",
                                initial->source));
}

/* Digests are subtracted where they are judged. NULL on failure. */
static struct run *change_of(struct preparation *preparation, const struct run *run)
{
    struct run *change = preparation_copy(preparation, run);
    for (size_t i = 0; change && i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        const struct tensor *initial = evidence_initial(&preparation->evidence, tensor);
        const struct rule_kind *kind = initial ? kind_for(preparation, tensor->name) : NULL;
        if (kind && !kind->ignores_initial && !tensor->digest &&
            !digests_stand_in(preparation->comparison, tensor->name, kind) &&
            !run_compute_change(change, &change->tensors.items[i], tensor, initial,
                                preparation->error))
            return NULL;
    }
    return change && run_finish(change, preparation->error) ? change : NULL;
}

bool subtract_initial(struct preparation *preparation)
{
    struct comparison *comparison = preparation->comparison;
    struct evidence *evidence = &preparation->evidence;
    if (!evidence->initial)
        return true;
    bool ok = check_initial(preparation) &&
              (comparison->baseline = change_of(preparation, comparison->baseline)) &&
              (comparison->candidate = change_of(preparation, comparison->candidate));
    for (size_t k = 0; ok && k < evidence->count; k++)
        ok = (evidence->runs[k] = change_of(preparation, evidence->runs[k]));
    return ok;
}
