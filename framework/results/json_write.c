/* Streams by the schema. Jansson writes the strings, but not the numbers: it would spell 0.0829
 * with seventeen digits. */
#include "framework/base/json_values.h"
#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/base/utf8.h"
#include "framework/results/json.h"
#include "framework/results/schema.h"
#include "framework/tensor/dtype.h"

#include <math.h>
#include <string.h>

struct writer {
    FILE *stream;
    const struct shape *shape; /* of the tensor being written */
    bool needs_comma, lacks_memory;
};

static void write_value(struct writer *writer, const struct stored_type *type, const void *value);

static void put(struct writer *writer, const char *literal)
{
    (void)fputs_unlocked(literal, writer->stream);
}

static void open_bracket(struct writer *writer, const char *bracket)
{
    put(writer, bracket);
    writer->needs_comma = false;
}

static void close_bracket(struct writer *writer, const char *bracket)
{
    put(writer, bracket);
    writer->needs_comma = true;
}

static void separate(struct writer *writer)
{
    if (writer->needs_comma)
        put(writer, ",");
    writer->needs_comma = true;
}

/* A byte that is not UTF-8 becomes the four characters \xNN, which keeps names distinct. */
static void write_string(struct writer *writer, const char *string)
{
    struct text valid = {0};
    for (const char *at = string ? string : ""; *at;) {
        size_t length = utf8_decode(at, &(uint32_t){0});
        if (length)
            text_append_bytes(&valid, at, length);
        else
            text_format(&valid, "\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
    writer->lacks_memory |=
        valid.failed || !json_print(writer->stream, json_string(text_string(&valid)));
    text_free(&valid);
}

static void write_key(struct writer *writer, const char *key)
{
    separate(writer);
    write_string(writer, key);
    put(writer, ":");
}

static void write_count(struct writer *writer, uint64_t count)
{
    char digits[24], *first = &digits[sizeof digits - 1];
    *first = '\0';
    for (uint64_t rest = count; rest || !*first; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (count > INT64_MAX)
        write_string(writer, first);
    else
        put(writer, first);
}

/* Seventeen digits always read back. The search for fewer is slow, so it is kept for numbers that
 * look like a short decimal: 0.082900000000000001. */
static void write_exact(struct writer *writer, double number)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.17g", number);
    bool looks_short = strstr(digits, "0000000") || strstr(digits, "9999999");
    put(writer, looks_short ? number_exact(number).text : digits);
}

static void write_number(struct writer *writer, double number, bool rough)
{
    if (!isfinite(number))
        write_string(writer, isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
    else if (number == 0)
        put(writer, signbit(number) ? "-0.0" : "0");
    else if (rough && fabs(number) < 1e308) /* beyond that, rounding could overflow */
        (void)fprintf(writer->stream, "%.4g", number);
    else
        write_exact(writer, number);
}

static void write_shape(struct writer *writer, struct shape shape)
{
    open_bracket(writer, "[");
    for (int d = 0; d < shape.ndim; d++) {
        separate(writer);
        write_count(writer, shape.dims[d]);
    }
    close_bracket(writer, "]");
}

/* Among a record's own keys, those win. */
static void write_figures(struct writer *writer, const struct figures *figures,
                          const struct stored_type *record)
{
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        if (figures_find(figures, figure->key) != figure ||
            (record && stored_field_find(record, figure->key)))
            continue;
        write_key(writer, figure->key);
        if (figure->kind == FIGURE_TEXT)
            write_string(writer, figure->text);
        else if (figure->kind == FIGURE_FLAG)
            put(writer, figure->number != 0 ? "true" : "false");
        else
            write_number(writer, figure->number, false);
    }
}

static void write_hardware(struct writer *writer, const struct hardware *hardware)
{
    open_bracket(writer, "{");
    for (size_t i = 0; i < hardware->count; i++) {
        write_key(writer, hardware->items[i].key);
        write_string(writer, hardware->items[i].value);
    }
    close_bracket(writer, "}");
}

static bool is_zero(const void *value, size_t size)
{
    const char *bytes = value;
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Field by field, since a record's padding may hold anything. */
static bool is_unset(const struct stored_type *type, const char *value)
{
    if (type->kind == STORED_LIST || type->kind == STORED_ARRAY)
        return is_zero(value + offsetof(struct stored_items, count), sizeof(size_t));
    if (type->kind != STORED_RECORD)
        return is_zero(value, type->size);
    for (const struct stored_field *field = type->fields; field->key; field++)
        if (!is_unset(field->type, value + field->offset))
            return false;
    return true;
}

static bool is_left_out(const struct stored_field *field, const void *record)
{
    const char *value = (const char *)record + field->offset;
    if (field->when == STORE_IF_MEASURED || field->when == STORE_IF_ESTIMATED)
        return ((const struct metrics *)record)->estimate.is_made ==
               (field->when == STORE_IF_MEASURED);
    if (field->when == STORE_IF_FLAGGED)
        return !*(const bool *)(value + field->type->size);
    if (field->when != STORE_ALWAYS)
        return field->when == STORE_UNLESS_ZERO && is_unset(field->type, value);
    switch (field->type->kind) {
    case STORED_TEXT:
    case STORED_POINTER:
        return is_zero(value, sizeof(void *));
    case STORED_ENUM:
        return !stored_enum_name(field->type, value);
    case STORED_DTYPE:
        return *(const parity_dtype *)value == PARITY_NO_DTYPE;
    default:
        return false;
    }
}

static void write_record(struct writer *writer, const struct stored_type *type, const void *record)
{
    if (type == &stored_tensor)
        writer->shape = &((const struct tensor_result *)record)->shape;
    open_bracket(writer, type == &stored_tensor || type == &stored_test ? "\n{" : "{");
    for (const struct stored_field *field = type->fields; field->key; field++) {
        const void *value = (const char *)record + field->offset;
        if (!*field->key) {
            write_figures(writer, value, type);
        } else if (!is_left_out(field, record)) {
            separate(writer);
            (void)fprintf(writer->stream, "\"%s\":", field->key); /* ours, and plain */
            write_value(writer, field->type, value);
        }
    }
    close_bracket(writer, "}");
}

static void write_items(struct writer *writer, const struct stored_type *element, const void *value)
{
    struct stored_items list;
    memcpy(&list, value, sizeof list);
    open_bracket(writer, "[");
    for (size_t i = 0; i < list.count; i++) {
        separate(writer);
        write_value(writer, element, (const char *)list.items + i * element->size);
    }
    close_bracket(writer, "]");
}

static const void *pointer_at(const void *value)
{
    const void *pointer;
    memcpy(&pointer, value, sizeof pointer);
    return pointer;
}

static void write_value(struct writer *writer, const struct stored_type *type, const void *value)
{
    switch (type->kind) {
    case STORED_VERSION:
        write_count(writer, RESULTS_FORMAT_VERSION);
        break;
    case STORED_TEXT:
        write_string(writer, pointer_at(value));
        break;
    case STORED_NUMBER:
    case STORED_ROUGH_NUMBER:
        write_number(writer, *(const double *)value, type->kind == STORED_ROUGH_NUMBER);
        break;
    case STORED_COUNT:
        write_count(writer, *(const uint64_t *)value);
        break;
    case STORED_FLAG:
        put(writer, *(const bool *)value ? "true" : "false");
        break;
    case STORED_VERDICT:
        write_string(writer, verdict_name(*(const enum verdict *)value));
        break;
    case STORED_ENUM:
        write_string(writer, stored_enum_name(type, value));
        break;
    case STORED_DTYPE:
        write_string(writer, dtype_info(*(const parity_dtype *)value)->name);
        break;
    case STORED_SHAPE:
        write_shape(writer, *(const struct shape *)value);
        break;
    case STORED_COORDINATES:
        write_shape(writer, shape_coordinates(writer->shape, *(const uint64_t *)value));
        break;
    case STORED_FIGURES:
        open_bracket(writer, "{");
        write_figures(writer, value, NULL);
        close_bracket(writer, "}");
        break;
    case STORED_HARDWARE:
        write_hardware(writer, value);
        break;
    case STORED_RECORD:
        write_record(writer, type, value);
        break;
    case STORED_POINTER:
        write_value(writer, type->element, pointer_at(value));
        break;
    case STORED_LIST:
    case STORED_ARRAY:
        write_items(writer, type->element, value);
        break;
    case STORED_TEST:
        write_record(writer, &stored_test, pointer_at(value));
        break;
    }
}

bool results_write_json(FILE *stream, const void *results, parity_error *error)
{
    struct writer writer = {.stream = stream};
    locale_t previous = number_locale_enter();
    flockfile(stream);
    write_record(&writer, &stored_results, results);
    put(&writer, "\n");
    funlockfile(stream);
    number_locale_leave(previous);
    if (writer.lacks_memory)
        return fail_no_memory(error);
    return !ferror(stream) || fail_errno(error, PARITY_SYSTEM_ERROR, "cannot write the results");
}
