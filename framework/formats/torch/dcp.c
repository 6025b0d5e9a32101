/* PyTorch's distributed checkpoints. The pickle `.metadata` gives each tensor's shape, and says
 * where in the .distcp files each of its chunks lies. */
#include "framework/formats/torch/dcp.h"

#include "framework/formats/trainers/megatron.h"

#include <stdlib.h>
#include <string.h>

static bool is_metadata(const struct source *source)
{
    return source_starts_with(source, "\x80", 1) &&
           source_head_contains(source, "torch.distributed.checkpoint.metadata");
}

static bool refuse_metadata(parity_error *error)
{
    return fail(error, PARITY_BAD_FILE, "the metadata is damaged, or of a kind that is not known");
}

static bool declare_tensor(struct checkpoint *checkpoint, const char *name,
                           const struct pickle *description, parity_error *error)
{
    if (strstr(pickle_callee(description), "BytesStorageMetadata"))
        return true;
    const struct pickle *properties = pickle_field(description, "properties");
    const struct pickle *type = pickle_item(pickle_attributes(properties), 0);
    struct shape shape;
    parity_dtype dtype = torch_dtype(type ? type : pickle_field(properties, "dtype"));
    if (!pickle_shape(pickle_field(description, "size"), &shape))
        return refuse_metadata(error);
    torch_unpack_shape(dtype, &shape);
    const struct tensor *known = checkpoint->rank ? run_find(checkpoint->run, name) : NULL;
    if (known)
        return known->unsupported || !tensor_is_array(known) ||
               shape_equal(&known->shape, &shape) || refuse_metadata(error);
    if (!dtype)
        return add_unsupported(checkpoint->run, name,
                               "numparity lacks its dtype; save it in another", error);
    struct tensor *tensor = run_add_tensor(checkpoint->run, name, dtype, &shape, error);
    if (tensor && megatron_is_bucket(tensor))
        tensor->kind = TENSOR_BUCKET;
    return tensor != NULL;
}

static bool declare_flattened(struct checkpoint *checkpoint, const char *name,
                              const struct pickle *description, parity_error *error)
{
    const struct pickle *whole = pickle_field(description, "nd_reformulated_orig_global_shape");
    struct tensor *tensor = whole ? run_find(checkpoint->run, name) : NULL;
    if (!tensor || tensor->unsupported)
        return true;
    json_int_t index = (json_int_t)checkpoint->fragments.count;
    struct shape shape, *fragment = ARRAY_PUSH(&checkpoint->fragments);
    if (!fragment ||
        json_object_set_new_nocheck(checkpoint->flattened, name, json_integer(index)) != 0)
        return fail_no_memory(error);
    return (pickle_shape(whole, &shape) && megatron_unflatten(tensor, &shape, fragment)) ||
           refuse_metadata(error);
}

static struct storage *open_data(struct checkpoint *checkpoint, const char *name,
                                 parity_error *error)
{
    struct run *run = checkpoint->run;
    const json_t *known = json_object_get(checkpoint->files, name);
    if (known)
        return run->storages.items[json_integer_value(known)];
    struct source file;
    json_int_t index = (json_int_t)run->storages.count;
    bool ok = folder_open_named(checkpoint->folder, name, &file, error) &&
              source_give_file(&file, run, error) &&
              (json_object_set_new_nocheck(checkpoint->files, name, json_integer(index)) == 0 ||
               fail_no_memory(error));
    source_free(&file);
    return ok ? run->storages.items[index] : NULL;
}

static bool add_chunk(struct checkpoint *checkpoint, const struct pickle *index,
                      const struct pickle *place, parity_error *error)
{
    const char *name = pickle_text(pickle_field(index, "fqn"));
    const struct pickle *corner = pickle_field(index, "offset");
    struct tensor *tensor =
        corner && corner->kind != PICKLE_NONE ? run_find(checkpoint->run, name) : NULL;
    const char *file = pickle_text(pickle_field(place, "relative_path"));
    struct extent extent = {.storage = open_data(checkpoint, file, error)};
    if (!extent.storage)
        return false;
    if (!pickle_count(pickle_field(place, "offset"), &extent.position) ||
        !pickle_count(pickle_field(place, "length"), &extent.size))
        return refuse_metadata(error);
    if (extent.position + extent.size > extent.storage->size)
        return fail(error, PARITY_BAD_FILE, "%s: it is truncated; copy or download it again", file);
    if (tensor && (tensor->unsupported || !tensor_is_array(tensor)))
        return true;
    const struct pickle *transform = pickle_item(pickle_field(place, "transform_descriptors"), 0);
    if (transform)
        return fail(error, PARITY_BAD_FILE,
                    "%s: it is encoded with '%s'; save it without extensions", file,
                    pickle_text(transform));
    struct chunk chunk = {.name = name, .file = file, .extent = extent};
    if (!tensor)
        return dcp_add_object(checkpoint, &chunk, error) ||
               fail_within(error, "%s: the entry '%s': ", file, name);
    if (!pickle_shape(corner, &chunk.offset))
        return refuse_metadata(error);
    return dcp_add_chunk(checkpoint, tensor, &chunk, error) ||
           fail_within(error, "%s: a chunk of '%s': ", file, name);
}

