#include "framework/formats/folder/parts.h"

#include "framework/formats/folder/rank_numbers.h"
#include "framework/formats/folder/shard_numbers.h"
#include "framework/formats/format.h"
#include "framework/formats/remarks.h"
#include "framework/formats/torch/dtensor.h"
#include "framework/formats/torch/values.h"
#include "framework/tensor/dtype.h"

#include <string.h>

static struct tensor *find_or_add(struct run *run, const struct tensor *like,
                                  const struct shape *shape, parity_error *error)
{
    struct tensor *tensor = run_find(run, like->name);
    if (tensor && tensor_is_array(tensor))
        return tensor;
    if ((tensor = run_add_tensor(run, like->name, like->dtype, shape, error)))
        tensor->foreign_dtype = like->foreign_dtype;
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
    return a->kind == TENSOR_SETTING
               ? strcmp(a->setting, b->setting) == 0
               : memcmp(bytes_of(a), bytes_of(b),
                        shape_elements(&a->shape) * dtype_info(a->dtype)->size) == 0;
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
    if (part->defect)
        return part->defect;
    if (part->mesh_shard && part->mesh_shard->is_partial)
        return "it is a Partial DTensor, whose ranks' values have yet to be reduced; save its "
               ".full_tensor()";
    return part->shards.count > 1 ? "a part of it is sharded itself; name one checkpoint" : NULL;
}

static bool take_tensor(struct run *run, const struct tensor *part, int rank, parity_error *error)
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

/* The part stays alive as one of the run's storages, since its own may refer to it. */
struct kept_part {
    struct storage storage;
    struct run *part;
};

static void close_part(struct storage *storage)
{
    run_free(((struct kept_part *)storage)->part);
}

bool parts_keep(struct run *run, struct run *part, parity_error *error)
{
    static const struct storage_ops ops = {.close = close_part};
    struct kept_part *kept = arena_alloc(&run->arena, 1, sizeof *kept);
    if (!kept) {
        run_free(part);
        return fail_no_memory(error);
    }
    *kept = (struct kept_part){{.ops = &ops}, part};
    return run_adopt_storage(run, &kept->storage, error);
}

static bool take_remarks(struct run *run, const struct run *part, const char *label,
                         parity_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < part->notes.count; i++)
        ok = run_note(run, error, "%s: %s", label, part->notes.items[i]);
    for (size_t i = 0; ok && i < part->warnings.count; i++)
        ok = run_warn(run, error, "%s: %s", label, part->warnings.items[i]);
    for (size_t i = 0; ok && i < part->files.count; i++) {
        struct storage **slot = ARRAY_PUSH(&run->files);
        if (!slot)
            return fail_no_memory(error);
        *slot = part->files.items[i];
    }
    return ok;
}

bool parts_take(struct run *run, struct run *part, const char *label, int rank, parity_error *error)
{
    bool ok = take_remarks(run, part, label, error);
    for (size_t i = 0; ok && i < part->tensors.count; i++)
        ok = take_tensor(run, &part->tensors.items[i], rank, error);
    run->unnamed = part->unnamed && run->tensors.count == 1;
    run_drop_tensors(part);
    return ok;
}

bool parts_add(struct run *run, struct source *source, const char *label, int rank,
               parity_error *error)
{
    struct run *part = format_load(source, error);
    return (part && parts_keep(run, part, error) && parts_take(run, part, label, rank, error)) ||
           fail_within(error, "%s: ", label);
}

bool parts_warn_of_lone_shards(struct run *run, parity_error *error)
{
    struct listing lone = {.most = 8};
    for (size_t i = 0; i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        const struct mesh_shard *shard = tensor->mesh_shard;
        if (shard && !tensor->in_parts &&
            (shard->is_partial || !shape_equal(&shard->whole, &tensor->shape)))
            listing_add(&lone, "%s", tensor->name);
    }
    bool ok = !lone.count || run_warn(run, error,
                                      "only one rank's part of these DTensors is read; name the "
                                      "folder of all ranks' files: %s",
                                      listing_finish(&lone));
    text_free(&lone.text);
    return ok;
}

void parts_finish(struct run *run)
{
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        for (size_t s = 0; tensor->in_parts && !tensor->defect && s < tensor->shards.count; s++)
            for (int d = 0; d < tensor->shape.ndim; d++)
                if (shard_count(tensor, &tensor->shards.items[s], d) != tensor->shape.dims[d])
                    tensor->defect = "the ranks' files hold it in different shapes; give --join";
    }
}

static bool recognises_pattern(const struct source *source)
{
    return source->is_pattern;
}

static bool load_pattern(struct run *run, const struct source *source, parity_error *error)
{
    bool ok = shard_numbers_check(&source->names, error) &&
              rank_numbers_check(run, &source->names, error);
    for (size_t i = 0; ok && i < source->names.count; i++) {
        const char *path = source->names.items[i];
        struct source match;
        ok = source_open(&match, path, source->options, error) &&
             (!match.is_pattern || fail(error, PARITY_BAD_FILE, "it is a broken link"));
        ok = ok ? parts_add(run, &match, path, (int)i, error) : fail_within(error, "%s: ", path);
        source_free(&match);
    }
    parts_finish(run);
    return ok;
}

const struct format pattern_format = {"per-rank files", recognises_pattern, load_pattern, NULL};
