#include "framework/align/rearrange.h"

#include "framework/tensor/dtype.h"
#include "framework/tensor/gather.h"
#include "framework/tensor/tiling.h"

#include <string.h>

struct placement {
    uint64_t *offset, *count, *stride;
};

/* Gives the shard arrays of its own, which may then be changed. */
static bool spell_out(struct arena *arena, const struct tensor *tensor, struct shard *shard,
                      struct placement *own)
{
    size_t ndim = (size_t)tensor->shape.ndim;
    uint64_t *numbers = arena_alloc(arena, 3 * ndim, sizeof *numbers);
    if (!numbers)
        return false;
    *own = (struct placement){numbers, numbers + ndim, numbers + 2 * ndim};
    uint64_t stride[PARITY_MAX_DIMS];
    shard_strides(tensor, shard, stride);
    for (int d = 0; d < tensor->shape.ndim; d++) {
        own->offset[d] = shard_offset(shard, d);
        own->count[d] = shard_count(tensor, shard, d);
        own->stride[d] = stride[d];
    }
    shard->offset = own->offset;
    shard->count = own->count;
    shard->stride = own->stride;
    return true;
}

static bool settle(struct arena *arena, struct tensor *tensor)
{
    for (size_t i = 0; i < tensor->shards.count; i++)
        if (shard_is_dense(tensor, &tensor->shards.items[i]))
            tensor->shards.items[i].stride = NULL;
    return tensor_tile(tensor, arena);
}

/* False if the parts do not fit together. */
static bool joined_shape(const struct tensor *tensor, int dim, struct shape *shape)
{
    *shape = tensor->shape;
    shape->dims[dim] = 0;
    for (size_t i = 0; i < tensor->shards.count; i++) {
        const struct shard *part = &tensor->shards.items[i];
        for (int d = 0; d < shape->ndim; d++)
            if (d != dim && shard_count(tensor, part, d) != shape->dims[d])
                return false;
        shape->dims[dim] += shard_count(tensor, part, dim);
        if (!shape_is_valid(shape))
            return false;
    }
    return true;
}

static int compare_ranks(const void *a, const void *b)
{
    return ((const struct shard *)a)->rank - ((const struct shard *)b)->rank;
}

bool tensor_join(struct arena *arena, struct tensor *tensor, int dim)
{
    struct shape joined;
    if (!joined_shape(tensor, dim, &joined)) {
        tensor->defect = arena_format(
            arena, "its parts cannot be joined along dimension %d: they differ in another", dim);
        return tensor->defect != NULL;
    }
    ARRAY_SORT(&tensor->shards, compare_ranks);
    uint64_t end = 0;
    for (size_t i = 0; i < tensor->shards.count; i++) {
        struct placement own;
        if (!spell_out(arena, tensor, &tensor->shards.items[i], &own))
            return false;
        own.offset[dim] = end;
        end += own.count[dim];
    }
    tensor->shape = joined;
    tensor->in_parts = false;
    tensor->defect = NULL;
    return settle(arena, tensor);
}

struct permutation permutation_transposing(int ndim)
{
    struct permutation order = {.ndim = ndim};
    for (int d = 0; d < ndim; d++)
        order.from[d] = d < ndim - 2 ? d : 2 * ndim - 3 - d;
    return order;
}

static void reorder(uint64_t *numbers, const struct permutation *order)
{
    uint64_t old[PARITY_MAX_DIMS];
    memcpy(old, numbers, (size_t)order->ndim * sizeof *old);
    for (int d = 0; d < order->ndim; d++)
        numbers[d] = old[order->from[d]];
}

/* Without an order, the dimensions lose their names. */
static bool move_names(struct arena *arena, struct tensor *tensor, const struct permutation *order)
{
    const struct annotations *old = tensor->annotations;
    if (!old)
        return true;
    struct annotations moved = {.fills = old->fills, .resolution = old->resolution};
    for (int d = 0; order && d < order->ndim; d++) {
        moved.dimensions[d] = old->dimensions[order->from[d]];
        moved.is_time[d] = old->is_time[order->from[d]];
    }
    return (tensor->annotations = arena_copy(arena, &moved, 1, sizeof moved)) != NULL;
}

bool tensor_permute(struct arena *arena, struct tensor *tensor, const struct permutation *order)
{
    for (size_t i = 0; i < tensor->shards.count; i++) {
        struct placement own;
        if (!spell_out(arena, tensor, &tensor->shards.items[i], &own))
            return false;
        reorder(own.offset, order);
        reorder(own.count, order);
        reorder(own.stride, order);
    }
    reorder(tensor->shape.dims, order);
    return move_names(arena, tensor, order) && settle(arena, tensor);
}