static bool add_contents(struct checkpoint *checkpoint, const struct pickle *metadata,
                         const struct pickle_heap *heap, parity_error *error)
{
    enum { BETWEEN_TRIMS = 1024 };
    const struct pickle *tensors = pickle_field(metadata, "state_dict_metadata");
    const struct pickle *chunks = pickle_field(metadata, "storage_data");
    bool ok = (pickle_is(tensors, PICKLE_DICT) && pickle_is(chunks, PICKLE_DICT)) ||
              refuse_metadata(error);
    for (size_t i = 0; ok && i < tensors->count; i += 2) {
        if (i % BETWEEN_TRIMS == 0)
            heap_trim(heap);
        ok = declare_tensor(checkpoint, pickle_text(tensors->items[i]), tensors->items[i + 1],
                            error);
    }
    const struct pickle *megatron = pickle_field(metadata, "mcore_data");
    for (size_t i = 0; ok && pickle_is(megatron, PICKLE_DICT) && i < megatron->count; i += 2)
        ok = declare_flattened(checkpoint, pickle_text(megatron->items[i]), megatron->items[i + 1],
                               error);
    for (size_t i = 0; ok && i < chunks->count; i += 2) {
        if (i % BETWEEN_TRIMS == 0)
            heap_trim(heap);
        ok = add_chunk(checkpoint, chunks->items[i], chunks->items[i + 1], error);
    }
    return ok;
}

static bool read_if_metadata(struct checkpoint *checkpoint, const char *name, parity_error *error)
{
    struct source file;
    bool ok = folder_open_listed(checkpoint->folder, name, &file, error);
    if (ok && is_metadata(&file)) {
        struct pickles pickles = {.heap.may_spill = true};
        struct extent_cursor cursor = {.extent = extent_of(file.file)};
        const struct pickle *metadata = pickle_read(&pickles, &cursor, error);
        ok = metadata ? add_contents(checkpoint, metadata, &pickles.heap, error)
                      : fail_within(error, "%s: ", name);
        pickles_free(&pickles);
        checkpoint->rank++;
    }
    source_free(&file);
    return ok;
}

static bool load_folder(struct run *run, struct folder *folder, parity_error *error)
{
    struct checkpoint checkpoint = {.run = run,
                                    .folder = folder,
                                    .remarks = remarks_start(),
                                    .files = json_object(),
                                    .flattened = json_object()};
    bool ok = (checkpoint.files && checkpoint.flattened) || fail_no_memory(error);
    if (source_find(folder->source, ".metadata"))
        ok = ok && read_if_metadata(&checkpoint, ".metadata", error);
    else
        for (size_t i = 0; ok && i < folder->chosen.count; i++)
            ok = read_if_metadata(&checkpoint, folder->chosen.items[i], error);
    /* Data that the metadata does not name is left from an earlier save. */
    for (size_t i = 0; i < folder->chosen.count; i++)
        folder_take(folder, folder->chosen.items[i]);
    if (ok && !checkpoint.rank)
        ok = fail(error, PARITY_BAD_FILE,
                  "the checkpoint's .metadata is missing or truncated; name a folder that holds it "
                  "(copying with * leaves it behind), and check that the save finished");
    ok = ok && megatron_settle_buckets(run, error);
    json_decref(checkpoint.files);
    json_decref(checkpoint.flattened);
    json_decref(checkpoint.saved_offsets);
    safetensors_header_free(&checkpoint.header);
    free(checkpoint.fragments.items);
    return remarks_finish(&checkpoint.remarks, ok ? run : NULL, error);
}

/* A .distcp file starts like a torch.save file, and only its name tells that it is many. */
static bool recognises(const struct source *source)
{
    return is_metadata(source) || (source->file && string_ends_with(source->path, ".distcp"));
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    return folder_load_around(&dcp_format, run, source, error);
}

const struct format dcp_format = {"distributed checkpoint", recognises, load, load_folder};
