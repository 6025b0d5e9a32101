#include "framework/rules/evidence.h"

#include "framework/tensor/dtype.h"

bool evidence_add(struct evidence *evidence, struct run *run, bool is_reference,
                  parity_error *error)
{
    if (!run)
        return false;
    if (evidence->count == EVIDENCE_MOST_RUNS) {
        run_free(run);
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` takes at most %d runs beside the baseline; drop some",
                    EVIDENCE_MOST_RUNS);
    }
    evidence->runs[evidence->count++] = run;
    evidence->has_reference |= is_reference;
    return true;
}

const char *evidence_role(const struct evidence *evidence, size_t run)
{
    return evidence_is_reference(evidence, run) ? "the reference" : "the noise run";
}

bool evidence_refuse_excuse(const struct evidence *evidence, size_t run, const char *finding,
                            parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "the candidate passes only thanks to %s %s, which is an outlier among "
                "the other runs: %s; leave it out, or add runs like it if it is correct%s",
                evidence_role(evidence, run), evidence->runs[run]->source, finding,
                evidence_is_reference(evidence, run)
                    ? ""
                    : ". If every noise run is the baseline's own code, say so with --perturbed");
}

static bool check_fit(const struct tensor *tensor, const struct tensor *baseline,
                      parity_dtype narrowest, parity_error *error)
{
    if (!tensor)
        return fail(error, PARITY_BAD_FILE,
                    "it lacks this tensor; record it there too, or give the tensor another rule");
    if (tensor->defect)
        return fail(error, PARITY_BAD_FILE, "%s", tensor->defect);
    if (!shape_equal(&tensor->shape, &baseline->shape))
        return fail(error, PARITY_BAD_FILE, "it has shape %s, the baseline %s",
                    shape_text(&tensor->shape).text, shape_text(&baseline->shape).text);
    const struct dtype_info *own = dtype_info(tensor->dtype), *least = dtype_info(narrowest);
    return (own->kind == dtype_info(baseline->dtype)->kind &&
            own->fraction_bits >= least->fraction_bits) ||
           fail(error, PARITY_BAD_FILE,
                "it has dtype %s, and needs the compared tensors' %s or a wider one", own->name,
                least->name);
}

bool evidence_find(const struct evidence *evidence, const struct tensor *baseline,
                   parity_dtype narrowest, const struct tensor *found[EVIDENCE_MOST_RUNS],
                   parity_error *error)
{
    if (!evidence || evidence->count == 0)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` has no noise to measure; give a --reference "
                    "or --noise run, or choose another rule");
    for (size_t k = 0; k < evidence->count; k++) {
        found[k] = run_find(evidence->runs[k], baseline->name);
        if (!check_fit(found[k], baseline, narrowest, error))
            return fail_within(error, "%s %s: ", evidence_role(evidence, k),
                               evidence->runs[k]->source);
    }
    return true;
}

const struct tensor *evidence_initial(const struct evidence *evidence, const struct tensor *tensor)
{
    const struct tensor *initial =
        evidence && evidence->initial ? run_find(evidence->initial, tensor->name) : NULL;
    bool fits = initial && tensor_is_array(initial) && tensor_is_array(tensor) && !tensor->defect &&
                dtype_epsilon(tensor->dtype) > 0 && dtype_info(tensor->dtype)->size > 1 &&
                shape_equal(&initial->shape, &tensor->shape) &&
                dtype_info(initial->dtype)->kind == dtype_info(tensor->dtype)->kind;
    return fits && !initial->defect ? initial : NULL;
}

size_t evidence_list(const struct evidence *evidence, struct run *runs[EVIDENCE_MOST_RUNS + 1])
{
    for (size_t k = 0; k < evidence->count; k++)
        runs[k] = evidence->runs[k];
    runs[evidence->count] = evidence->initial;
    return evidence->count + (evidence->initial != NULL);
}

void evidence_free(struct evidence *evidence)
{
    for (size_t k = 0; k < evidence->count; k++)
        run_free(evidence->runs[k]);
    run_free(evidence->initial);
    *evidence = (struct evidence){0};
}
