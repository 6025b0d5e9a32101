/* PyTorch's distributed checkpoints. The pickle `.metadata` gives each tensor's shape, and says
 * where in the .distcp files each of its chunks lies, as a whole torch.save file. */
#include "framework/formats/folder/folder.h"
#include "framework/formats/torch/tensor.h"
#include "framework/formats/torch/walk.h"

#include <jansson.h>
#include <string.h>

struct checkpoint {
    struct run *run;
    struct folder *folder;
    struct remarks remarks;
    json_t *files; /* by name: the index among the run's storages */
    int rank;      /* of the metadata, where each rank wrote its own */
};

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
    bool is_foreign;
    parity_dtype dtype = torch_dtype(type ? type : pickle_field(properties, "dtype"), &is_foreign);
    if (!pickle_shape(pickle_field(description, "size"), &shape))
        return refuse_metadata(error);
    const struct tensor *known = checkpoint->rank ? run_find(checkpoint->run, name) : NULL;
    if (known)
        return known->unsupported || shape_equal(&known->shape, &shape) || refuse_metadata(error);
    if (!dtype)
        return add_unsupported(checkpoint->run, name,
                               "numparity lacks its dtype; save it in another", error);
    if (is_foreign)
        listing_add(&checkpoint->remarks.as_bytes, "%s", name);
    return run_add_tensor(checkpoint->run, name, dtype, &shape, error) != NULL;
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

static bool place_chunk(struct checkpoint *checkpoint, struct tensor *tensor,
                        const struct shape *offset, struct extent extent, parity_error *error)
{
    struct torch_file file;
    struct torch_tensor chunk;
    bool ok = torch_file_open(&file, checkpoint->run, extent, error) &&
              torch_tensor_describe(&file, file.root, &chunk, error);
    if (ok && (chunk.kind != TORCH_DENSE || chunk.dtype != tensor->dtype ||
               chunk.shape.ndim != tensor->shape.ndim || offset->ndim != tensor->shape.ndim))
        ok = fail(error, PARITY_BAD_FILE, "it is not the tensor that the metadata describes");
    if (ok && shape_elements(&chunk.shape))
        ok = run_add_shard(checkpoint->run, tensor,
                           &(struct shard){chunk.storage, chunk.position, offset->dims,
                                           chunk.shape.dims, chunk.stride.dims, checkpoint->rank,
                                           file.big_endian},
                           error);
    torch_file_close(&file);
    return ok;
}

/* An entry that is no tensor may hold some, or NumPy arrays. Where each rank wrote its own
 * metadata, each may have its own entry of one name. */
static bool add_object(struct checkpoint *checkpoint, const char *name, struct extent extent,
                       parity_error *error)
{
    struct torch_file file = {0};
    struct text label = {0};
    text_format(&label, checkpoint->rank ? "%s#%d" : "%s", name, checkpoint->rank);
    bool ok = !label.failed || fail_no_memory(error);
    parity_error cause;
    if (ok && torch_file_open(&file, checkpoint->run, extent, &cause))
        ok = pickle_walk(checkpoint->run, &file, text_string(&label), &checkpoint->remarks, error);
    else if (ok)
        ok = add_unsupported(checkpoint->run, text_string(&label), cause.message, error);
    torch_file_close(&file);
    text_free(&label);
    return ok;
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
    if (tensor && tensor->unsupported)
        return true;
    const struct pickle *transform = pickle_item(pickle_field(place, "transform_descriptors"), 0);
    if (transform)
        return fail(error, PARITY_BAD_FILE,
                    "%s: it is encoded with '%s'; save it without extensions", file,
                    pickle_text(transform));
    if (!tensor)
        return add_object(checkpoint, name, extent, error) ||
               fail_within(error, "%s: the entry '%s': ", file, name);
    struct shape offset;
    if (!pickle_shape(corner, &offset))
        return refuse_metadata(error);
    return place_chunk(checkpoint, tensor, &offset, extent, error) ||
           fail_within(error, "%s: a chunk of '%s': ", file, tensor->name);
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
    struct checkpoint checkpoint = {run, folder, remarks_start(), json_object(), 0};
    bool ok = checkpoint.files || fail_no_memory(error);
    if (source_holds(folder->source, ".metadata"))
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
    json_decref(checkpoint.files);
    return remarks_finish(&checkpoint.remarks, ok ? run : NULL, error);
}

/* A .distcp file starts like a torch.save file, and only its name tells that it is many. */
static bool recognises(const struct source *source)
{
    return is_metadata(source) || (source->file && source_has_suffix(source, ".distcp"));
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    return folder_load_around(&dcp_format, run, source, error);
}

const struct format dcp_format = {"distributed checkpoint", recognises, load, load_folder};
