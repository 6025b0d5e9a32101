#include "framework/tensor/tiling.h"

#include "framework/tensor/coverage.h"

#include <stdlib.h>

static int compare_boxes(const struct tensor *tensor, const struct shard *a, const struct shard *b)
{
    int sign = !shard_elements(tensor, a) - !shard_elements(tensor, b);
    for (int d = 0; !sign && d < tensor->shape.ndim; d++)
        sign = order_of(shard_offset(a, d), shard_offset(b, d));
    for (int d = 0; !sign && d < tensor->shape.ndim; d++)
        sign = order_of(shard_count(tensor, a, d), shard_count(tensor, b, d));
    return sign;
}

static int compare_shards(const void *left, const void *right, void *tensor)
{
    const struct shard *a = left, *b = right;
    int sign = compare_boxes(tensor, a, b);
    return sign ? sign : (a->rank > b->rank) - (a->rank < b->rank);
}

/* A box that one rank holds twice is no replica: it starts a second tile, and so overlaps. */
static bool starts_tile(const struct tensor *tensor, size_t index)
{
    const struct shard *shard = &tensor->shards.items[index];
    return index == 0 || shard->rank == shard[-1].rank || compare_boxes(tensor, shard - 1, shard);
}

static struct tile make_tile(const struct tensor *tensor, size_t index, uint64_t reach)
{
    const struct shard *shard = &tensor->shards.items[index];
    uint64_t first = 0, last = 0;
    for (int d = 0; d < tensor->shape.ndim; d++) {
        uint64_t offset = shard_offset(shard, d);
        first = first * tensor->shape.dims[d] + offset;
        last = last * tensor->shape.dims[d] + offset + shard_count(tensor, shard, d) - 1;
    }
    return (struct tile){.shard = index, .first = first, .reach = last < reach ? reach : last + 1};
}

bool tensor_tile(struct tensor *tensor, struct arena *arena)
{
    size_t filled = tensor->shards.count, count = 0;
    if (filled > 1)
        qsort_r(tensor->shards.items, filled, sizeof(struct shard), compare_shards, tensor);
    while (filled && !shard_elements(tensor, &tensor->shards.items[filled - 1]))
        filled--;
    struct tile *tiles = arena_alloc(arena, filled, sizeof *tiles);
    if (!tiles)
        return false;
    tensor->replicas = 1;
    for (size_t i = 0; i < filled; i++) {
        if (starts_tile(tensor, i)) {
            tiles[count] = make_tile(tensor, i, count ? tiles[count - 1].reach : 0);
            count++;
        }
        if (++tiles[count - 1].copies > tensor->replicas)
            tensor->replicas = tiles[count - 1].copies;
    }
    tensor->tiles = tiles;
    tensor->tile_count = count;
    if (!tensor->defect)
        tensor->defect = coverage_defect(tensor, arena);
    return !arena->failed;
}

size_t tensor_first_tile(const struct tensor *tensor, uint64_t index)
{
    size_t low = 0, high = tensor->tile_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tensor->tiles[middle].reach > index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void lone_shard_init(struct lone_shard *lone, const struct tensor *tensor,
                     const struct shard *shard)
{
    struct shape shape = {.ndim = tensor->shape.ndim};
    for (int d = 0; d < shape.ndim; d++)
        shape.dims[d] = shard_count(tensor, shard, d);
    lone->shard = *shard;
    lone->shard.offset = lone->shard.count = NULL;
    lone->shard.stride = shard_is_dense(tensor, shard) ? NULL : shard->stride;
    lone->tile = (struct tile){.copies = 1, .reach = shape_elements(&shape)};
    lone->tensor = (struct tensor){.name = tensor->name,
                                   .dtype = tensor->dtype,
                                   .shape = shape,
                                   .annotations = tensor->annotations,
                                   .shards = {&lone->shard, 1, 1},
                                   .tiles = &lone->tile,
                                   .tile_count = 1,
                                   .replicas = 1};
}
