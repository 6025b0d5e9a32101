#include "framework/base/number.h"
#include "framework/tensor/digest.h"
#include "framework/tensor/dtype.h"

#include <inttypes.h>

uint64_t shard_elements(const struct tensor *tensor, const struct shard *shard)
{
    uint64_t elements = 1;
    for (int d = 0; d < tensor->shape.ndim; d++)
        elements *= shard_count(tensor, shard, d);
    return elements;
}

void shard_strides(const struct tensor *tensor, const struct shard *shard,
                   uint64_t stride[PARITY_MAX_DIMS])
{
    uint64_t dense = 1;
    for (int d = tensor->shape.ndim - 1; d >= 0; d--) {
        stride[d] = shard->stride ? shard->stride[d] : dense;
        dense *= shard_count(tensor, shard, d);
    }
}

static bool check_box(const struct tensor *tensor, const struct shard *shard, parity_error *error)
{
    for (int d = 0; d < tensor->shape.ndim; d++) {
        uint64_t offset = shard_offset(shard, d), count = shard_count(tensor, shard, d);
        if (offset > tensor->shape.dims[d] || count > tensor->shape.dims[d] - offset)
            return fail(error, PARITY_BAD_FILE,
                        "a shard of '%s' lies outside its shape %s: it holds %" PRIu64
                        " from %" PRIu64 " on in dimension %d",
                        tensor->name, shape_text(&tensor->shape).text, count, offset, d);
    }
    return true;
}

uint64_t shard_end(const struct tensor *tensor, const struct shard *shard)
{
    uint64_t stride[PARITY_MAX_DIMS], end = 1, before = 0, size = dtype_info(tensor->dtype)->size;
    shard_strides(tensor, shard, stride);
    bool overflows = false;
    for (int d = 0; d < tensor->shape.ndim; d++) {
        uint64_t count = shard_count(tensor, shard, d), step;
        if (!count)
            return 0;
        uint64_t *reach = stride_is_negative(stride[d]) ? &before : &end;
        overflows |= __builtin_mul_overflow(count - 1, stride_length(stride[d]), &step);
        overflows |= __builtin_add_overflow(*reach, step, reach);
    }
    if (tensor->digest)
        return shard->position + digest_size(tensor->digest->buckets);
    overflows |= before > shard->position / size;
    overflows |= __builtin_mul_overflow(end, size, &end);
    overflows |= __builtin_add_overflow(end, shard->position, &end);
    return overflows ? UINT64_MAX : end;
}

static bool check_extent(const struct tensor *tensor, const struct shard *shard,
                         parity_error *error)
{
    return shard_end(tensor, shard) <= shard->storage->size ||
           fail(error, PARITY_BAD_FILE,
                "'%s' reaches beyond the %s bytes that hold it: the file is truncated or damaged; "
                "copy or download it again",
                tensor->name, number_grouped(shard->storage->size).text);
}

bool shard_is_dense(const struct tensor *tensor, const struct shard *shard)
{
    uint64_t dense = 1;
    for (int d = tensor->shape.ndim - 1; shard->stride && d >= 0; d--) {
        uint64_t count = shard_count(tensor, shard, d);
        if (count > 1 && shard->stride[d] != dense)
            return false;
        dense *= count;
    }
    return true;
}

static const uint64_t *keep(struct run *run, const uint64_t *items, int ndim)
{
    return items ? arena_copy(&run->arena, items, (size_t)ndim, sizeof *items) : NULL;
}

bool run_add_flat_range(struct run *run, struct tensor *tensor, const struct shard *box,
                        uint64_t first, uint64_t count, parity_error *error)
{
    struct shape within = tensor->shape, corner, size;
    for (int d = 0; d < within.ndim; d++)
        within.dims[d] = shard_count(tensor, box, d);
    if (count > shape_elements(&within) || first > shape_elements(&within) - count)
        return fail(error, PARITY_BAD_FILE, "a flattened range of '%s' lies outside its shape %s",
                    tensor->name, shape_text(&tensor->shape).text);
    struct shard piece = *box;
    piece.offset = corner.dims;
    piece.count = size.dims;
    piece.stride = NULL;
    for (uint64_t done = 0, taken; done < count; done += taken) {
        taken = shape_cut_box(&within, first + done, count - done, &corner, &size);
        for (int d = 0; d < within.ndim; d++)
            corner.dims[d] += shard_offset(box, d);
        piece.position = box->position + done * dtype_info(tensor->dtype)->size;
        if (!run_add_shard(run, tensor, &piece, error))
            return false;
    }
    return true;
}

/* In the arena, since millions of small blocks would fragment the heap that a parser reuses. */
bool run_append_shard(struct run *run, struct tensor *tensor, const struct shard *shard,
                      parity_error *error)
{
    size_t count = tensor->shards.count;
    if (count == tensor->shards.capacity) {
        size_t capacity = count ? 2 * count : 1;
        struct shard *items = arena_alloc(&run->arena, capacity, sizeof *items);
        if (!items)
            return fail_no_memory(error);
        for (size_t i = 0; i < count; i++)
            items[i] = tensor->shards.items[i];
        tensor->shards.items = items;
        tensor->shards.capacity = capacity;
    }
    tensor->shards.items[tensor->shards.count++] = *shard;
    return !run->arena.failed || fail_no_memory(error);
}

bool run_add_shard(struct run *run, struct tensor *tensor, const struct shard *shard,
                   parity_error *error)
{
    if (!check_box(tensor, shard, error) || !check_extent(tensor, shard, error))
        return false;
    struct shard copy = *shard;
    copy.offset = keep(run, shard->offset, tensor->shape.ndim);
    copy.count = keep(run, shard->count, tensor->shape.ndim);
    copy.stride =
        shard_is_dense(tensor, shard) ? NULL : keep(run, shard->stride, tensor->shape.ndim);
    return run_append_shard(run, tensor, &copy, error);
}
