#include "framework/formats/formats.h"
#include "runner/api/entry.h"
#include "runner/api/set.h"

/* The writer takes a number's bytes as they lie, which holds for all but some views. */
static void treat_scattered_numbers_as_tensors(struct run *run)
{
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        const struct shard *shard = tensor->shards.items;
        if (tensor->kind == TENSOR_NUMBER && shard &&
            (!shard->storage->bytes || shard->position || !shard_is_dense(tensor, shard)))
            tensor->kind = TENSOR_PLAIN;
    }
}

static bool save(struct run *run, const char *path, const char *const *hardware,
                 parity_error *error)
{
    if (!path)
        return fail(error, PARITY_BAD_ARGUMENT, "the path is NULL");
    for (const char *const *fact = hardware; fact && *fact; fact++)
        if (!hardware_assign(&run->hardware, *fact, error))
            return false;
    treat_scattered_numbers_as_tensors(run);
    return run_save(run, path, error);
}

parity_status parity_set_save(const parity_set *set, const char *path, const char *const *hardware,
                              parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    struct run *run = set_borrow_run(set, error);
    bool ok = run && save(run, path, hardware, error);
    run_free(run);
    caller_state_restore(caller);
    return ok ? PARITY_OK : error->status;
}
