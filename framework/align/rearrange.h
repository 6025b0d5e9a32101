/* Other views of a tensor's elements. Each leaves the tensor finished. False without memory. */
#ifndef FRAMEWORK_ALIGN_REARRANGE_H
#define FRAMEWORK_ALIGN_REARRANGE_H

#include "framework/align/alignment.h"
#include "framework/tensor/run.h"

/* Lays the parts of a tensor `in_parts` end to end, by rank. */
bool tensor_join(struct arena *arena, struct tensor *tensor, int dim);

/* The one that swaps the last two of at least two dimensions. */
struct permutation permutation_transposing(int ndim);

bool tensor_permute(struct arena *arena, struct tensor *tensor, const struct permutation *order);

/* False if there is nothing to cut. A flattened tensor is cut to the other's number of elements. */
bool shape_trimmed(const struct shape *own, const struct shape *other, struct shape *trimmed);

/* Keeps the start of each dimension. */
bool tensor_trim(struct arena *arena, struct tensor *tensor, const struct shape *shape);

/* Keeps the indices from `first` up to `end` of one dimension. The tensor may be a plain copy of
 * another, whose shards stay as they are. */
bool tensor_slice(struct arena *arena, struct tensor *tensor, int dim, uint64_t first,
                  uint64_t end);

/* The same elements in the same row-major order. */
bool tensor_reshape(struct arena *arena, struct tensor *tensor, const struct shape *shape);

#endif
