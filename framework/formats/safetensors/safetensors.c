/* safetensors: plain, and as PyTorch's distributed writer leaves them, one file for each rank. */
#include "framework/base/json_cursor.h"
#include "framework/base/json_values.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/folder/parts.h"
#include "framework/formats/remarks.h"
#include "framework/formats/safetensors/header.h"

#include <string.h>

/* Some keys only say how the file was written. */
static bool add_setting(struct run *run, struct safetensors_note note, parity_error *error)
{
    if (!strcmp(note.key, "format") || !strcmp(note.key, "numparity") ||
        !strncmp(note.key, "DCP_", 4))
        return true;
    const char *name = arena_format(&run->arena, "__metadata__.%s", note.key);
    struct text text = {0};
    text_format(&text, "'%s'", note.value);
    bool ok = name ? run_find(run, name) || add_text_setting(run, name, &text, error)
                   : fail_no_memory(error);
    text_free(&text);
    return ok;
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct safetensors_header header;
    bool ok = safetensors_header_read(source->file, 0, &header, error);
    for (size_t i = 0; ok && i < header.entries.count; i++)
        ok = safetensors_add(run, source->file, &header.entries.items[i], error);
    for (size_t i = 0; ok && i < header.metadata.count; i++)
        ok = add_setting(run, header.metadata.items[i], error);
    safetensors_header_free(&header);
    return ok;
}

const struct format safetensors_format = {"safetensors", safetensors_recognises, load, NULL};

/* One rank's file, whose metadata gives each entry's offsets but not the tensor's shape. */
struct placing {
    struct run *run;
    struct storage *file;
    int rank;
    struct safetensors_header header; /* with its entries by name */
    size_t placed;
};

static bool refuse_offsets(parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "its DCP_SHARDING_INFO does not match its tensors: the file is damaged");
}

static bool place_entry(struct json_cursor *cursor, const char *name, void *context,
                        parity_error *error)
{
    struct placing *placing = context;
    const struct safetensors_entry *entry = safetensors_find(&placing->header, name);
    json_t *value = json_cursor_value(cursor, error);
    if (!value)
        return false;
    struct shape offset;
    bool is_valid = json_counts(json_object_get(value, "saved_offsets"), offset.dims,
                                PARITY_MAX_DIMS, &offset.ndim);
    json_decref(value);
    if (!is_valid || !entry || offset.ndim != entry->ndim)
        return refuse_offsets(error);
    placing->placed++;
    struct tensor box = {.name = name,
                         .dtype = entry->dtype,
                         .shape = safetensors_shape(entry),
                         .foreign_dtype = entry->foreign_dtype};
    struct shard shard;
    if (!safetensors_shard(placing->run, placing->file, entry, &shard, error))
        return false;
    shard.offset = offset.dims;
    shard.rank = placing->rank;
    return parts_add_box(placing->run, &box, shard, error);
}

static bool place_file(struct placing *placing, parity_error *error)
{
    struct safetensors_header *header = &placing->header;
    bool ok = safetensors_header_read(placing->file, 0, header, error);
    const char *offsets = safetensors_metadata(header, "DCP_SHARDING_INFO");
    safetensors_sort_by_name(header);
    placing->placed = 0;
    if (ok && offsets)
        ok = json_cursor_members(&(struct json_cursor){.text = offsets, .size = strlen(offsets)},
                                 place_entry, placing, error);
    ok = ok && (placing->placed == header->entries.count || refuse_offsets(error));
    safetensors_header_free(header);
    return ok;
}

/* Nothing lists the ranks, and one that holds only replicas writes no file. So a lost rank shows
 * only by the gap that it leaves. */
static bool check_complete(struct run *run, const char *last, parity_error *error)
{
    if (!run_finish(run, error))
        return false;
    for (size_t i = 0; i < run->tensors.count; i++)
        if (run->tensors.items[i].defect)
            return fail(error, PARITY_BAD_FILE,
                        "a shard is missing, or is from another save: in '%s', %s",
                        run->tensors.items[i].name, run->tensors.items[i].defect);
    return !shard_rank_prefix(last) ||
           run_note(run, error,
                    "nothing records the shapes or the number of ranks, so check that the last "
                    "file is %s; without a later one, shapes are only smaller",
                    last);
}

static bool load_distributed(struct run *run, struct folder *folder, parity_error *error)
{
    struct placing placing = {.run = run};
    bool ok = shard_numbers_check(&folder->chosen, error);
    for (; ok && (size_t)placing.rank < folder->chosen.count; placing.rank++) {
        const char *name = folder->chosen.items[placing.rank];
        struct source file;
        ok = folder_open_listed(folder, name, &file, error) && source_give_file(&file, run, error);
        placing.file = file.file;
        ok = ok && (place_file(&placing, error) || fail_within(error, "%s: ", name));
        source_free(&file);
    }
    return ok && check_complete(run, folder->chosen.items[folder->chosen.count - 1], error);
}

static bool recognises_distributed(const struct source *source)
{
    return safetensors_recognises(source) &&
           (source_head_contains(source, "\"DCP_SHARDING_INFO\"") ||
            source_head_contains(source, "\"DCP_VERSION\""));
}

static bool load_one_rank(struct run *run, const struct source *source, parity_error *error)
{
    const char *slash = strrchr(source->path, '/');
    return load(run, source, error) &&
           (!shard_rank_prefix(slash ? slash + 1 : source->path) ||
            run_note(run, error, "this is one rank's part; name its folder to read them all"));
}

const struct format distributed_safetensors_format = {
    "distributed safetensors", recognises_distributed, load_one_rank, load_distributed};
