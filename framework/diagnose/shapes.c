/* What can be said of two tensors whose shapes differ. */
#include "framework/diagnose/detector_context.h"

#include <inttypes.h>

const char *hint_at_length(const struct detector_context *context)
{
    const struct tensor_result *result = context->result;
    struct arena *arena = context->arena;
    double ranks = context->input->ranks.count;
    const struct shape *b = &result->shape, *c = result->candidate_shape;
    int dim = 0, differing = 0;
    for (int d = 0; d < b->ndim && b->ndim == c->ndim; d++)
        if (b->dims[d] != c->dims[d] && differing++ == 0)
            dim = d;
    if (differing != 1 || b->dims[dim] == 0 || c->dims[dim] == 0)
        return NULL;
    /* A tensor with a defect may have the shape of one of its parts. */
    if (context->baseline->defect || context->candidate->defect)
        return NULL;
    if (tensor_annotations(context->baseline)->is_time[dim] ||
        tensor_annotations(context->candidate)->is_time[dim])
        return "Likely: one run ended early, or wrote its output at other times.";
    uint64_t whole = b->dims[dim], part = c->dims[dim];
    dim += result->one_based;
    uint64_t times = whole % part == 0 ? whole / part : part % whole == 0 ? part / whole : 0;
    bool fits_ranks = times && ranks > 1 && fmod(ranks, (double)times) == 0;
    if (times && part < whole)
        return arena_format(arena,
                            "Likely: one of %" PRIu64 " %s along dimension %d, never gathered.",
                            times, fits_ranks ? "shards" : "parts", dim);
    if (times)
        return arena_format(
            arena, "Likely: %" PRIu64 " %s joined along dimension %d as if they were parts.", times,
            fits_ranks ? "replicas" : "copies", dim);
    return arena_format(
        arena, "Likely: padding, or a remainder that was dropped, along dimension %d.", dim);
}

void examine_shapes(struct detector_context *context)
{
    if (context->metrics->rel_norm <= context->noise.scatter &&
        !context->metrics->non_finite_mismatched && !context->metrics->mask_mismatched)
        context->result->diagnosis.hint = "The elements agree in order: one side was reshaped.";
    else
        detect_transposed(context);
}
