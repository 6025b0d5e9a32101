#include "framework/formats/folder/parts.h"

#include "framework/formats/folder/shard_numbers.h"
#include "framework/formats/format.h"
#include "framework/formats/remarks.h"

bool parts_add_box(struct run *run, const char *name, parity_dtype dtype, const struct shape *box,
                   struct shard shard, parity_error *error)
{
    struct tensor *tensor = run_find(run, name);
    if (!tensor && !(tensor = run_add_tensor(run, name, dtype, box, error)))
        return false;
    if (tensor->defect)
        return true;
    if (tensor->dtype != dtype || tensor->shape.ndim != box->ndim) {
        tensor->defect =
            arena_format(&run->arena, "one file holds it as %s %s, another as %s %s",
                         parity_dtype_name(tensor->dtype), shape_text(&tensor->shape).text,
                         parity_dtype_name(dtype), shape_text(box).text);
        tensor->in_parts = false;
        return tensor->defect || fail_no_memory(error);
    }
    for (int d = 0; shape_elements(box) && d < box->ndim; d++)
        if (tensor->shape.dims[d] < shard_offset(&shard, d) + box->dims[d])
            tensor->shape.dims[d] = shard_offset(&shard, d) + box->dims[d];
    if (!shape_is_valid(&tensor->shape))
        return fail(error, PARITY_BAD_FILE, "'%s' is beyond the limit of 2^56 elements", name);
    /* An empty box may lie anywhere, and adds nothing. */
    shard.count = box->dims;
    return !shape_elements(box) || run_add_shard(run, tensor, &shard, error);
}

static bool take_tensor(struct run *run, const struct tensor *part, int rank, parity_error *error)
{
    struct tensor *earlier = run_find(run, part->name);
    if (part->defect || part->shards.count > 1) {
        const char *why =
            part->defect ? part->defect : "a part of it is sharded itself; name one checkpoint";
        if (!earlier)
            return add_unsupported(run, part->name, why, error);
        earlier->unsupported = true;
        return (earlier->defect = arena_string(&run->arena, why)) || fail_no_memory(error);
    }
    if (earlier && !earlier->defect)
        earlier->in_parts = true;
    struct shard shard = part->shards.count ? part->shards.items[0] : (struct shard){0};
    shard.rank = rank;
    return parts_add_box(run, part->name, part->dtype, &part->shape, shard, error);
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

static bool keep_part(struct run *run, struct run *part, parity_error *error)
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

bool parts_add(struct run *run, struct source *source, const char *label, int rank,
               parity_error *error)
{
    struct run *part = format_load(source, error);
    bool ok = part && keep_part(run, part, error);
    for (size_t i = 0; ok && i < part->tensors.count; i++)
        ok = take_tensor(run, &part->tensors.items[i], rank, error);
    for (size_t i = 0; ok && i < part->notes.count; i++)
        ok = run_note(run, error, "%s: %s", label, part->notes.items[i]);
    if (!ok)
        return fail_within(error, "%s: ", label);
    run->unnamed = part->unnamed && run->tensors.count == 1;
    run_drop_tensors(part);
    return true;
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
    bool ok = shard_numbers_check(&source->names, error);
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
