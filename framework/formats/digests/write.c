#include "framework/base/hash.h"
#include "framework/base/json_values.h"
#include "framework/formats/digests/file.h"
#include "framework/formats/safetensors/saved.h"
#include "framework/formats/summation.h"
#include "framework/hardware/json.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const digests_kind_names[] = {[TENSOR_BUCKET] = "bucket",
                                          [TENSOR_SPARE_BUCKET] = "spare_bucket",
                                          [TENSOR_FROM_BUCKETS] = "from_buckets",
                                          [TENSOR_RANK_STATE] = "rank_state",
                                          [TENSOR_NUMBER] = "number",
                                          [TENSOR_SETTING] = "setting"};

/* Takes over the value. */
static bool add_line(struct digests_writer *writer, json_t *value)
{
    char *json = json_dumps(value, JSON_COMPACT);
    bool ok = json;
    if (ok)
        text_format(&writer->index, "%s\n", json);
    free(json);
    json_decref(value);
    return ok;
}

/* A remark may quote any bytes from a file, and JSON holds only UTF-8. */
static json_t *json_of_text(const char *text)
{
    json_t *string = text ? json_string(text) : NULL;
    return string || !text ? string : json_string("a text that is not UTF-8");
}

static json_t *json_of_lines(const struct strings *lines)
{
    json_t *array = lines->count ? json_array() : NULL;
    for (size_t i = 0; i < lines->count; i++)
        (void)json_array_append_new(array, json_of_text(lines->items[i]));
    return array;
}

bool digests_begin(struct digests_writer *writer, FILE *stream, const struct run *origin,
                   struct digest_form form, struct digests_author author, parity_error *error)
{
    *writer = (struct digests_writer){stream, form, {0}};
    (void)fputs(DIGESTS_MAGIC, stream);
    (void)fwrite(&(uint64_t){DIGESTS_VERSION}, sizeof(uint64_t), 1, stream);
    char seed[24];
    (void)snprintf(seed, sizeof seed, "%" PRIu64, origin->seed);
    json_t *about =
        json_pack("{s:i, s:s*, s:i, s:i, s:b, s:b, s:I, s:s*, s:s*, s:s*, s:o, s:o*, s:o*}",
                  "buckets", (int)form.buckets, "mask", form.masks, "rank", author.rank, "ranks",
                  author.ranks, "ordered", origin->ordered, "unnamed", origin->unnamed,
                  "first_step", (json_int_t)origin->first_step, "seed",
                  origin->has_seed ? seed : NULL, "layout", origin->layout, "bucket_layout",
                  origin->bucket_layout, "hardware", hardware_to_json(&origin->hardware), "notes",
                  json_of_lines(&origin->notes), "warnings", json_of_lines(&origin->warnings));
    return add_line(writer, about) ||
           fail(error, PARITY_BAD_ARGUMENT, "the layout and the hardware's facts must be UTF-8");
}

static json_t *json_of_corner(const uint64_t *counts, int ndim)
{
    return counts ? json_of_counts(counts, ndim) : NULL;
}

bool digests_add(struct digests_writer *writer, const struct tensor *tensor,
                 const struct shard *box, struct digest *digest, parity_error *error)
{
    int ndim = tensor->shape.ndim;
    json_t *part = json_pack(
        "{s:s, s:s, s:o, s:o*, s:o*, s:o*, s:o*, s:s*, s:o*, s:o*, s:s*, s:o*}", "name",
        tensor->name, "dtype", parity_dtype_name(tensor->dtype), "shape",
        json_of_counts(tensor->shape.dims, ndim), "offset", json_of_corner(box->offset, ndim),
        "count", json_of_corner(box->count, ndim), "rank",
        box->rank < 0 ? NULL : json_integer(box->rank), "whole", digest ? NULL : json_true(),
        "kind", digests_kind_names[tensor->kind], "setting", json_of_text(tensor->setting),
        "defect", json_of_text(tensor->defect), "foreign_dtype", tensor->foreign_dtype,
        "annotations", tensor->annotations ? annotations_to_json(tensor) : NULL);
    bool has_sum = summation_write(&tensor->summation, part);
    if (!add_line(writer, part) || !has_sum)
        return fail(error, PARITY_BAD_ARGUMENT, "the name '%.200s' is not UTF-8; rename it",
                    tensor->name);
    if (digest) {
        digest_seal(digest);
        (void)fwrite(digest, digest_size(digest->buckets), 1, writer->stream);
    }
    return true;
}

bool digests_end(struct digests_writer *writer, parity_error *error)
{
    const struct text *index = &writer->index;
    if (index->failed)
        return fail_no_memory(error);
    const uint64_t end[] = {index->length, hash_bytes(0, index->bytes, index->length)};
    (void)fwrite(index->bytes, 1, index->length, writer->stream);
    (void)fwrite(end, sizeof end, 1, writer->stream);
    return true;
}

void digests_writer_free(struct digests_writer *writer)
{
    text_free(&writer->index);
}
