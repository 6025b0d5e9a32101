/* Reads the index of one file of digests. */
#include "framework/base/hash.h"
#include "framework/base/json_values.h"
#include "framework/base/number.h"
#include "framework/formats/digests/file.h"
#include "framework/formats/folder/parts.h"
#include "framework/formats/safetensors/saved.h"
#include "framework/formats/summation.h"
#include "framework/hardware/json.h"
#include "framework/tensor/dtype.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof DIGESTS_MAGIC - 1, HEAD_BYTES = MAGIC_BYTES + 8, END_BYTES = 16 };

/* Room for RUN_MOST_TENSORS parts with long names. */
static const uint64_t MOST_INDEX_BYTES = UINT64_C(1) << 30;

struct reading {
    struct run *run;
    struct storage *file;
    const struct digest_form *form; /* in the run's arena */
    int rank;                       /* of parts that have none */
    uint64_t position, end;         /* of the parts that are left */
};

struct stored_box {
    struct tensor tensor; /* without shards; its strings are the line's */
    struct shape offset, count;
    struct shard shard;
};

static bool refuse_damage(const char *what, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "%s: the file of digests is truncated or damaged; copy it again, or write it anew",
                what);
}

static bool read_counts(const json_t *list, struct shape *counts)
{
    return json_counts(list, counts->dims, PARITY_MAX_DIMS, &counts->ndim);
}

static bool read_box(const json_t *line, struct stored_box *box)
{
    const json_t *offset = json_object_get(line, "offset"), *count = json_object_get(line, "count");
    const struct shape *shape = &box->tensor.shape;
    if (!read_counts(json_object_get(line, "shape"), &box->tensor.shape) || !shape_is_valid(shape))
        return false;
    box->offset.ndim = shape->ndim;
    box->count = *shape;
    box->shard.offset = offset ? box->offset.dims : NULL;
    box->shard.count = count ? box->count.dims : NULL;
    return (!offset || read_counts(offset, &box->offset)) &&
           (!count || read_counts(count, &box->count)) && box->offset.ndim == shape->ndim &&
           box->count.ndim == shape->ndim && shape_is_valid(&box->count);
}

static bool read_kind(const char *name, struct tensor *tensor)
{
    for (size_t i = 0; i < COUNT_OF(digests_kind_names); i++)
        if (strings_equal(name, digests_kind_names[i])) {
            tensor->kind = (enum tensor_kind)i;
            return (tensor->kind == TENSOR_SETTING) == (tensor->setting != NULL);
        }
    return false;
}

static bool read_line(const struct reading *reading, json_t *line, struct stored_box *box)
{
    struct tensor *tensor = &box->tensor;
    const char *dtype, *kind = NULL;
    int whole = false;
    box->shard = (struct shard){reading->file, reading->position, .rank = reading->rank};
    if (json_unpack(line, "{s:s, s:s, s?i, s?b, s?s, s?s, s?s, s?s}", "name", &tensor->name,
                    "dtype", &dtype, "rank", &box->shard.rank, "whole", &whole, "kind", &kind,
                    "setting", &tensor->setting, "defect", &tensor->defect, "foreign_dtype",
                    &tensor->foreign_dtype) != 0 ||
        !dtype_parse(dtype, &tensor->dtype, NULL) || !read_kind(kind, tensor) ||
        !read_box(line, box) || !summation_read(line, &tensor->summation))
        return false;
    tensor->digest = whole ? NULL : reading->form;
    return box->shard.rank >= -1 && (!tensor->foreign_dtype || tensor->dtype == PARITY_U8) &&
           (whole || shape_elements(&box->count)) &&
           (tensor_is_array(tensor) || (whole && shape_equal(&box->count, &tensor->shape)));
}

/* Numbers lie in memory, as those of a pickle do. */
static bool add_value(struct run *run, const struct stored_box *box, uint64_t size,
                      parity_error *error)
{
    void *bytes = arena_alloc(&run->arena, size + 1, 1);
    struct tensor value = box->tensor;
    value.setting = arena_string(&run->arena, value.setting);
    if (run->arena.failed)
        return fail_no_memory(error);
    value.shards.items = &(struct shard){.storage = &(struct storage){.bytes = bytes}};
    return storage_read(box->shard.storage, box->shard.position, size, bytes, error) &&
           parts_add_tensor(run, &value, box->shard.rank, error);
}

