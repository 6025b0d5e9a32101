#include "framework/tensor/run.h"
#include "framework/tensor/tiling.h"

#include <stdlib.h>
#include <string.h>

/* Gives an array that was copied by value items of its own, or none without memory. */
#define DETACH(array, ok)                                                                          \
    ((array)->items =                                                                              \
         duplicate((array)->items, &(array)->count, sizeof(__typeof__(*(array)->items)), ok),      \
     (array)->capacity = (array)->count)

static void *duplicate(const void *items, size_t *count, size_t size, bool *ok)
{
    void *copy = *count ? reallocarray(NULL, *count, size) : NULL;
    if (copy)
        return memcpy(copy, items, *count * size);
    *ok &= *count == 0;
    *count = 0;
    return NULL;
}

static bool detach(struct run *run)
{
    bool ok = true;
    run->arena = (struct arena){0};
    run->hardware = (struct hardware){0};
    run->slots = NULL;
    memset(&run->storages, 0, sizeof run->storages);
    DETACH(&run->files, &ok);
    DETACH(&run->notes, &ok);
    DETACH(&run->warnings, &ok);
    DETACH(&run->tensors, &ok);
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        tensor->shards.items = arena_copy(&run->arena, tensor->shards.items, tensor->shards.count,
                                          sizeof(struct shard));
        tensor->shards.capacity = tensor->shards.count;
        ok = ok && tensor->shards.items && (tensor->tiles || tensor_tile(tensor, &run->arena));
    }
    return ok;
}

struct run *run_borrow(const struct run *lender, parity_error *error)
{
    struct run *run = malloc(sizeof *run);
    if (run)
        *run = *lender;
    if (((run && detach(run)) || fail_no_memory(error)) &&
        hardware_update(&run->hardware, &lender->hardware, error) && run_index_names(run, error))
        return run;
    run_free(run);
    return NULL;
}
