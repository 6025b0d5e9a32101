/* Makes the tensors of a file part of a set. Their storage stays the file's. */
#include "framework/formats/folder/parts.h"
#include "runner/api/set.h"

static bool add_tensor(struct run *run, const char *name, const struct tensor *lent,
                       parity_error *error)
{
    if (run_find(run, name))
        return fail(error, PARITY_BAD_ARGUMENT, "the set has %s already; give each its own name",
                    name);
    struct tensor *tensor = run_add_tensor(run, name, lent->dtype, &lent->shape, error);
    if (!tensor)
        return false;
    struct tensor added = *tensor;
    *tensor = *lent;
    tensor->name = added.name;
    tensor->shards = added.shards;
    for (size_t i = 0; i < lent->shards.count; i++)
        if (!run_append_shard(run, tensor, &lent->shards.items[i], error))
            return false;
    return true;
}

static bool add_run(struct run *run, const char *name, const struct run *opened,
                    parity_error *error)
{
    if (!name || run->format || run->unnamed || !opened->format)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "give a name, a set of named tensors, and a set from parity_set_open");
    if (!run_may_be_copied(opened, error))
        return false;
    for (size_t i = 0; i < opened->tensors.count; i++) {
        const struct tensor *lent = &opened->tensors.items[i];
        const char *whole =
            opened->unnamed && i == 0 ? name : arena_format(&run->arena, "%s.%s", name, lent->name);
        if (!(whole || fail_no_memory(error)) || !add_tensor(run, whole, lent, error))
            return false;
    }
    return parts_take_remarks(run, opened, "", error);
}

parity_status parity_set_add_opened(parity_set *set, const char *name, const parity_set *opened,
                                    parity_error *error)
{
    if (set_status(set, NULL) == PARITY_OK &&
        (set_status(opened, &set->failure) != PARITY_OK ||
         !add_run(set->run, name, opened->run, &set->failure)))
        set_name_failure(set, name);
    return set_status(set, error);
}
