#include "framework/formats/formats.h"
#include "runner/api/entry.h"
#include "runner/api/set.h"

#include <stdlib.h>

/* safetensors has no place for them. */
static bool drop_settings(struct run *run, parity_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        if (run->tensors.items[i].kind == TENSOR_SETTING)
            free(run->tensors.items[i].shards.items);
        else
            run->tensors.items[kept++] = run->tensors.items[i];
    }
    run->tensors.count = kept;
    return run_index_names(run, error);
}

static bool save(struct run *run, const char *path, const char *const *hardware,
                 parity_error *error)
{
    if (!path)
        return fail(error, PARITY_BAD_ARGUMENT, "the path is NULL");
    for (const char *const *fact = hardware; fact && *fact; fact++)
        if (!hardware_assign(&run->hardware, *fact, error))
            return false;
    return drop_settings(run, error) && run_save(run, path, error);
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
