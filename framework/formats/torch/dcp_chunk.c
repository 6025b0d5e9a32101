/* A chunk is a whole torch.save file, or an entry of the safetensors data that ends its file. */
#include "framework/base/json_values.h"
#include "framework/formats/torch/dcp.h"
#include "framework/formats/torch/walk.h"
#include "framework/formats/trainers/megatron.h"

#include <string.h>

static bool refuse_chunk(parity_error *error)
{
    return fail(error, PARITY_BAD_FILE, "it is not the tensor that the metadata describes");
}

static bool give_up(struct tensor *tensor, const char *why)
{
    tensor->unsupported = true;
    tensor->defect = why;
    return true;
}

static bool place(struct checkpoint *checkpoint, struct tensor *tensor, const struct chunk *chunk,
                  const struct shape *size, struct shard shard, parity_error *error)
{
    const json_t *flattened = json_object_get(checkpoint->flattened, tensor->name);
    struct shape offset = chunk->offset;
    if (offset.ndim)
        torch_unpack_shape(tensor->dtype, &offset);
    else
        offset.ndim = tensor->dtype == PARITY_F4_E2M1;
    if (size->ndim != tensor->shape.ndim + (flattened != NULL) || offset.ndim != size->ndim)
        return refuse_chunk(error);
    if (!shape_elements(size))
        return true;
    shard.offset = offset.dims;
    shard.count = size->dims;
    shard.rank =
        tensor->kind == TENSOR_BUCKET ? megatron_rank_of_file(chunk->file) : checkpoint->rank;
    return flattened
               ? megatron_add_flattened(checkpoint->run, tensor,
                                        &checkpoint->fragments.items[json_integer_value(flattened)],
                                        &shard, error)
               : run_add_shard(checkpoint->run, tensor, &shard, error);
}

/* torchao's wrapper for training in float8 stands for the plain tensor in it, from which it
 * derives all else. */
static bool unwrap(struct torch_file *file, struct torch_tensor *wrapper)
{
    struct torch_tensor inner;
    if (!strstr(wrapper->subclass, "WeightWithDynamicFloat8CastTensor") ||
        !torch_tensor_describe(file, pickle_field(wrapper->attributes, "_tensor"), &inner, NULL) ||
        inner.kind != TORCH_DENSE || !shape_equal(&inner.shape, &wrapper->shape))
        return false;
    *wrapper = inner;
    return true;
}

/* Any other subclass is read as its inner tensors, and nothing says how those are sharded. */
static bool add_subclass(struct checkpoint *checkpoint, struct tensor *tensor,
                         struct torch_file *file, const struct torch_tensor *wrapper,
                         parity_error *error)
{
    if (!shape_equal(&wrapper->shape, &tensor->shape) || tensor->shards.count)
        return give_up(tensor, "it is a tensor subclass in several chunks, whose inner tensors "
                               "nothing places; save its .dequantize()");
    *tensor = (struct tensor){.name = tensor->name,
                              .kind = TENSOR_SETTING,
                              .dtype = PARITY_U8,
                              .shape = {1, {0}},
                              .setting = arena_string(&checkpoint->run->arena, wrapper->subclass)};
    return (tensor->setting || fail_no_memory(error)) &&
           pickle_walk(file, file->root, tensor->name, WALK_RESULTS, &checkpoint->remarks, error);
}

static bool add_pickled(struct checkpoint *checkpoint, struct tensor *tensor,
                        const struct chunk *chunk, struct torch_file *file, parity_error *error)
{
    struct torch_tensor found;
    if (!torch_tensor_describe(file, file->root, &found, error))
        return false;
    if (found.kind == TORCH_WRAPPER && !unwrap(file, &found))
        return add_subclass(checkpoint, tensor, file, &found, error);
    if (found.kind == TORCH_UNSUPPORTED)
        return give_up(tensor, found.why_unsupported);
    if (found.foreign_dtype)
        return give_up(tensor, "it is a transposed view of packed f4; save a contiguous tensor");
    if (found.kind != TORCH_DENSE || found.dtype != tensor->dtype)
        return refuse_chunk(error);
    return place(checkpoint, tensor, chunk, &found.shape, torch_tensor_shard(file, &found, -1),
                 error);
}

