#include "framework/tensor/gather.h"

#include "framework/tensor/digest.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/tiling.h"

#include <stdlib.h>

/* Consecutive elements that also form a box. Any range is at most 2 * ndim - 1 of these. */
struct slab {
    uint64_t first, elements;
    struct shape corner, size;
    unsigned char *into;
};

struct gathering {
    const struct tensor *tensor;
    size_t replica;
    uint64_t pitch[PARITY_MAX_DIMS]; /* the tensor's own row-major strides */
    struct strided_copy copy;
    const struct box_copier *copier;
    struct storage *unchecked; /* the last one read */
};

static bool check_last_storage(struct gathering *gathering, parity_error *error)
{
    struct storage *storage = gathering->unchecked;
    return !storage || storage_check(storage, error);
}

static bool copy_overlap(struct gathering *gathering, const struct slab *slab,
                         const struct shard *shard, parity_error *error)
{
    const struct tensor *tensor = gathering->tensor;
    struct strided_copy *copy = &gathering->copy;
    uint64_t stride[PARITY_MAX_DIMS], from = 0, to = 0, size = copy->element_size;
    shard_strides(tensor, shard, stride);
    for (int d = 0; d < tensor->shape.ndim; d++) {
        uint64_t offset = shard_offset(shard, d), end = offset + shard_count(tensor, shard, d);
        uint64_t corner = slab->corner.dims[d], limit = corner + slab->size.dims[d];
        uint64_t low = offset > corner ? offset : corner, high = end < limit ? end : limit;
        if (low >= high)
            return true;
        /* Storage is always read forwards, so a reversed axis is written from its end. */
        bool is_reversed = stride_is_negative(stride[d]);
        uint64_t start = is_reversed ? high - 1 : low;
        int64_t pitch = (int64_t)(gathering->pitch[d] * size);
        from += (start - offset) * stride[d];
        to += (start - corner) * gathering->pitch[d];
        copy->axes[d] = (struct strided_axis){high - low, stride_length(stride[d]) * size,
                                              is_reversed ? -pitch : pitch};
    }
    if (shard->storage != gathering->unchecked && !check_last_storage(gathering, error))
        return false;
    copy->storage = gathering->unchecked = shard->storage;
    copy->axis_count = tensor->shape.ndim;
    copy->swap_size =
        shard->big_endian ? dtype_info(dtype_info(tensor->dtype)->component)->size : 0;
    uint64_t position = shard->position + from * size;
    const struct box_copier *copier = gathering->copier;
    return copier ? copier->copy(copier->context, copy, position, slab->into + to * size, error)
                  : strided_copy(copy, position, slab->into + to * size, error);
}

static bool copy_slab(struct gathering *gathering, const struct slab *slab, parity_error *error)
{
    const struct tensor *tensor = gathering->tensor;
    for (size_t i = tensor_first_tile(tensor, slab->first);
         i < tensor->tile_count && tensor->tiles[i].first < slab->first + slab->elements; i++)
        if (!copy_overlap(gathering, slab,
                          tile_shard(tensor, &tensor->tiles[i], gathering->replica), error))
            return false;
    return true;
}

bool tensor_gather_by(const struct box_copier *copier, const struct tensor *tensor, size_t replica,
                      uint64_t first, size_t count, void *into, parity_error *error)
{
    if (tensor->digest)
        return digest_refuse_reading(tensor, error);
    size_t size = dtype_info(tensor->dtype)->size;
    struct gathering gathering = {
        .tensor = tensor, .replica = replica, .copy.element_size = size, .copier = copier};
    shard_strides(tensor, &(struct shard){0}, gathering.pitch);
    bool ok = true;
    for (uint64_t done = 0; ok && done < count;) {
        struct slab slab = {first + done, .into = (unsigned char *)into + done * size};
        slab.elements =
            shape_cut_box(&tensor->shape, slab.first, count - done, &slab.corner, &slab.size);
        ok = copy_slab(&gathering, &slab, error);
        done += slab.elements;
    }
    free(gathering.copy.scratch);
    return ok && check_last_storage(&gathering, error);
}

bool tensor_gather(const struct tensor *tensor, size_t replica, uint64_t first, size_t count,
                   void *into, parity_error *error)
{
    return tensor_gather_by(NULL, tensor, replica, first, count, into, error);
}