static bool have_one_form(const struct digest_form *a, const struct digest_form *b)
{
    return a && b ? a->buckets == b->buckets && strings_equal(a->masks, b->masks) : a == b;
}

static struct tensor *add_tensor(struct run *run, const struct tensor *like, parity_error *error)
{
    struct tensor *tensor = run_add_tensor(run, like->name, like->dtype, &like->shape, error);
    if (tensor) {
        tensor->kind = like->kind;
        tensor->digest = like->digest;
        tensor->summation = like->summation;
        tensor->annotations = like->annotations;
        tensor->foreign_dtype = arena_string(&run->arena, like->foreign_dtype);
    }
    return tensor;
}

static bool add_box(struct run *run, const struct stored_box *box, parity_error *error)
{
    const struct tensor *own = &box->tensor;
    struct tensor *tensor = run_find(run, own->name);
    if (!(tensor && tensor_is_array(tensor)) && !(tensor = add_tensor(run, own, error)))
        return false;
    if (!tensor->defect)
        tensor->defect = arena_string(&run->arena, own->defect);
    if (!tensor->defect && (!strings_equal(tensor_dtype_name(tensor), tensor_dtype_name(own)) ||
                            !shape_equal(&tensor->shape, &own->shape)))
        tensor->defect = arena_format(&run->arena, "one part holds it as %s %s, another as %s %s",
                                      tensor_dtype_name(tensor), shape_text(&tensor->shape).text,
                                      tensor_dtype_name(own), shape_text(&own->shape).text);
    if (tensor->defect || !shape_elements(&box->count))
        return true;
    /* An empty part says nothing about how the others are stored. */
    if (!tensor->shards.count)
        tensor->digest = own->digest;
    if (!have_one_form(tensor->digest, own->digest))
        return fail(error, PARITY_BAD_FILE,
                    "the parts of '%s' were digested with different buckets or masks, so they do "
                    "not add up; give every rank the same",
                    own->name);
    return run_add_shard(run, tensor, &box->shard, error);
}

static bool read_part(struct reading *reading, json_t *line, parity_error *error)
{
    struct stored_box box = {0};
    if (!read_line(reading, line, &box))
        return refuse_damage("its index describes a part wrongly", error);
    json_t *annotations = json_object_get(line, "annotations");
    if (annotations &&
        !annotations_from_json(annotations, &box.tensor, &reading->run->arena, error))
        return false;
    uint64_t size = box.tensor.digest
                        ? digest_size(box.tensor.digest->buckets)
                        : shape_elements(&box.count) * dtype_info(box.tensor.dtype)->size;
    if (size > reading->end - reading->position)
        return refuse_damage("its index lists more than it holds", error);
    reading->position += size;
    return tensor_is_array(&box.tensor) ? add_box(reading->run, &box, error)
                                        : add_value(reading->run, &box, size, error);
}

static bool check_version(struct storage *file, parity_error *error)
{
    char head[HEAD_BYTES];
    uint64_t version;
    if (file->size < HEAD_BYTES + END_BYTES)
        return refuse_damage("it is too short", error);
    if (!storage_read(file, 0, sizeof head, head, error))
        return false;
    if (memcmp(head, DIGESTS_MAGIC, MAGIC_BYTES) != 0)
        return fail(error, PARITY_BAD_FILE, "it holds no digests, unlike the other files");
    memcpy(&version, head + MAGIC_BYTES, sizeof version);
    return version == DIGESTS_VERSION ||
           fail(error, PARITY_BAD_FILE,
                "its digests have version %" PRIu64 ", and numparity %s reads %d; update numparity",
                version, parity_version(), DIGESTS_VERSION);
}

