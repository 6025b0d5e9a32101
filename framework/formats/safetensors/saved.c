#include "framework/formats/safetensors/saved.h"

#include "framework/base/json_cursor.h"
#include "framework/base/number.h"
#include "framework/formats/format.h"
#include "framework/formats/safetensors/header.h"
#include "framework/hardware/json.h"

#include <string.h>

struct loading {
    struct run *run;
    struct storage *file;
    struct safetensors_header header;
    json_t *kinds; /* may be NULL */
};

static bool read_origin(struct run *run, const char *text, parity_error *error)
{
    json_t *origin =
        json_cursor_value(&(struct json_cursor){.text = text, .size = strlen(text)}, error);
    if (!origin)
        return false;
    const char *seed = json_string_value(json_object_get(origin, "seed"));
    run->ordered = json_is_true(json_object_get(origin, "ordered"));
    run->layout = arena_string(&run->arena, json_string_value(json_object_get(origin, "layout")));
    run->first_step = (uint64_t)json_integer_value(json_object_get(origin, "first_step"));
    run->has_seed = seed && number_parse_count(seed, &run->seed);
    bool ok = json_integer_value(json_object_get(origin, "version")) == SAVED_VERSION ||
              fail(error, PARITY_BAD_FILE,
                   "it is not a saved run of version %d, which this numparity reads; upgrade it",
                   SAVED_VERSION);
    ok = ok && hardware_from_json(&run->hardware, json_object_get(origin, "hardware"), error);
    json_decref(origin);
    return ok;
}

/* Numbers lie in memory, as those of a pickle do. */
static bool add_value(const struct loading *loading, const struct safetensors_entry *entry,
                      parity_error *error)
{
    struct shape shape = safetensors_shape(entry);
    void *bytes = arena_alloc(&loading->run->arena, entry->size + 1, 1);
    return (bytes || fail_no_memory(error)) &&
           storage_read(loading->file, entry->position, entry->size, bytes, error) &&
           run_add_buffer(loading->run, entry->name, entry->dtype, &shape, bytes, error);
}

static bool add_entry(const struct loading *loading, const struct safetensors_entry *entry,
                      parity_error *error)
{
    struct run *run = loading->run;
    const json_t *kind = json_object_get(loading->kinds, entry->name);
    const char *setting = json_string_value(json_object_get(kind, "setting"));
    const char *dtype = json_string_value(json_object_get(kind, "dtype"));
    bool is_value = setting || json_is_true(json_object_get(kind, "number"));
    if (!(is_value ? add_value(loading, entry, error)
                   : safetensors_add(run, loading->file, entry, error)))
        return false;
    struct tensor *tensor = run_find(run, entry->name);
    if (dtype && tensor->dtype == PARITY_U8)
        tensor->foreign_dtype = arena_string(&run->arena, dtype);
    json_t *annotations = json_object_get(kind, "annotations");
    if (annotations && !annotations_from_json(annotations, tensor, &run->arena, error))
        return false;
    if (is_value) {
        tensor->kind = setting ? TENSOR_SETTING : TENSOR_NUMBER;
        tensor->setting = arena_string(&run->arena, setting);
        tensor->defect =
            arena_string(&run->arena, json_string_value(json_object_get(kind, "defect")));
    }
    return !run->arena.failed || fail_no_memory(error);
}

static bool add_in_order(struct json_cursor *cursor, const char *name, void *context,
                         parity_error *error)
{
    const struct loading *loading = context;
    const struct safetensors_entry *entry = safetensors_find(&loading->header, name);
    return json_cursor_skip(cursor, error) && (!entry || add_entry(loading, entry, error));
}

/* Another program may have added tensors, which have no place in the order. */
static bool add_the_rest(const struct loading *loading, parity_error *error)
{
    const struct safetensors_entry *entries = loading->header.entries.items;
    for (size_t i = 0; i < loading->header.entries.count; i++) {
        bool is_twin = i && strcmp(entries[i - 1].name, entries[i].name) == 0;
        if (!is_twin && run_find(loading->run, entries[i].name))
            continue;
        loading->run->ordered = false;
        if (!safetensors_add(loading->run, loading->file, &entries[i], error))
            return false;
    }
    return true;
}

static bool recognises(const struct source *source)
{
    return safetensors_recognises(source) &&
           (source_head_contains(source, "\"" SAVED_ORIGIN_KEY "\":\"") ||
            source_head_contains(source, "\"" SAVED_ORDER_KEY "\":\""));
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct loading loading = {.run = run, .file = source->file};
    bool ok = safetensors_header_read(source->file, 0, &loading.header, error);
    const char *origin = safetensors_metadata(&loading.header, SAVED_ORIGIN_KEY);
    const char *order = safetensors_metadata(&loading.header, SAVED_ORDER_KEY);
    ok = ok && (!origin || read_origin(run, origin, error));
    const char *kinds = safetensors_metadata(&loading.header, SAVED_KINDS_KEY);
    if (ok && kinds)
        ok = (loading.kinds = json_cursor_value(
                  &(struct json_cursor){.text = kinds, .size = strlen(kinds)}, error)) != NULL;
    if (ok)
        safetensors_sort_by_name(&loading.header);
    if (ok && order)
        ok = json_cursor_members(&(struct json_cursor){.text = order, .size = strlen(order)},
                                 add_in_order, &loading, error);
    ok = ok && add_the_rest(&loading, error);
    json_decref(loading.kinds);
    safetensors_header_free(&loading.header);
    return ok;
}

const struct format saved_format = {"saved run", recognises, load, NULL};
