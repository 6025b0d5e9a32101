/* How one file's tensor, number or setting joins that of the files before it. */
#include "framework/formats/folder/parts.h"
#include "framework/formats/remarks.h"
#include "framework/formats/torch/dtensor.h"
#include "framework/formats/torch/values.h"

#include <string.h>

static struct tensor *find_or_add(struct run *run, const struct tensor *like,
                                  const struct shape *shape, parity_error *error)
{
    struct tensor *tensor = run_find(run, like->name);
    if (tensor && tensor_is_array(tensor))
        return tensor;
    if ((tensor = run_add_tensor(run, like->name, like->dtype, shape, error))) {
        tensor->foreign_dtype = like->foreign_dtype;
        tensor->annotations = like->annotations;
    }
    return tensor;
}

static bool disagree(struct run *run, struct tensor *tensor, const struct tensor *other,
                     const struct shape *shape, parity_error *error)
{
    tensor->defect = arena_format(&run->arena, "one file holds it as %s %s, another as %s %s",
                                  tensor_dtype_name(tensor), shape_text(&tensor->shape).text,
                                  tensor_dtype_name(other), shape_text(shape).text);
    tensor->in_parts = false;
    return tensor->defect || fail_no_memory(error);
}

/* One part's fill value could be another's data. */
static bool merge_annotations(struct run *run, struct tensor *tensor, const struct tensor *part,
                              parity_error *error)
{
    struct annotations merged = *tensor_annotations(tensor);
    const struct annotations *own = tensor_annotations(part);
    if (!fills_equal(&merged.fills, &own->fills)) {
        tensor->defect = "its files give it different fill values";
        tensor->in_parts = false;
    }
    merged.resolution = resolution_coarser(merged.resolution, own->resolution);
    tensor->annotations = arena_copy(&run->arena, &merged, 1, sizeof merged);
    return tensor->annotations || fail_no_memory(error);
}

bool parts_add_box(struct run *run, const struct tensor *box, struct shard shard,
                   parity_error *error)
{
    const struct shape *size = &box->shape;
    struct tensor *tensor = find_or_add(run, box, size, error);
    if (!tensor || tensor->defect)
        return tensor != NULL;
    if (strcmp(tensor_dtype_name(tensor), tensor_dtype_name(box)) != 0 ||
        tensor->shape.ndim != size->ndim || tensor->assembled)
        return disagree(run, tensor, box, size, error);
    if (tensor->annotations != box->annotations && !merge_annotations(run, tensor, box, error))
        return false;
    for (int d = 0; shape_elements(size) && d < size->ndim; d++)
        if (tensor->shape.dims[d] < shard_offset(&shard, d) + size->dims[d])
            tensor->shape.dims[d] = shard_offset(&shard, d) + size->dims[d];
    if (!shape_is_valid(&tensor->shape))
        return fail(error, PARITY_BAD_FILE, "'%s' is beyond the limit of 2^56 elements", box->name);
    /* An empty box may lie anywhere, and adds nothing. */
    shard.count = size->dims;
    return !shape_elements(size) || run_add_shard(run, tensor, &shard, error);
}

static bool take_placed(struct run *run, const struct tensor *part, int rank, parity_error *error)
{
    const struct shape *shape = &part->mesh_shard->whole;
    struct tensor *tensor = find_or_add(run, part, shape, error);
    if (!tensor || tensor->defect)
        return tensor != NULL;
    if (tensor->dtype != part->dtype || !shape_equal(&tensor->shape, shape))
        return disagree(run, tensor, part, shape, error);
    tensor->assembled = true;
    tensor->in_parts = false;
    return dtensor_place(run, tensor, part, rank, error);
}

static const void *bytes_of(const struct tensor *number)
{
    return number->shards.items[0].storage->bytes;
}

static bool values_equal(const struct tensor *a, const struct tensor *b)
{
    if (a->kind != b->kind || a->dtype != b->dtype || !shape_equal(&a->shape, &b->shape))
        return false;
    return a->kind == TENSOR_SETTING ? strcmp(a->setting, b->setting) == 0
                                     : memcmp(bytes_of(a), bytes_of(b), tensor_bytes(a)) == 0;
}

static bool take_value(struct run *run, const struct tensor *part, parity_error *error)
{
    struct tensor *earlier = run_find(run, part->name);
    if (earlier && tensor_is_array(earlier))
        return run_note(run, error, "a Python value is passed over, since a tensor is named %s too",
                        part->name);
    if (!earlier &&
        !(part->kind == TENSOR_SETTING
              ? setting_add(run, part->name, part->setting, error)
              : numbers_add(run, part->name,
                            &(struct numbers){part->dtype, part->shape, (void *)bytes_of(part)},
                            error)))
        return false;
    if (part->defect || (earlier && !values_equal(earlier, part)))
        run_find(run, part->name)->defect = "it differs between the files";
    return true;
}

static const char *why_no_part(const struct tensor *part)
{
    if (part->digest)
        return "it is a digest among other kinds of files; name the files of digests alone";
    if (part->defect)
        return part->defect;
    if (part->mesh_shard && part->mesh_shard->is_partial)
        return "it is a Partial DTensor, whose ranks' values have yet to be reduced; save its "
               ".full_tensor()";
    return part->shards.count > 1 ? "a part of it is sharded itself; name one checkpoint" : NULL;
}

bool parts_add_tensor(struct run *run, const struct tensor *part, int rank, parity_error *error)
{
    if (!tensor_is_array(part))
        return take_value(run, part, error);
    struct tensor *earlier = run_find(run, part->name);
    if (earlier && !tensor_is_array(earlier))
        earlier = NULL;
    const char *why = why_no_part(part);
    if (why && !earlier)
        return add_unsupported(run, part->name, why, error);
    if (why) {
        earlier->unsupported = true;
        return (earlier->defect = arena_string(&run->arena, why)) || fail_no_memory(error);
    }
    if (part->mesh_shard && part->mesh_shard->is_placed)
        return take_placed(run, part, rank, error);
    if (earlier && !earlier->defect)
        earlier->in_parts = true;
    struct shard shard = part->shards.count ? part->shards.items[0] : (struct shard){0};
    shard.rank = rank;
    if (!parts_add_box(run, part, shard, error))
        return false;
    run_find(run, part->name)->mesh_shard = part->mesh_shard;
    return true;
}