/* Sets where the parts end. Free `index` in any case. */
static bool read_index(struct reading *reading, char **index, size_t *length, parity_error *error)
{
    struct storage *file = reading->file;
    uint64_t end[2];
    if (!check_version(file, error) ||
        !storage_read(file, file->size - END_BYTES, sizeof end, end, error))
        return false;
    *length = end[0];
    if (!*length || *length > file->size - HEAD_BYTES - END_BYTES || *length > MOST_INDEX_BYTES)
        return refuse_damage("it does not end with an index", error);
    reading->end = file->size - END_BYTES - *length;
    return ((*index = malloc(*length)) || fail_no_memory(error)) &&
           storage_read(file, reading->end, *length, *index, error) &&
           ((hash_bytes(0, *index, *length) == end[1] && (*index)[*length - 1] == '\n') ||
            refuse_damage("its index has the wrong checksum", error));
}

static bool read_remarks(struct run *run, struct strings *lines, const json_t *list,
                         parity_error *error)
{
    enum { MOST_SEARCHED = 64 }; /* the files of one run repeat the same few */
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const char *line = json_string_value(json_array_get(list, i));
        struct strings first = {lines->items, .count = least_of(lines->count, MOST_SEARCHED)};
        if (line && !strings_contain(&first, line))
            ok = run_remark(run, lines, NULL, error, "%s", line);
    }
    return ok;
}

static void keep_first(struct run *run, const char **kept, const char *text)
{
    *kept = *kept ? *kept : arena_string(&run->arena, text);
}

static bool read_about(struct reading *reading, json_t *about, struct digests_origin *origin,
                       parity_error *error)
{
    struct run *run = reading->run;
    struct digests_author *author = &origin->author;
    json_int_t buckets, first_step = 0;
    int ordered, unnamed;
    const char *masks = NULL, *seed = NULL, *layout = NULL, *bucket_layout = NULL;
    if (json_unpack(about, "{s:I, s?s, s:i, s:i, s:b, s:b, s?I, s?s, s?s, s?s}", "buckets",
                    &buckets, "mask", &masks, "rank", &author->rank, "ranks", &author->ranks,
                    "ordered", &ordered, "unnamed", &unnamed, "first_step", &first_step, "seed",
                    &seed, "layout", &layout, "bucket_layout", &bucket_layout) != 0 ||
        !digest_check_buckets((uint64_t)buckets, NULL) || !digests_author_is_valid(*author) ||
        first_step < 0)
        return refuse_damage("its index begins wrongly", error);
    origin->ordered = ordered;
    origin->first_step = (uint64_t)first_step;
    run->unnamed = unnamed;
    run->has_seed = run->has_seed || (seed && number_parse_count(seed, &run->seed));
    keep_first(run, &run->layout, layout);
    keep_first(run, &run->bucket_layout, bucket_layout);
    reading->rank = author->ranks ? author->rank : reading->rank;
    struct digest_form form = {(uint32_t)buckets, arena_string(&run->arena, masks)};
    return ((reading->form = arena_copy(&run->arena, &form, 1, sizeof form)) ||
            fail_no_memory(error)) &&
           hardware_merge_json(&run->hardware, json_object_get(about, "hardware"), error) &&
           read_remarks(run, &run->notes, json_object_get(about, "notes"), error) &&
           read_remarks(run, &run->warnings, json_object_get(about, "warnings"), error);
}

bool digests_load(struct run *run, struct storage *file, int rank, struct digests_origin *origin,
                  parity_error *error)
{
    struct reading reading = {run, file, .rank = rank, .position = HEAD_BYTES};
    char *index = NULL;
    size_t length = 0;
    bool ok = read_index(&reading, &index, &length, error);
    for (size_t at = 0, size; ok && index && at < length; at += size + 1) {
        size = (size_t)((char *)memchr(index + at, '\n', length - at) - (index + at));
        json_t *line = json_loadb(index + at, size, JSON_REJECT_DUPLICATES, NULL);
        ok = at ? read_part(&reading, line, error) : read_about(&reading, line, origin, error);
        json_decref(line);
    }
    free(index);
    run->unnamed &= run->tensors.count == 1;
    return ok &&
           (reading.position == reading.end ||
            refuse_damage("it holds more than its index lists", error)) &&
           (!run->arena.failed || fail_no_memory(error));
}