static bool read_header(struct checkpoint *checkpoint, struct extent extent, parity_error *error)
{
    safetensors_header_free(&checkpoint->header);
    json_decref(checkpoint->saved_offsets);
    checkpoint->saved_offsets = NULL;
    checkpoint->headed_file = extent.storage;
    if (!safetensors_header_read(extent.storage, extent.position, &checkpoint->header, error))
        return false;
    const char *offsets = safetensors_metadata(&checkpoint->header, "DCP_SHARDING_INFO");
    checkpoint->saved_offsets = offsets ? json_loads(offsets, 0, NULL) : NULL;
    safetensors_sort_by_name(&checkpoint->header);
    return true;
}

/* Of two chunks of one tensor in one file, the writer keeps only the last. */
static bool add_safetensors(struct checkpoint *checkpoint, struct tensor *tensor,
                            const struct chunk *chunk, parity_error *error)
{
    if (checkpoint->headed_file != chunk->extent.storage &&
        !read_header(checkpoint, chunk->extent, error))
        return false;
    const struct safetensors_entry *entry = safetensors_find(&checkpoint->header, tensor->name);
    const json_t *saved =
        json_object_get(json_object_get(checkpoint->saved_offsets, tensor->name), "saved_offsets");
    if (!entry || entry->dtype != tensor->dtype || entry->foreign_dtype)
        return refuse_chunk(error);
    struct shape offset, size = safetensors_shape(entry);
    if (!json_counts(saved, offset.dims, PARITY_MAX_DIMS, &offset.ndim) ||
        !shape_equal(&offset, &chunk->offset))
        return give_up(tensor, "its writer kept only one of a file's chunks; save it in the "
                               "default serialization format");
    struct shard shard;
    return safetensors_shard(checkpoint->run, chunk->extent.storage, entry, &shard, error) &&
           place(checkpoint, tensor, chunk, &size, shard, error);
}

static bool starts_safetensors(struct extent extent)
{
    char head[sizeof(uint64_t) + 1];
    return storage_read(extent.storage, extent.position, sizeof head, head, NULL) &&
           memcmp(head + 4, "\0\0\0\0{", 5) == 0 && memcmp(head, ARCHIVE_MAGIC, 4) != 0;
}

bool dcp_add_chunk(struct checkpoint *checkpoint, struct tensor *tensor, const struct chunk *chunk,
                   parity_error *error)
{
    if (starts_safetensors(chunk->extent))
        return add_safetensors(checkpoint, tensor, chunk, error);
    struct torch_file file;
    bool ok = torch_file_open(&file, checkpoint->run, chunk->extent, error) &&
              add_pickled(checkpoint, tensor, chunk, &file, error);
    torch_file_close(&file);
    return ok;
}

/* An entry that is no tensor may hold some, or NumPy arrays, or numbers. Where each rank wrote its
 * own metadata, each may have its own entry of one name. */
bool dcp_add_object(struct checkpoint *checkpoint, const struct chunk *chunk, parity_error *error)
{
    struct torch_file file = {0};
    struct text label = {0};
    text_format(&label, checkpoint->rank ? "%s#%d" : "%s", chunk->name, checkpoint->rank);
    bool ok = !label.failed || fail_no_memory(error);
    parity_error cause;
    if (ok && torch_file_open(&file, checkpoint->run, chunk->extent, &cause))
        ok = megatron_walk_entry(&file, text_string(&label), &checkpoint->remarks, error);
    else if (ok)
        ok = add_unsupported(checkpoint->run, text_string(&label), cause.message, error);
    torch_file_close(&file);
    text_free(&label);
    return ok;
}
