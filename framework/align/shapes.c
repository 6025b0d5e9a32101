/* Joining applies to every run, transposing and reshaping to the candidate, and trimming to
 * whichever side is padded. */
#include "framework/align/context.h"
#include "framework/align/rearrange.h"

static bool join_parts(struct align_context *context, struct run *run)
{
    struct listing joined = {.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        const struct align_step *step =
            tensor->in_parts ? context_match(context, ALIGN_JOIN, tensor->name) : NULL;
        int dim = !step ? -1 : step->dim < 0 ? step->dim + tensor->shape.ndim : step->dim;
        if (dim < 0 || dim >= tensor->shape.ndim || tensor->unsupported)
            continue;
        context_use(context, step);
        ok = tensor_join(run, tensor, dim) || fail_no_memory(context->error);
        if (!tensor->defect)
            listing_add(&joined, "%s (%zu parts along dimension %d)", tensor->name,
                        tensor->shards.count, dim);
    }
    return context_note(context, run, "joined", &joined) && ok;
}

bool align_joins(struct align_context *context)
{
    struct run *run;
    for (size_t i = 0; (run = context_run(context, i)); i++)
        if (!join_parts(context, run))
            return false;
    return true;
}

/* False if there is nothing to cut. A flattened tensor is cut to the other's number of elements. */
static bool find_trimmed_shape(const struct shape *own, const struct shape *other,
                               struct shape *trimmed)
{
    *trimmed = own->ndim == 1 ? (struct shape){1, {shape_elements(other)}} : *other;
    if (trimmed->ndim != own->ndim || !shape_elements(other) || shape_equal(trimmed, own))
        return false;
    for (int d = 0; d < own->ndim; d++)
        if (own->dims[d] < trimmed->dims[d])
            return false;
    return true;
}

static bool trim_baseline(const struct compared_runs *runs, struct tensor *tensor,
                          const struct shape *trimmed)
{
    for (size_t i = 0; i < runs->companion_count; i++) {
        struct tensor *twin = run_find(runs->companions[i], tensor->name);
        if (twin && !twin->defect && shape_equal(&twin->shape, &tensor->shape) &&
            !tensor_trim(runs->companions[i], twin, trimmed))
            return false;
    }
    return tensor_trim(runs->baseline, tensor, trimmed);
}

/* Changes `own` if the step calls for it. False without memory. */
static bool apply(struct align_context *context, const struct align_step *step, struct run *run,
                  struct tensor *own, const struct tensor *other)
{
    struct shape trimmed;
    switch (step->kind) {
    case ALIGN_TRANSPOSE:
        return own->shape.ndim < 2 || tensor_transpose(run, own);
    case ALIGN_TRIM:
        if (!find_trimmed_shape(&own->shape, &other->shape, &trimmed))
            return true;
        return run == context->runs->baseline ? trim_baseline(context->runs, own, &trimmed)
                                              : tensor_trim(run, own, &trimmed);
    default:
        return shape_equal(&own->shape, &other->shape) ||
               shape_elements(&own->shape) != shape_elements(&other->shape) ||
               tensor_reshape(run, own, &other->shape);
    }
}

static bool apply_all(struct align_context *context, enum align_kind kind, const char *verb,
                      struct run *run, const struct run *other_run)
{
    struct listing changed = {.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        struct tensor *own = &run->tensors.items[i];
        const struct align_step *step = context_match(context, kind, own->name);
        const struct tensor *other = step ? run_find(other_run, own->name) : NULL;
        if (!other || own->defect || other->defect)
            continue;
        struct shape before = own->shape;
        ok = apply(context, step, run, own, other) || fail_no_memory(context->error);
        if (kind == ALIGN_TRANSPOSE ? before.ndim < 2 : shape_equal(&before, &own->shape))
            continue;
        context_use(context, step);
        listing_add(&changed, "%s (%s to %s)", own->name, shape_text(&before).text,
                    shape_text(&own->shape).text);
    }
    return context_note(context, run, verb, &changed) && ok;
}

bool align_shapes(struct align_context *context)
{
    struct run *baseline = context->runs->baseline, *candidate = context->runs->candidate;
    return !candidate || (apply_all(context, ALIGN_TRANSPOSE, "transposed", candidate, baseline) &&
                          apply_all(context, ALIGN_TRIM, "trimmed", candidate, baseline) &&
                          apply_all(context, ALIGN_TRIM, "trimmed", baseline, candidate) &&
                          apply_all(context, ALIGN_RESHAPE, "reshaped", candidate, baseline));
}
