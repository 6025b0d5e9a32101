#include "framework/results/json_decode.h"

#include "framework/base/number.h"
#include "framework/hardware/json.h"
#include "framework/tensor/dtype.h"

#include <math.h>
#include <string.h>

#define expected(error, what) fail(error, PARITY_BAD_FILE, "expected " what)

static bool is_word(const json_t *json, const char *word)
{
    return json_is_string(json) && strcmp(json_string_value(json), word) == 0;
}

static bool decode_number(const json_t *json, double *number)
{
    *number = is_word(json, "nan")    ? NAN
              : is_word(json, "inf")  ? INFINITY
              : is_word(json, "-inf") ? -INFINITY
                                      : json_number_value(json);
    return json_is_number(json) || !isfinite(*number);
}

static bool decode_count(const json_t *json, uint64_t *count)
{
    if (json_is_string(json))
        return number_parse_count(json_string_value(json), count);
    *count = (uint64_t)json_integer_value(json);
    return json_is_integer(json) && json_integer_value(json) >= 0;
}

static bool decode_version(const json_t *json, parity_error *error)
{
    json_int_t version = json_integer_value(json);
    if (version > RESULTS_FORMAT_VERSION)
        return fail(error, PARITY_BAD_FILE,
                    "these results have format version %" JSON_INTEGER_FORMAT
                    ", and numparity %s reads up to version %d; upgrade numparity",
                    version, parity_version(), RESULTS_FORMAT_VERSION);
    return version > 0 || expected(error, "a positive whole number");
}

static bool decode_verdict(const json_t *json, enum verdict *verdict)
{
    for (enum verdict each = VERDICT_ERROR; each <= VERDICT_SKIP; each++) {
        if (is_word(json, verdict_name(each))) {
            *verdict = each;
            return true;
        }
    }
    return false;
}

static void decode_enum(const struct stored_type *type, const char *name, void *value,
                        struct arena *arena)
{
    struct stored_enum stored = {.value = enum_value(type->names, name)};
    if (stored.value == ENUM_LATER)
        stored.later = arena_string(arena, name);
    memcpy(value, &stored, sizeof stored);
}

static bool decode_shape(const json_t *json, struct shape *shape)
{
    if (!json_is_array(json) || json_array_size(json) > PARITY_MAX_DIMS)
        return false;
    shape->ndim = (int)json_array_size(json);
    for (int d = 0; d < shape->ndim; d++)
        if (!decode_count(json_array_get(json, (size_t)d), &shape->dims[d]))
            return false;
    return shape_is_valid(shape);
}

/* Takes every key with a plain value, but for those of the record that the figures stand in. */
static bool decode_figures(json_t *json, const struct stored_type *record, struct figures *figures,
                           struct arena *arena, parity_error *error)
{
    if (!json_is_object(json))
        return expected(error, "an object");
    struct figure *items = NULL;
    size_t count = 0;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (json_is_object(value) || json_is_array(value) || json_is_null(value) ||
            (record && stored_field_find(record, key)))
            continue;
        if (!items && !(items = arena_alloc(arena, json_object_size(json), sizeof *items)))
            return fail_no_memory(error);
        struct figure *figure = &items[count++];
        if (json_is_boolean(value))
            *figure = (struct figure){.kind = FIGURE_FLAG, .number = json_is_true(value)};
        else if (!decode_number(value, &figure->number))
            *figure = (struct figure){.kind = FIGURE_TEXT,
                                      .text = arena_string(arena, json_string_value(value))};
        figure->key = arena_string(arena, key);
    }
    *figures = (struct figures){items, count};
    return true;
}

static bool decode_record(const struct stored_type *type, json_t *json, char *record,
                          struct arena *arena, parity_error *error)
{
    if (!json_is_object(json))
        return expected(error, "an object");
    for (const struct stored_field *field = type->fields; field->key; field++) {
        void *value = record + field->offset;
        json_t *member = json_object_get(json, field->key);
        if (!*field->key) {
            if (!decode_figures(json, type, value, arena, error))
                return false;
        } else if (!member || json_is_null(member)) {
            if (field->when == STORE_REQUIRED)
                return fail(error, PARITY_BAD_FILE, "\"%s\" is missing", field->key);
        } else if (!stored_decode(field->type, member, value, arena, error)) {
            return fail_within(error, "%s: ", field->key);
        }
    }
    return true;
}

static bool decode_pointer(const struct stored_type *element, json_t *json, void *value,
                           struct arena *arena, parity_error *error)
{
    void *target = arena_alloc(arena, 1, element->size);
    memcpy(value, &target, sizeof target);
    return target ? stored_decode(element, json, target, arena, error) : fail_no_memory(error);
}

static bool decode_list(const struct stored_type *element, json_t *json, void *value,
                        struct arena *arena, parity_error *error)
{
    if (!json_is_array(json))
        return expected(error, "an array");
    size_t count = json_array_size(json);
    char *items = arena_alloc(arena, count, element->size);
    if (!items)
        return fail_no_memory(error);
    memcpy(value, &(struct stored_items){items, count}, sizeof(struct stored_items));
    for (size_t i = 0; i < count; i++)
        if (!stored_decode(element, json_array_get(json, i), items + i * element->size, arena,
                           error))
            return false;
    return true;
}

bool stored_decode(const struct stored_type *type, json_t *json, void *value, struct arena *arena,
                   parity_error *error)
{
    switch (type->kind) {
    case STORED_VERSION:
        return decode_version(json, error);
    case STORED_TEXT:
        *(const char **)value = arena_string(arena, json_string_value(json));
        return json_is_string(json) || expected(error, "a string");
    case STORED_NUMBER:
    case STORED_ROUGH_NUMBER:
        return decode_number(json, value) || expected(error, "a number, nan, inf or -inf");
    case STORED_COUNT:
        return decode_count(json, value) || expected(error, "a whole number, 0 or more");
    case STORED_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) || expected(error, "true or false");
    case STORED_VERDICT:
        return decode_verdict(json, value) || expected(error, "pass, fail, error or skip");
    case STORED_ENUM:
        if (json_is_string(json))
            decode_enum(type, json_string_value(json), value, arena);
        return json_is_string(json) || expected(error, "a string");
    case STORED_DTYPE:
        /* A dtype that a later version added reads as none. */
        if (json_is_string(json))
            (void)dtype_parse(json_string_value(json), value, NULL);
        return json_is_string(json) || expected(error, "the name of a dtype");
    case STORED_SHAPE:
        return decode_shape(json, value) || expected(error, "a shape, such as [2, 3]");
    case STORED_FIGURES:
        return decode_figures(json, NULL, value, arena, error);
    case STORED_HARDWARE:
        return json_is_object(json) ? hardware_from_json(value, json, error)
                                    : expected(error, "an object");
    case STORED_RECORD:
        return decode_record(type, json, value, arena, error);
    case STORED_POINTER:
        return decode_pointer(type->element, json, value, arena, error);
    case STORED_LIST:
        return decode_list(type->element, json, value, arena, error);
    default:
        return true;
    }
}
