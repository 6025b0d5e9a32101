#include "framework/tensor/run.h"

#include "framework/base/hash.h"
#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/tiling.h"

#include <stdlib.h>
#include <string.h>

struct run *run_create(const char *source, parity_error *error)
{
    struct run *run = calloc(1, sizeof *run);
    if (run && (run->source = arena_string(&run->arena, source ? source : "the run")))
        return run;
    run_free(run);
    error_set_no_memory(error);
    return NULL;
}

bool run_adopt_storage(struct run *run, struct storage *storage, parity_error *error)
{
    if (ARRAY_APPEND(&run->storages, storage))
        return true;
    storage_close(storage);
    return fail_no_memory(error);
}

void *run_keep_storage(struct run *run, const void *storage, size_t size, parity_error *error)
{
    void *copy = arena_copy(&run->arena, storage, 1, size);
    return (copy || fail_no_memory(error)) && run_adopt_storage(run, copy, error) ? copy : NULL;
}

/* The name's slot, or the empty one where it belongs. */
static uint32_t *find_slot(const struct run *run, const char *name)
{
    for (size_t i = hash_string(0, name);; i++) {
        uint32_t *slot = &run->slots[i & (run->slot_count - 1)];
        if (!*slot || strcmp(run->tensors.items[*slot - 1].name, name) == 0)
            return slot;
    }
}

static bool refuse_twin(const char *name, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE, "two tensors are named '%s'; each needs its own name",
                name);
}

/* Leaves room for as many tensors again. */
bool run_index_names(struct run *run, parity_error *error)
{
    size_t count = 16;
    while (count < 3 * run->tensors.count)
        count *= 2;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return fail_no_memory(error);
    free(run->slots);
    run->slots = slots;
    run->slot_count = count;
    for (size_t i = 0; i < run->tensors.count; i++) {
        uint32_t *slot = find_slot(run, run->tensors.items[i].name);
        if (*slot)
            return refuse_twin(run->tensors.items[i].name, error);
        *slot = (uint32_t)i + 1;
    }
    return true;
}

struct tensor *run_find(const struct run *run, const char *name)
{
    uint32_t place = run->slots ? *find_slot(run, name) : 0;
    return place ? &run->tensors.items[place - 1] : NULL;
}

static bool admit_tensor(struct run *run, const char *name, parity_dtype dtype,
                         const struct shape *shape, parity_error *error)
{
    if (!dtype_info(dtype)->size)
        return fail(error, PARITY_BAD_ARGUMENT, "tensor '%s' has no valid dtype", name);
    if (!shape_is_valid(shape))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "tensor '%s' is beyond the limit of %d dimensions and 2^56 elements", name,
                    PARITY_MAX_DIMS);
    if (run->tensors.count == RUN_MOST_TENSORS)
        return fail(error, PARITY_BAD_FILE, "a run holds at most %s tensors; divide it",
                    number_grouped(RUN_MOST_TENSORS).text);
    const struct tensor *twin = run_find(run, name);
    if (twin && tensor_is_array(twin))
        return refuse_twin(name, error);
    return 2 * run->tensors.count < run->slot_count || run_index_names(run, error);
}

struct tensor *run_add_tensor(struct run *run, const char *name, parity_dtype dtype,
                              const struct shape *shape, parity_error *error)
{
    if (!admit_tensor(run, name, dtype, shape, error))
        return NULL;
    struct tensor made = {
        .name = arena_string(&run->arena, name), .dtype = dtype, .shape = *shape, .replicas = 1};
    struct tensor *tensor = run_find(run, name);
    if (tensor && made.name) {
        *tensor = made;
        return run_note(run, error, "a Python value is passed over, since a tensor is named %s too",
                        made.name)
                   ? tensor
                   : NULL;
    }
    tensor = or_no_memory(made.name ? ARRAY_PUSH(&run->tensors) : NULL, error);
    if (!tensor)
        return NULL;
    *tensor = made;
    *find_slot(run, made.name) = (uint32_t)run->tensors.count;
    return tensor;
}

bool run_attach_buffer(struct run *run, struct tensor *tensor, const void *data,
                       parity_error *error)
{
    struct storage *storage = storage_from_memory(data, tensor_bytes(tensor), error);
    memset(&tensor->shards, 0, sizeof tensor->shards);
    return storage && run_adopt_storage(run, storage, error) &&
           run_add_shard(run, tensor, &(struct shard){.storage = storage, .rank = -1}, error);
}

bool run_add_buffer(struct run *run, const char *name, parity_dtype dtype,
                    const struct shape *shape, const void *data, parity_error *error)
{
    struct tensor *tensor = run_add_tensor(run, name, dtype, shape, error);
    return tensor && run_attach_buffer(run, tensor, data, error);
}

bool run_finish(struct run *run, parity_error *error)
{
    for (size_t i = 0; i < run->tensors.count; i++)
        if (!tensor_tile(&run->tensors.items[i], &run->arena))
            return fail_no_memory(error);
    return run_index_names(run, error);
}

bool run_remark(struct run *run, struct strings *lines, struct listing *listing,
                parity_error *error, const char *format, ...)
{
    if (listing && !listing->count)
        return true;
    struct text text = {0};
    TEXT_FORMAT_ARGUMENTS(&text, format);
    if (listing) {
        text_append(&text, listing_finish(listing));
        text.failed |= listing->text.failed;
        text_free(&listing->text);
    }
    const char *line = text_move_to_arena(&text, &run->arena);
    return (line && ARRAY_APPEND(lines, line)) || fail_no_memory(error);
}

bool run_may_be_copied(const struct run *run, parity_error *error)
{
    return !run->unfinished ||
           fail(error, PARITY_BAD_FILE,
                "%s was killed or is still running, which a copy would hide; compare it as it is",
                run->source);
}

size_t run_array_count(const struct run *run)
{
    size_t count = 0;
    for (size_t i = 0; i < run->tensors.count; i++)
        count += tensor_is_array(&run->tensors.items[i]);
    return count;
}

void run_drop_tensors(struct run *run)
{
    free(run->tensors.items);
    free(run->slots);
    memset(&run->tensors, 0, sizeof run->tensors);
    run->slots = NULL;
    run->slot_count = 0;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run_drop_tensors(run);
    /* Last first: a storage may rest on an earlier one. */
    for (size_t i = run->storages.count; i-- > 0;)
        storage_close(run->storages.items[i]);
    free(run->storages.items);
    free(run->files.items);
    free(run->notes.items);
    free(run->warnings.items);
    hardware_free(&run->hardware);
    arena_free(&run->arena);
    free(run);
}
