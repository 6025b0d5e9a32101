/* How a tensor's shards cover it. */
#ifndef FRAMEWORK_TENSOR_TILING_H
#define FRAMEWORK_TENSOR_TILING_H

#include "framework/tensor/run.h"

/* Sorts the shards and sets tiles, replicas and defect. False without memory. */
bool tensor_tile(struct tensor *tensor, struct arena *arena);

/* The first tile that may hold element `index` or a later one. */
size_t tensor_first_tile(const struct tensor *tensor, uint64_t index);

/* The tile's copy for that replica; its first, if it has too few. */
static inline const struct shard *tile_shard(const struct tensor *tensor, const struct tile *tile,
                                             size_t replica)
{
    return &tensor->shards.items[tile->shard + (replica < tile->copies ? replica : 0)];
}

/* A shard's elements as a tensor of their own. */
struct lone_shard {
    struct tensor tensor;
    struct shard shard;
    struct tile tile;
};

void lone_shard_init(struct lone_shard *lone, const struct tensor *tensor,
                     const struct shard *shard);

#endif
