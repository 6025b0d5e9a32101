/* A Hugging Face index: JSON whose "weight_map" names the file of each tensor. */
#include "framework/base/files.h"
#include "framework/base/json_cursor.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/folder/parts.h"

#include <string.h>

enum { MOST_INDEX_BYTES = 100000000 };

struct indexing {
    struct run *run;
    struct folder *folder;
    json_t *loaded; /* the names of the shards read so far, as a set */
    bool has_map;
};

static bool recognises(const struct source *source)
{
    const char *head = (const char *)source->head;
    /* The name tells an index that is damaged, or whose map starts late. */
    return source->file && (string_ends_with(source->path, ".index.json") ||
                            (head[strspn(head, " \t\r\n")] == '{' && strlen(head) >= 8 &&
                             source_head_contains(source, "\"weight_map\"")));
}

static bool load_shard(struct indexing *indexing, const char *name, parity_error *error)
{
    int rank = (int)json_object_size(indexing->loaded);
    if (json_object_set_new(indexing->loaded, name, json_null()) != 0)
        return fail_no_memory(error);
    struct source shard;
    bool ok = folder_open_named(indexing->folder, name, &shard, error);
    const struct format *format = ok ? format_recognise(&shard, NULL) : NULL;
    if (format == &index_format || format == &dcp_format)
        ok =
            fail(error, PARITY_BAD_FILE, "%s: the index names it as a shard, but it is none", name);
    ok = ok && parts_add(indexing->run, &shard, name, rank, error);
    source_free(&shard);
    return ok;
}

static bool visit_weight(struct json_cursor *cursor, const char *tensor, void *context,
                         parity_error *error)
{
    struct indexing *indexing = context;
    json_t *value = json_cursor_value(cursor, error);
    const char *file = json_string_value(value);
    bool ok =
        value && (file || fail(error, PARITY_BAD_FILE, "the index gives no file for '%s'", tensor));
    ok = ok && (json_object_get(indexing->loaded, file) || load_shard(indexing, file, error));
    if (ok && !run_find(indexing->run, tensor))
        ok = fail(error, PARITY_BAD_FILE,
                  "the index puts '%s' in %s, which lacks it; download both again", tensor, file);
    json_decref(value);
    return ok;
}

static bool visit_section(struct json_cursor *cursor, const char *key, void *context,
                          parity_error *error)
{
    if (strcmp(key, "weight_map") == 0) {
        ((struct indexing *)context)->has_map = true;
        return json_cursor_members(cursor, visit_weight, context, error);
    }
    return json_cursor_skip(cursor, error);
}

static bool load_index(struct indexing *indexing, const char *path, parity_error *error)
{
    struct text text = {0};
    bool ok = file_read(path, MOST_INDEX_BYTES, &text, error);
    struct json_cursor cursor = {.text = text_string(&text), .size = text.length};
    ok = ok && json_cursor_members(&cursor, visit_section, indexing, error) &&
         json_cursor_end(&cursor, error) &&
         (indexing->has_map || fail(error, PARITY_BAD_FILE, "the index has no weight_map"));
    text_free(&text);
    parts_finish(indexing->run);
    return ok;
}

static bool load_folder(struct run *run, struct folder *folder, parity_error *error)
{
    static const char USUAL[] = "model.safetensors.index.json";
    const struct strings *indexes = &folder->chosen;
    bool has_usual = source_find(folder->source, USUAL);
    if (indexes->count > 1 && !has_usual)
        return fail(error, PARITY_BAD_FILE, "it holds both %s and %s; name the one to read",
                    indexes->items[0], indexes->items[1]);
    struct indexing indexing = {.run = run, .folder = folder, .loaded = json_object()};
    struct source index;
    bool ok = folder_open_listed(folder, has_usual ? USUAL : indexes->items[0], &index, error) &&
              (indexing.loaded || fail_no_memory(error)) &&
              load_index(&indexing, index.path, error);
    source_free(&index);
    json_decref(indexing.loaded);
    return ok;
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    return folder_load_around(&index_format, run, source, error);
}

const struct format index_format = {"Hugging Face shards", recognises, load, load_folder};
