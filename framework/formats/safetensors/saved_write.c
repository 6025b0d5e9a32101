#include "framework/base/files.h"
#include "framework/formats/formats.h"
#include "framework/formats/safetensors/header.h"
#include "framework/formats/safetensors/saved.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/reader.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Wider elements come first, so that every tensor is aligned. */
enum { WIDEST_ELEMENT = 16, VIEW_BYTES = 1 << 20 };

/* Takes over the value. A string that is not UTF-8 arrives as NULL. */
static void append_json(struct text *text, json_t *value)
{
    char *json = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    text_append(text, json ? json : "");
    text->failed |= !json;
    free(json);
    json_decref(value);
}

static void append_metadata(struct text *header, const char *key, struct text *json)
{
    text_format(header, "\"%s\":", key);
    append_json(header, json->failed ? NULL : json_string(text_string(json)));
    text_free(json);
}

static void append_origin(struct text *header, const struct run *run)
{
    struct text json = {0};
    text_format(&json, "{\"version\":%d,\"ordered\":%s", SAVED_VERSION,
                run->ordered ? "true" : "false");
    if (run->has_seed)
        text_format(&json, ",\"seed\":\"%" PRIu64 "\"", run->seed);
    if (run->layout) {
        text_append(&json, ",\"layout\":");
        append_json(&json, json_string(run->layout));
    }
    text_append(&json, ",\"hardware\":{");
    for (size_t i = 0; i < run->hardware.count; i++) {
        text_append(&json, i ? "," : "");
        append_json(&json, json_string(run->hardware.items[i].key));
        text_append(&json, ":");
        append_json(&json, json_string(run->hardware.items[i].value));
    }
    text_append(&json, "}}");
    append_metadata(header, SAVED_ORIGIN_KEY, &json);
}

static void append_order(struct text *header, const struct run *run)
{
    struct text json = {0};
    text_append(&json, "{");
    for (size_t i = 0; i < run->tensors.count; i++) {
        text_append(&json, i ? "," : "");
        append_json(&json, json_string(run->tensors.items[i].name));
        text_format(&json, ":%zu", i);
    }
    text_append(&json, "}");
    append_metadata(header, SAVED_ORDER_KEY, &json);
}

static void append_entries(struct text *header, const struct run *run)
{
    uint64_t position = 0;
    for (size_t size = WIDEST_ELEMENT; size; size /= 2) {
        for (size_t i = 0; i < run->tensors.count; i++) {
            const struct tensor *tensor = &run->tensors.items[i];
            if (dtype_info(tensor->dtype)->size != size)
                continue;
            uint64_t end = position + shape_elements(&tensor->shape) * size;
            text_append(header, ",");
            append_json(header, json_string(tensor->name));
            text_format(header,
                        ":{\"dtype\":\"%s\",\"shape\":%s,\"data_offsets\":[%" PRIu64 ",%" PRIu64
                        "]}",
                        safetensors_dtype_name(tensor->dtype), shape_text(&tensor->shape).text,
                        position, end);
            position = end;
        }
    }
}

static bool write_header(FILE *stream, const struct run *run, parity_error *error)
{
    struct text header = {0};
    text_append(&header, "{\"__metadata__\":{");
    append_origin(&header, run);
    text_append(&header, ",");
    append_order(&header, run);
    text_append(&header, "}");
    append_entries(&header, run);
    text_append(&header, "}");
    uint64_t size;
    while (!header.failed && (sizeof size + header.length) % WIDEST_ELEMENT)
        text_append(&header, " ");
    size = header.length;
    bool ok =
        !header.failed && size <= SAFETENSORS_MOST_HEADER_BYTES && !run_find(run, "__metadata__");
    if (ok) {
        (void)fwrite(&size, sizeof size, 1, stream);
        (void)fwrite(header.bytes, 1, header.length, stream);
    }
    text_free(&header);
    return ok || fail(error, PARITY_BAD_ARGUMENT,
                      "safetensors needs names in UTF-8, other than __metadata__, and a header of "
                      "at most 100 MB");
}

/* Writes replica 0. Any other is checked against it, since only one can be kept. */
static bool write_replica(FILE *stream, const struct tensor *tensor, size_t replica,
                          parity_error *error)
{
    struct reader *first = reader_open(tensor, 0, error);
    struct reader *other = first && replica ? reader_open(tensor, replica, error) : NULL;
    size_t size = dtype_info(tensor->dtype)->size, step = VIEW_BYTES / size;
    bool ok = first && (other || !replica);
    for (uint64_t at = 0, end = shape_elements(&tensor->shape); ok && at < end; at += step) {
        size_t count = end - at < step ? (size_t)(end - at) : step;
        const void *view = reader_view(first, at, count, error);
        const void *copy = view && other ? reader_view(other, at, count, error) : view;
        ok = copy != NULL;
        if (ok && !other)
            (void)fwrite(view, size, count, stream);
        else if (ok && memcmp(view, copy, count * size) != 0)
            ok = fail(error, PARITY_BAD_ARGUMENT, "the replicas of '%s' differ", tensor->name);
    }
    ok &= reader_close(first, error);
    return reader_close(other, error) && ok;
}

static bool write_run(FILE *stream, const void *context, parity_error *error)
{
    const struct run *run = context;
    bool ok = write_header(stream, run, error);
    for (size_t size = WIDEST_ELEMENT; size; size /= 2) {
        for (size_t i = 0; i < run->tensors.count; i++) {
            const struct tensor *tensor = &run->tensors.items[i];
            bool is_due = dtype_info(tensor->dtype)->size == size;
            for (size_t replica = 0; ok && is_due && replica < tensor->replicas; replica++)
                ok = write_replica(stream, tensor, replica, error);
        }
    }
    return ok || fail_within(error, "cannot save %s: ", run->source);
}

bool run_save(const struct run *run, const char *path, parity_error *error)
{
    return file_replace(path, write_run, run, error);
}
