#include "framework/formats/safetensors/header.h"

#include "framework/base/json_cursor.h"
#include "framework/base/json_values.h"
#include "framework/base/number.h"
#include "framework/formats/nibbles.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

struct dtype_name {
    char text[16];
};

/* Our own, in capitals. The format's F4 has two elements to a byte. */
static struct dtype_name name_of(parity_dtype dtype)
{
    struct dtype_name name = {""};
    const char *ours = dtype == PARITY_F4_E2M1 ? "f4_in_u8" : parity_dtype_name(dtype);
    for (size_t i = 0; ours[i]; i++)
        name.text[i] = (char)(ours[i] >= 'a' ? ours[i] - 'a' + 'A' : ours[i]);
    return name;
}

/* The format does not say in which order their bits lie. */
static const char *const six_bit_dtypes[] = {"F6_E2M3", "F6_E3M2"};

json_t *safetensors_describe(parity_dtype dtype, const uint64_t *dims, int ndim, uint64_t start,
                             uint64_t end)
{
    return json_pack("{s:s, s:o, s:[II]}", "dtype", name_of(dtype).text, "shape",
                     json_of_counts(dims, ndim), "data_offsets", (json_int_t)start,
                     (json_int_t)end);
}

bool safetensors_recognises(const struct source *source)
{
    const char *json = (const char *)source->head + sizeof(uint64_t);
    return source->file && memcmp(json - 3, "\0\0\0", 3) == 0 &&
           json[strspn(json, " \t\r\n")] == '{';
}

static bool read_dtype(const char *name, struct safetensors_entry *entry, struct shape *shape,
                       parity_error *error)
{
    for (int i = PARITY_F64; i < DTYPE_COUNT; i++) {
        entry->dtype = (parity_dtype)i;
        if (strcmp(name, name_of(entry->dtype).text) == 0)
            return true;
    }
    entry->is_packed = strcmp(name, "F4") == 0;
    entry->dtype = entry->is_packed ? PARITY_F4_E2M1 : PARITY_U8;
    if (entry->is_packed)
        return true;
    for (size_t i = 0; i < COUNT_OF(six_bit_dtypes); i++) {
        if (strcmp(name, six_bit_dtypes[i]) != 0)
            continue;
        entry->foreign_dtype = six_bit_dtypes[i];
        if (shape->ndim && shape->dims[shape->ndim - 1] % 4 == 0)
            shape->dims[shape->ndim - 1] = shape->dims[shape->ndim - 1] / 4 * 3;
        else
            *shape = (struct shape){1, {(shape_elements(shape) * 3 + 3) / 4}};
        return true;
    }
    return fail(error, PARITY_BAD_FILE, "has the unknown dtype '%s'; save it in another", name);
}

static bool read_entry(const json_t *value, struct safetensors_entry *entry, struct arena *arena,
                       parity_error *error)
{
    const char *dtype = json_string_value(json_object_get(value, "dtype"));
    struct shape shape;
    uint64_t range[2];
    int ends = 0;
    if (!dtype || !json_counts(json_object_get(value, "data_offsets"), range, 2, &ends) ||
        ends != 2 || range[0] > range[1])
        return fail(error, PARITY_BAD_FILE, "lacks a valid dtype and data_offsets");
    if (!json_counts(json_object_get(value, "shape"), shape.dims, PARITY_MAX_DIMS, &shape.ndim) ||
        !shape_is_valid(&shape))
        return fail(error, PARITY_BAD_FILE,
                    "lacks a shape of at most %d dimensions and 2^56 elements", PARITY_MAX_DIMS);
    if (!read_dtype(dtype, entry, &shape, error))
        return false;
    entry->ndim = shape.ndim;
    entry->dims = arena_copy(arena, shape.dims, (size_t)shape.ndim, sizeof *shape.dims);
    entry->position = range[0];
    entry->size = shape_elements(&shape) * dtype_info(entry->dtype)->size;
    if (entry->is_packed)
        entry->size = (entry->size + 1) / 2;
    if (entry->size != range[1] - range[0])
        return fail(error, PARITY_BAD_FILE, "has %s bytes, but %s %s needs %s: the file is damaged",
                    number_grouped(range[1] - range[0]).text, dtype, shape_text(&shape).text,
                    number_grouped(entry->size).text);
    return true;
}

static bool visit_metadata(struct json_cursor *cursor, const char *key, void *context,
                           parity_error *error)
{
    struct safetensors_header *header = context;
    json_t *value = json_cursor_value(cursor, error);
    bool ok = value != NULL;
    if (json_is_string(value)) {
        struct safetensors_note note = {arena_string(&header->arena, key),
                                        arena_string(&header->arena, json_string_value(value))};
        ok = (ARRAY_APPEND(&header->metadata, note) && !header->arena.failed) ||
             fail_no_memory(error);
    }
    json_decref(value);
    return ok;
}

