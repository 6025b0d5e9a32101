#include "framework/formats/torch/file.h"

#include "framework/base/text.h"
#include "framework/formats/torch/tensor.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

/* Many tensors may name one storage. The search for its key always ends at the same record. */
static bool list_records(struct torch_file *file, parity_error *error)
{
    for (size_t i = 0; i < file->pickles.persistent.count; i++) {
        const struct pickle *id = file->pickles.persistent.items[i];
        struct torch_record record = {pickle_text(pickle_item(id, TORCH_ID_KEY)), .id = id};
        if (torch_is_storage(id) && !ARRAY_APPEND(&file->records, record))
            return fail_no_memory(error);
    }
    ARRAY_SORT(&file->records, compare_strings);
    return true;
}

static bool refuse_lost(const char *key, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE, "storage '%s' is missing: the file is damaged", key);
}

static struct torch_record *find_record(const struct torch_file *file, const char *key,
                                        parity_error *error)
{
    struct torch_record *record =
        ARRAY_FIND(&file->records, &(struct torch_record){.key = key}, compare_strings);
    if (!record)
        refuse_lost(key, error);
    return record;
}

/* Each storage is its count of elements, then their bytes. */
static bool place_legacy_storage(struct torch_file *file, struct extent_cursor *cursor,
                                 const char *key, parity_error *error)
{
    struct torch_record *record = find_record(file, key, error);
    uint64_t count, size;
    if (!record || !extent_read(cursor, &count, sizeof count, error))
        return false;
    size_t element_size = dtype_info(torch_storage_dtype(record->id))->size;
    if (!element_size || __builtin_mul_overflow(count, element_size, &size))
        return fail(error, PARITY_BAD_FILE, "storage '%s' has an unknown type or size", key);
    record->extent =
        (struct extent){cursor->extent.storage, cursor->extent.position + cursor->at, size};
    return extent_skip(cursor, size, error);
}

static bool open_legacy(struct torch_file *file, struct extent_cursor *cursor, parity_error *error)
{
    enum { MAGIC, VERSION, SYSTEM, ROOT, KEYS, PICKLES };
    enum { MAGIC_BYTES = 10 };
    struct pickle *pickles[PICKLES];
    for (int i = MAGIC; i < PICKLES; i++) {
        if (!(pickles[i] = pickle_read(&file->pickles, cursor, error)))
            return false;
        if (!pickle_is(pickles[MAGIC], PICKLE_BLOB) || pickles[MAGIC]->count != MAGIC_BYTES)
            return fail(error, PARITY_BAD_FILE, TORCH_PLAIN_PICKLE);
    }
    file->root = pickles[ROOT];
    file->pickled = cursor->extent;
    bool ok = list_records(file, error);
    for (size_t i = 0; ok && pickle_item(pickles[KEYS], i); i++)
        ok = place_legacy_storage(file, cursor, pickle_text(pickles[KEYS]->items[i]), error);
    return ok && (cursor->at == cursor->extent.size ||
                  fail(error, PARITY_BAD_FILE,
                       "more data follows what it saves; call torch.save once for each file"));
}

static bool find_member(struct torch_file *file, const char *prefix, const char *name,
                        size_t *index)
{
    struct text path = {0};
    text_format(&path, "%s%s%s", file->folder, prefix, name);
    bool found = !path.failed && archive_find(file->archive, text_string(&path), index);
    text_free(&path);
    return found;
}

static bool read_byte_order(struct torch_file *file, parity_error *error)
{
    size_t index;
    if (!find_member(file, "", "byteorder", &index))
        return true;
    struct extent_cursor cursor = {0};
    char first;
    if (!archive_member(file->archive, index, &cursor.extent, error) ||
        !extent_read(&cursor, &first, 1, error))
        return false;
    file->big_endian = first == 'b';
    return true;
}