bool shape_trimmed(const struct shape *own, const struct shape *other, struct shape *trimmed)
{
    *trimmed = own->ndim == 1 ? (struct shape){1, {shape_elements(other)}} : *other;
    if (trimmed->ndim != own->ndim || !shape_elements(other) || shape_equal(trimmed, own))
        return false;
    for (int d = 0; d < own->ndim; d++)
        if (own->dims[d] < trimmed->dims[d])
            return false;
    return true;
}

/* Keeps the box that has that corner and shape. */
static bool keep_box(struct arena *arena, struct tensor *tensor, const struct shape *corner,
                     const struct shape *shape)
{
    for (size_t i = 0; i < tensor->shards.count; i++) {
        struct shard *shard = &tensor->shards.items[i];
        struct placement own;
        if (!spell_out(arena, tensor, shard, &own))
            return false;
        for (int d = 0; d < shape->ndim; d++) {
            uint64_t before = corner->dims[d] - least_of(own.offset[d], corner->dims[d]);
            uint64_t dropped = least_of(before, own.count[d]);
            shard->position += dropped * own.stride[d] * dtype_info(tensor->dtype)->size;
            own.offset[d] = least_of(own.offset[d] + before - corner->dims[d], shape->dims[d]);
            own.count[d] = least_of(own.count[d] - dropped, shape->dims[d] - own.offset[d]);
        }
    }
    tensor->shape = *shape;
    return settle(arena, tensor);
}

bool tensor_trim(struct arena *arena, struct tensor *tensor, const struct shape *shape)
{
    return keep_box(arena, tensor, &(struct shape){0}, shape);
}

bool tensor_slice(struct arena *arena, struct tensor *tensor, int dim, uint64_t first, uint64_t end)
{
    struct shape corner = {0}, kept = tensor->shape;
    corner.dims[dim] = first;
    kept.dims[dim] = end - first;
    tensor->shards.items =
        arena_copy(arena, tensor->shards.items, tensor->shards.count, sizeof(struct shard));
    return tensor->shards.items && keep_box(arena, tensor, &corner, &kept);
}

/* One replica of a tensor as dense bytes: boxes do not survive a change of shape. */
struct flattened {
    struct storage storage;
    const struct tensor *tensor;
    size_t replica;
};

static bool read_flattened(struct storage *storage, uint64_t offset, size_t size, void *into,
                           parity_error *error)
{
    const struct flattened *flat = (const struct flattened *)storage;
    size_t element = dtype_info(flat->tensor->dtype)->size;
    return tensor_gather(flat->tensor, flat->replica, offset / element, size / element, into,
                         error);
}

static bool flatten(struct arena *arena, struct tensor *tensor)
{
    static const struct storage_ops ops = {.read = read_flattened};
    struct tensor *old = arena_copy(arena, tensor, 1, sizeof *tensor);
    struct flattened *flats = arena_alloc(arena, tensor->replicas, sizeof *flats);
    if (!old || !flats ||
        !(old->shards.items =
              arena_copy(arena, tensor->shards.items, tensor->shards.count, sizeof(struct shard))))
        return false;
    const struct tile *fullest = old->tiles;
    while (fullest->copies < old->replicas)
        fullest++;
    uint64_t size = tensor_bytes(old);
    for (size_t i = 0; i < old->replicas; i++) {
        flats[i] = (struct flattened){{.ops = &ops, .size = size}, old, i};
        tensor->shards.items[i] =
            (struct shard){.storage = &flats[i].storage, .rank = tile_shard(old, fullest, i)->rank};
    }
    return true;
}

bool tensor_reshape(struct arena *arena, struct tensor *tensor, const struct shape *shape)
{
    size_t kept = tensor->tile_count ? tensor->replicas : 0;
    bool is_dense = tensor->tile_count <= 1;
    for (size_t i = 0; i < kept; i++)
        is_dense &= !tensor->shards.items[i].stride;
    if (!is_dense && !flatten(arena, tensor))
        return false;
    tensor->shards.count = kept;
    for (size_t i = 0; i < kept; i++)
        tensor->shards.items[i].offset = tensor->shards.items[i].count = NULL;
    tensor->shape = *shape;
    return move_names(arena, tensor, NULL) && settle(arena, tensor);
}