static bool add_entry(struct safetensors_header *header, const char *name, const json_t *value,
                      parity_error *error)
{
    struct safetensors_entry *entry = ARRAY_PUSH(&header->entries);
    if (!entry)
        return fail_no_memory(error);
    entry->name = arena_string(&header->arena, name);
    if (!read_entry(value, entry, &header->arena, error))
        return fail_within(error, "tensor '%s' ", name);
    return !header->arena.failed || fail_no_memory(error);
}

static bool visit_member(struct json_cursor *cursor, const char *key, void *context,
                         parity_error *error)
{
    bool is_metadata = strcmp(key, "__metadata__") == 0;
    if (is_metadata && json_cursor_peek(cursor) == '{')
        return json_cursor_members(cursor, visit_metadata, context, error);
    json_t *value = json_cursor_value(cursor, error);
    bool ok =
        value && ((is_metadata && json_is_null(value)) || add_entry(context, key, value, error));
    json_decref(value);
    return ok;
}

static int compare_entries(const void *left, const void *right)
{
    const struct safetensors_entry *a = left, *b = right;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : strcmp(a->name, b->name);
}

static bool refuse_truncated(uint64_t size, uint64_t needed, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "it is truncated: it has %s bytes, and its header calls for %s; copy or download "
                "it again",
                number_grouped(size).text, number_grouped(needed).text);
}

static bool place_entries(struct safetensors_header *header, uint64_t start, uint64_t file_size,
                          parity_error *error)
{
    ARRAY_SORT(&header->entries, compare_entries);
    struct safetensors_entry *entries = header->entries.items;
    uint64_t end = start;
    for (size_t i = 0; entries && i < header->entries.count; i++) {
        entries[i].position += start;
        if (!entries[i].size)
            continue;
        if (entries[i].position < end)
            return fail(error, PARITY_BAD_FILE,
                        "tensor '%s' shares bytes with another: the file is damaged",
                        entries[i].name);
        end = entries[i].position + entries[i].size;
    }
    return end <= file_size || refuse_truncated(file_size, end, error);
}

bool safetensors_header_read(struct storage *file, uint64_t start,
                             struct safetensors_header *header, parity_error *error)
{
    *header = (struct safetensors_header){0};
    uint64_t size;
    if (!storage_read(file, start, sizeof size, &size, error))
        return false;
    start += sizeof size;
    if (size > SAFETENSORS_MOST_HEADER_BYTES)
        return fail(error, PARITY_BAD_FILE,
                    "its header has %s bytes, and safetensors allows 100 MB: the file is damaged",
                    number_grouped(size).text);
    if (size > file->size - start)
        return refuse_truncated(file->size, start + size, error);
    char *text = malloc(size + 1);
    if (!text)
        return fail_no_memory(error);
    struct json_cursor cursor = {.text = text, .size = size};
    bool ok = storage_read(file, start, size, text, error) &&
              json_cursor_members(&cursor, visit_member, header, error) &&
              json_cursor_end(&cursor, error);
    free(text);
    return ok && place_entries(header, start + size, file->size, error);
}

bool safetensors_shard(struct run *run, struct storage *file, const struct safetensors_entry *entry,
                       struct shard *shard, parity_error *error)
{
    struct extent extent = {file, entry->position, entry->size};
    if (entry->is_packed && !nibbles_unpack(run, &extent, error))
        return false;
    *shard = (struct shard){.storage = extent.storage, .position = extent.position, .rank = -1};
    return true;
}

bool safetensors_add(struct run *run, struct storage *file, const struct safetensors_entry *entry,
                     parity_error *error)
{
    struct shape shape = safetensors_shape(entry);
    struct tensor *tensor = run_add_tensor(run, entry->name, entry->dtype, &shape, error);
    if (!tensor)
        return false;
    tensor->foreign_dtype = entry->foreign_dtype;
    struct shard shard;
    return safetensors_shard(run, file, entry, &shard, error) &&
           run_add_shard(run, tensor, &shard, error);
}

const char *safetensors_metadata(const struct safetensors_header *header, const char *key)
{
    for (size_t i = 0; i < header->metadata.count; i++)
        if (strcmp(header->metadata.items[i].key, key) == 0)
            return header->metadata.items[i].value;
    return NULL;
}

void safetensors_sort_by_name(struct safetensors_header *header)
{
    ARRAY_SORT(&header->entries, compare_strings);
}

const struct safetensors_entry *safetensors_find(const struct safetensors_header *header,
                                                 const char *name)
{
    return ARRAY_FIND(&header->entries, &(struct safetensors_entry){.name = name}, compare_strings);
}

struct shape safetensors_shape(const struct safetensors_entry *entry)
{
    struct shape shape = {.ndim = entry->ndim};
    memcpy(shape.dims, entry->dims, (size_t)entry->ndim * sizeof *shape.dims);
    return shape;
}

void safetensors_header_free(struct safetensors_header *header)
{
    free(header->entries.items);
    free(header->metadata.items);
    arena_free(&header->arena);
    *header = (struct safetensors_header){0};
}
