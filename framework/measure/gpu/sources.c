#include "framework/measure/gpu/sources.h"

#include "framework/tensor/change.h"
#include "framework/tensor/tiling.h"

static const struct shard *shard_of(const struct operand *operand, size_t tile)
{
    return tile_shard(operand->tensor, &operand->tensor->tiles[tile], operand->replica);
}

const struct gpu_memory *operand_memory(const struct operand *operand, size_t tile)
{
    return storage_gpu_memory(shard_of(operand, tile)->storage);
}

static bool is_readable(const struct operand *operand, uint64_t elements)
{
    const struct tensor *tensor = operand->tensor;
    return elements > 0 && tensor->tiles && !tensor->defect && !tensor->digest &&
           operand->replica < tensor->replicas && shape_elements(&tensor->shape) == elements;
}

/* Replaces a change from the one initial tensor by what has changed. It may not be a view of one.
 */
static bool undo_change(struct operand *operand, const struct tensor **initial)
{
    const struct shard *shard = shard_of(operand, 0);
    size_t replica;
    const struct computation *change = storage_computation(shard->storage, &replica);
    uint64_t elements = shape_elements(&operand->tensor->shape);
    if (!computation_is_plain_change(change) || (*initial && *initial != change->other) ||
        operand->tensor->tile_count > 1 || shard->stride || shard->position ||
        operand->tensor->dtype != change->source->dtype ||
        !is_readable(&(struct operand){change->source, replica}, elements) ||
        !is_readable(&(struct operand){change->other, 0}, elements))
        return false;
    *operand = (struct operand){change->source, replica};
    *initial = change->other;
    return true;
}

bool gpu_sources_find(const struct operands *operands, struct gpu_sources *sources)
{
    uint64_t elements = shape_elements(&operands->items[0].tensor->shape);
    const struct tensor *initial = NULL;
    if (operands->count > MOST_OPERANDS)
        return false;
    *sources = (struct gpu_sources){.count = operands->count};
    for (size_t k = 0; k < operands->count; k++) {
        sources->items[k] = operands->items[k];
        if (!is_readable(&sources->items[k], elements))
            return false;
        sources->changes |= (unsigned)undo_change(&sources->items[k], &initial) << k;
    }
    if (initial)
        sources->items[sources->count++] = (struct operand){initial, 0};
    for (size_t k = 0; k < sources->count; k++) {
        if (initial && values_per_element(sources->items[k].tensor) != values_per_element(initial))
            return false;
        if (!sources->leading)
            sources->leading = operand_memory(&sources->items[k], 0);
    }
    return sources->leading;
}
