#include "framework/formats/folder/parts.h"

#include "framework/formats/format.h"
#include "framework/formats/torch/dtensor.h"

static void close_part(struct storage *storage)
{
    run_free((struct run *)storage);
}

/* The part stays alive as one of the run's storages, since its own may refer to it. */
bool parts_keep(struct run *run, struct run *part, parity_error *error)
{
    static const struct storage_ops ops = {.close = close_part};
    part->closer.ops = &ops;
    return run_adopt_storage(run, &part->closer, error);
}

bool parts_take_remarks(struct run *run, const struct run *part, const char *label,
                        parity_error *error)
{
    bool ok = true;
    const char *colon = *label ? ": " : "";
    for (size_t i = 0; ok && i < part->notes.count; i++)
        ok = run_note(run, error, "%s%s%s", label, colon, part->notes.items[i]);
    for (size_t i = 0; ok && i < part->warnings.count; i++)
        ok = run_warn(run, error, "%s%s%s", label, colon, part->warnings.items[i]);
    for (size_t i = 0; ok && i < part->files.count; i++)
        ok = ARRAY_APPEND(&run->files, part->files.items[i]) || fail_no_memory(error);
    return ok;
}

bool parts_take(struct run *run, struct run *part, const char *label, int rank, parity_error *error)
{
    bool ok = parts_take_remarks(run, part, label, error);
    for (size_t i = 0; ok && i < part->tensors.count; i++)
        ok = parts_add_tensor(run, &part->tensors.items[i], rank, error);
    run->unnamed = part->unnamed && run->tensors.count == part->tensors.count;
    run_drop_tensors(part);
    return ok;
}

bool parts_take_named(struct run *run, struct run *part, const char *name, char separator,
                      parity_error *error)
{
    if (!parts_keep(run, part, error))
        return false;
    for (size_t i = 0; i < part->tensors.count; i++) {
        struct tensor *tensor = &part->tensors.items[i];
        tensor->name = part->unnamed && tensor_is_array(tensor)
                           ? name
                           : arena_format(&part->arena, "%s%c%s", name, separator, tensor->name);
        if (!tensor->name)
            return fail_no_memory(error);
    }
    return parts_take(run, part, name, -1, error);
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
    return run_warn_listed(
        run, &lone, error,
        "only one rank's part of these DTensors is read; name the folder of all ranks' files: ");
}

void parts_finish(struct run *run)
{
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        for (size_t s = 0; tensor->in_parts && !tensor->defect && s < tensor->shards.count; s++)
            for (int d = 0; d < tensor->shape.ndim; d++)
                if (shard_count(tensor, &tensor->shards.items[s], d) != tensor->shape.dims[d])
                    tensor->defect = "the ranks' files hold it in different shapes; give --join "
                                     "PATTERN=DIMENSION";
    }
}
