#include "framework/base/files.h"
#include "framework/base/json_values.h"
#include "framework/formats/formats.h"
#include "framework/formats/safetensors/header.h"
#include "framework/formats/safetensors/saved.h"
#include "framework/hardware/json.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Wider elements come first, so that every tensor is aligned. */
enum { WIDEST_ELEMENT = 16, VIEW_BYTES = 1 << 20 };

/* Takes over the object. The header grows member by member, since its whole tree would be large. */
static void append_members(struct text *header, json_t *object)
{
    char *json = json_dumps(object, JSON_COMPACT | JSON_EMBED);
    text_append(header, header->length ? "," : "{");
    text_append(header, json ? json : "");
    header->failed |= !json;
    free(json);
    json_decref(object);
}

static json_t *origin(const struct run *run)
{
    char seed[24];
    (void)snprintf(seed, sizeof seed, "%" PRIu64, run->seed);
    return json_pack("{s:i, s:b, s:s*, s:s*, s:o*, s:o}", "version", SAVED_VERSION, "ordered",
                     run->ordered, "seed", run->has_seed ? seed : NULL, "layout", run->layout,
                     "first_step",
                     run->first_step > 1 ? json_integer((json_int_t)run->first_step) : NULL,
                     "hardware", hardware_to_json(&run->hardware));
}

static json_t *order(const struct run *run)
{
    json_t *places = json_object();
    for (size_t i = 0; i < run->tensors.count; i++) {
        if (json_object_set_new(places, run->tensors.items[i].name, json_integer((json_int_t)i))) {
            json_decref(places);
            return NULL;
        }
    }
    return places;
}

/* A setting that is no UTF-8 is stored as one that differs from it, which fails nothing. */
static json_t *kind_of(const struct tensor *tensor)
{
    if (tensor->annotations)
        return json_pack("{s:o}", "annotations", annotations_to_json(tensor));
    json_t *setting = tensor->setting ? json_string(tensor->setting) : NULL;
    return json_pack(
        "{s:o*, s:o*, s:s*, s:s*}", "number", tensor->kind == TENSOR_NUMBER ? json_true() : NULL,
        "setting", tensor->setting && !setting ? json_string("bytes") : setting, "defect",
        tensor_is_array(tensor) ? NULL : tensor->defect, "dtype", tensor->foreign_dtype);
}

static json_t *metadata(const struct run *run)
{
    json_t *kinds = json_object();
    json_t *all = json_pack("{s:o, s:o}", SAVED_ORIGIN_KEY, json_as_string(origin(run)),
                            SAVED_ORDER_KEY, json_as_string(order(run)));
    bool ok = kinds && all;
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        if (!tensor_is_array(tensor) || tensor->foreign_dtype || tensor->annotations)
            ok = json_object_set_new(kinds, tensor->name, kind_of(tensor)) == 0;
    }
    if (ok && json_object_size(kinds))
        ok = json_object_set_new(all, SAVED_KINDS_KEY, json_as_string(json_incref(kinds))) == 0;
    json_decref(kinds);
    if (!ok)
        json_decref(all);
    return ok ? all : NULL;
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
            json_t *entry = safetensors_describe(tensor->dtype, tensor->shape.dims,
                                                 tensor->shape.ndim, position, end);
            append_members(header, json_pack("{s:o}", tensor->name, entry));
            position = end;
        }
    }
}

static bool write_header(FILE *stream, const struct run *run, parity_error *error)
{
    struct text header = {0};
    append_members(&header, json_pack("{s:o}", "__metadata__", metadata(run)));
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

/* One that differs between ranks has a defect, so no reader opens it. A setting has no bytes. */
static bool write_number(FILE *stream, const struct tensor *tensor)
{
    size_t count = shape_elements(&tensor->shape);
    if (count)
        (void)fwrite(tensor->shards.items[0].storage->bytes, dtype_info(tensor->dtype)->size, count,
                     stream);
    return true;
}

/* Writes replica 0. Any other is checked against it, since only one can be kept. */
static bool write_replica(FILE *stream, const struct tensor *tensor, size_t replica,
                          parity_error *error)
{
    if (!tensor_is_array(tensor))
        return write_number(stream, tensor);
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
    return run_may_be_copied(run, error) && file_replace(path, write_run, run, error);
}
