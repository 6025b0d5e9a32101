/* Joining applies to every run; transposing, permuting and reshaping apply to the candidate. */
#include "framework/align/context.h"
#include "framework/align/rearrange.h"

bool align_joins(struct align_context *context, struct run *run)
{
    struct listing joined = {.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        const struct align_step *step = context_match(context, ALIGN_JOIN, tensor->name);
        if (step && !tensor->in_parts && tensor->tile_count > 1)
            context_use(context, step); /* its parts said where they belong */
        step = tensor->in_parts ? step : NULL;
        int dim = !step ? -1 : step->dim < 0 ? step->dim + tensor->shape.ndim : step->dim;
        if (dim < 0 || dim >= tensor->shape.ndim || tensor->unsupported)
            continue;
        context_use(context, step);
        ok = tensor_join(&run->arena, tensor, dim) || fail_no_memory(context->error);
        if (!tensor->defect)
            listing_add(&joined, "%s (%zu parts along dimension %d)", tensor->name,
                        tensor->shards.count, dim);
    }
    return context_note(context, run, "joined", &joined) && ok;
}

static bool reorder_dimensions(struct align_context *context, enum align_kind kind,
                               const char *verb)
{
    struct run *run = context->runs->candidate;
    struct listing changed = {.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        struct tensor *own = &run->tensors.items[i];
        const struct align_step *step = context_step_for_pair(context, kind, own->name);
        struct shape before = own->shape;
        if (!step || before.ndim < 2)
            continue;
        struct permutation order =
            kind == ALIGN_PERMUTE ? step->permutation : permutation_transposing(before.ndim);
        if (order.ndim != before.ndim)
            continue;
        ok = context_may_move(context, step, own) &&
             (tensor_permute(&run->arena, own, &order) || fail_no_memory(context->error));
        context_list_change(context, step, &before, own, &changed);
    }
    return context_note(context, run, verb, &changed) && ok;
}

static bool reshape(struct align_context *context)
{
    struct run *run = context->runs->candidate;
    struct listing changed = {.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        struct tensor *own = &run->tensors.items[i];
        const struct align_step *step = context_step_for_pair(context, ALIGN_RESHAPE, own->name);
        if (!step)
            continue;
        struct shape before = own->shape;
        const struct shape *wanted = &run_find(context->runs->baseline, own->name)->shape;
        if (shape_equal(&before, wanted) || shape_elements(&before) != shape_elements(wanted))
            continue;
        /* A digest of the whole tensor knows only the order of its elements, which stays. */
        ok = (own->tile_count == 1 || context_may_move(context, step, own)) &&
             (tensor_reshape(&run->arena, own, wanted) || fail_no_memory(context->error));
        context_list_change(context, step, &before, own, &changed);
    }
    return context_note(context, run, "reshaped", &changed) && ok;
}

bool align_shapes(struct align_context *context)
{
    return !context->runs->candidate ||
           (reorder_dimensions(context, ALIGN_TRANSPOSE, "transposed") &&
            reorder_dimensions(context, ALIGN_PERMUTE, "permuted") && align_trim(context) &&
            reshape(context));
}
