#include "framework/policy/entry.h"

#include "framework/policy/values.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum key { MATCH, ARRAYS, RECORDS, STEPS, ORDER, ENDIAN, MARKER, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"match", "arrays", "records", "steps",
                                            "order", "endian", "marker"};
_Static_assert(KEY_COUNT == 7, "teach file_descriptions_equal the new key, so that audit sees it");

struct reading {
    ARRAY_OF(struct described_array) arrays;
    struct arena *arena;
    parity_error *error;
};

/* "f64 64x32", or "i32" for one number. */
static bool read_type(struct reading *reading, const struct node *node, bool repeats,
                      struct described_array *array)
{
    const char *text;
    if (!node_text(node, array->name, &text, reading->error))
        return false;
    size_t length = strcspn(text, " [(");
    const char *dtype = arena_substring(reading->arena, text, length);
    if (!dtype)
        return fail_no_memory(reading->error);
    if (!dtype_parse(dtype, &array->dtype, reading->error))
        return fail_within_node(node, reading->error);
    return (shape_parse(text + length, &array->shape) && shape_elements(&array->shape) &&
            array->shape.ndim + repeats <= PARITY_MAX_DIMS) ||
           fail_at(node, reading->error,
                   "%s takes a dtype and up to %d sizes above 0, as in f64 7x4; not '%s'",
                   array->name, PARITY_MAX_DIMS - repeats, text);
}

static bool read_arrays(struct reading *reading, const struct node *map, bool repeats)
{
    if (map->kind != NODE_MAP || !map->first)
        return fail_at(map, reading->error, "name the arrays in order, as in {n: i32, u: f64 7x4}");
    for (const struct node *key = map->first; key; key = key->next->next) {
        struct described_array *array = ARRAY_PUSH(&reading->arrays);
        if (!array)
            return fail_no_memory(reading->error);
        array->ends_record = !key->next->next;
        if (!node_check_key(key, reading->error) ||
            !node_text(key, "an array's name", &array->name, reading->error) ||
            !read_type(reading, key->next, repeats, array))
            return false;
    }
    return true;
}

static bool read_part(struct reading *reading, const struct node *part, bool are_records,
                      bool repeats)
{
    if (!part)
        return true;
    if (are_records != (part->kind == NODE_LIST) || !part->first)
        return fail_at(part, reading->error,
                       "a Fortran file takes lists of records, as in [{n: i32}, {u: f64 7x4}], and "
                       "a raw file arrays, as in {u: f64 7x4}");
    if (!are_records)
        return read_arrays(reading, part, repeats);
    for (const struct node *record = part->first; record; record = record->next)
        if (!read_arrays(reading, record, repeats))
            return false;
    return true;
}

static bool read_choice(const struct node *const values[KEY_COUNT], enum key key, const char *no,
                        const char *yes, bool *choice, parity_error *error)
{
    const struct node *node = values[key];
    if (node)
        *choice = strcasecmp(node->text, yes) == 0;
    return !node || *choice || strcasecmp(node->text, no) == 0 ||
           fail_at(node, error, "%s must be %s or %s, not '%s'", keys[key], no, yes, node->text);
}

static bool read_entry(struct reading *reading, const struct node *node,
                       struct file_description *description)
{
    parity_error *error = reading->error;
    const struct node *values[KEY_COUNT];
    if (!node_fields(node, "a file", keys, KEY_COUNT, values, error))
        return false;
    const struct node *once = values[RECORDS] ? values[RECORDS] : values[ARRAYS];
    if (!values[MATCH] || (!once && !values[STEPS]) || (values[RECORDS] && values[ARRAYS]))
        return fail_at(node, error, "a file needs `match`, and `arrays`, `records` or `steps`");
    bool are_records = once ? values[RECORDS] != NULL : values[STEPS]->kind == NODE_LIST;
    bool has_wide_markers = false;
    if (values[MARKER] && !are_records)
        return fail_at(values[MARKER], error, "only `records` have markers");
    description->column_major = are_records;
    if (!node_text(values[MATCH], "match", &description->pattern, error) ||
        !read_choice(values, ORDER, "C", "F", &description->column_major, error) ||
        !read_choice(values, ENDIAN, "little", "big", &description->big_endian, error) ||
        !read_choice(values, MARKER, "4", "8", &has_wide_markers, error) ||
        !read_part(reading, once, are_records, false))
        return false;
    description->marker_bytes = !are_records ? 0 : has_wide_markers ? 8 : 4;
    description->first_repeated = reading->arrays.count;
    if (!read_part(reading, values[STEPS], are_records, true))
        return false;
    description->count = reading->arrays.count;
    description->arrays = arena_copy(reading->arena, reading->arrays.items, description->count,
                                     sizeof *description->arrays);
    description->source = node_source(node, reading->arena);
    return !reading->arena->failed || fail_no_memory(error);
}

bool files_section_read(const struct node *section, struct file_descriptions *descriptions,
                        struct arena *arena, parity_error *error)
{
    if (section && section->kind != NODE_LIST && section->kind != NODE_NULL)
        return fail_at(section, error, "files must be a list; start each entry with '- '");
    struct reading reading = {.arena = arena, .error = error};
    bool ok = true;
    for (const struct node *item = section ? section->first : NULL; ok && item; item = item->next) {
        struct file_description description = {0};
        reading.arrays.count = 0;
        ok = read_entry(&reading, item, &description) &&
             (ARRAY_APPEND(descriptions, description) || fail_no_memory(error));
    }
    free(reading.arrays.items);
    return ok;
}