static bool read_root(struct torch_file *file, parity_error *error)
{
    struct extent_cursor cursor = {.extent = file->pickled};
    char first;
    if (!(file->root = pickle_read(&file->pickles, &cursor, error))) {
        cursor.at = 0;
        if (extent_read(&cursor, &first, 1, NULL) && first && strchr("(}]c", first))
            error_set(error, PARITY_BAD_FILE, TORCH_OLD_PROTOCOL);
        return false;
    }
    return cursor.at == cursor.extent.size
               ? list_records(file, error)
               : fail(error, PARITY_BAD_FILE,
                      "more data follows its pickle; save once to each file");
}

static bool open_archive(struct torch_file *file, struct run *run, struct extent extent,
                         parity_error *error)
{
    if (!(file->archive = archive_open(run, extent, error)))
        return false;
    const char *first = archive_name(file->archive, 0), *slash = strchr(first, '/');
    file->folder =
        arena_substring(&file->pickles.heap.arena, first, slash ? (size_t)(slash + 1 - first) : 0);
    if (!file->folder)
        return fail_no_memory(error);
    size_t index;
    if (find_member(file, "", "archive_format", &index) ||
        archive_find(file->archive, "serialized_exported_program.json", &index))
        return fail(error, PARITY_BAD_FILE,
                    "it is a program from torch.export.save; save the .state_dict of what "
                    "torch.export.load gives with torch.save");
    if (!find_member(file, "", "data.pkl", &index))
        return fail(error, PARITY_BAD_FILE,
                    "it is a ZIP archive, but not from torch.save or numpy.savez; unpack it");
    return archive_member(file->archive, index, &file->pickled, error) && read_root(file, error) &&
           read_byte_order(file, error);
}

bool torch_file_open(struct torch_file *file, struct run *run, struct extent extent,
                     parity_error *error)
{
    *file = (struct torch_file){.run = run};
    struct extent_cursor cursor = {.extent = extent};
    char first;
    if (!extent_read(&cursor, &first, 1, error))
        return false;
    cursor.at = 0;
    return first == ARCHIVE_MAGIC[0] ? open_archive(file, run, extent, error)
                                     : open_legacy(file, &cursor, error);
}

bool torch_file_open_bare(struct torch_file *file, struct run *run, struct extent extent,
                          parity_error *error)
{
    *file = (struct torch_file){.run = run, .pickled = extent};
    return read_root(file, error);
}

bool torch_file_has_constants(struct torch_file *file)
{
    size_t index;
    return file->archive && find_member(file, "constants/", "0", &index);
}

/* Before PyTorch 0.4, a storage could itself be a view: (key, first element, count). */
static bool narrow_to_view(const struct pickle *id, struct extent *extent, parity_error *error)
{
    const struct pickle *view = pickle_item(id, TORCH_ID_VIEW);
    uint64_t first, size = dtype_info(torch_storage_dtype(id))->size;
    if (!pickle_is(view, PICKLE_TUPLE))
        return true;
    if (!size || !pickle_count(pickle_item(view, 1), &first) || first > extent->size / size)
        return fail(error, PARITY_BAD_FILE, "a view lies outside its storage: the file is damaged");
    extent->position += first * size;
    extent->size -= first * size;
    return true;
}

bool torch_file_storage(struct torch_file *file, const struct pickle *id, struct extent *extent,
                        parity_error *error)
{
    struct torch_record *record =
        find_record(file, pickle_text(pickle_item(id, TORCH_ID_KEY)), error);
    if (!record)
        return false;
    size_t index;
    if (!record->extent.storage) {
        if (!file->archive || !find_member(file, "data/", record->key, &index))
            return refuse_lost(record->key, error);
        if (!archive_member(file->archive, index, &record->extent, error))
            return false;
    }
    *extent = record->extent;
    return narrow_to_view(id, extent, error);
}

void torch_file_close(struct torch_file *file)
{
    archive_close(file->archive);
    free(file->records.items);
    pickles_free(&file->pickles);
}
