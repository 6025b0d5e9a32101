/* What Megatron-Core adds to PyTorch's distributed checkpoints. */
#ifndef FRAMEWORK_FORMATS_TRAINERS_MEGATRON_H
#define FRAMEWORK_FORMATS_TRAINERS_MEGATRON_H

#include "framework/formats/remarks.h"
#include "framework/formats/torch/file.h"

/* A tensor of shape [X, Y] in fragments of [x, y] may be saved as [X / x, Y / y, x * y]. Gives the
 * tensor the shape `whole`, and sets `fragment`. False if the two shapes do not fit. */
bool megatron_unflatten(struct tensor *tensor, const struct shape *whole, struct shape *fragment);

/* Adds a chunk of such a tensor, whose offset and count are as saved. */
bool megatron_add_flattened(struct run *run, struct tensor *tensor, const struct shape *fragment,
                            const struct shard *chunk, parity_error *error);

/* Walks an entry that is no tensor, of any distributed checkpoint. */
bool megatron_walk_entry(struct torch_file *file, const char *name, struct remarks *remarks,
                         parity_error *error);

/* A bucket of the distributed optimizer. Each of its shards needs the rank that wrote it. */
bool megatron_is_bucket(const struct tensor *tensor);
int megatron_group_of_bucket(const struct tensor *bucket);
int megatron_rank_of_file(const char *name);

/* Once all chunks are known: reads the buckets' padding as zeros, sets their layout, and adds their
 * state by parameter. */
bool megatron_settle_buckets(struct run *run, parity_error *error);

/* The last of those steps. A bucket's chunks that lie in `padding` hold no state. */
bool megatron_find_states(struct run *run, const struct storage *padding, parity_error *error);

#endif
