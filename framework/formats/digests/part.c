#include "framework/formats/digests/part.h"

#include "framework/base/json_values.h"
#include "framework/formats/folder/parts.h"
#include "framework/formats/safetensors/saved.h"
#include "framework/formats/summation.h"
#include "framework/tensor/dtype.h"

struct stored_box {
    struct tensor tensor; /* without shards; its strings are the line's */
    struct shape offset, count;
    struct shard shard;
};

bool digests_refuse_damage(const char *what, parity_error *error)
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

static bool read_line(const struct digests_reading *reading, json_t *line, struct stored_box *box)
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

bool digests_read_part(struct digests_reading *reading, json_t *line, parity_error *error)
{
    struct stored_box box = {0};
    if (!read_line(reading, line, &box))
        return digests_refuse_damage("its index describes a part wrongly", error);
    json_t *annotations = json_object_get(line, "annotations");
    if (annotations &&
        !annotations_from_json(annotations, &box.tensor, &reading->run->arena, error))
        return false;
    uint64_t size = box.tensor.digest
                        ? digest_size(box.tensor.digest->buckets)
                        : shape_elements(&box.count) * dtype_info(box.tensor.dtype)->size;
    if (size > reading->end - reading->position)
        return digests_refuse_damage("its index lists more than it holds", error);
    reading->position += size;
    return tensor_is_array(&box.tensor) ? add_box(reading->run, &box, error)
                                        : add_value(reading->run, &box, size, error);
}
