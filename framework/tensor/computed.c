#include "framework/tensor/computed.h"

#include "framework/tensor/convert.h"
#include "framework/tensor/reader.h"

enum { CHUNK = 512, MOST_PARTS = 2 };

struct computed_storage {
    struct storage base;
    struct computation computation;
    size_t replica;
};

static bool load(struct reader *reader, const struct tensor *tensor, uint64_t first, size_t count,
                 double *values, parity_error *error)
{
    const void *stored = reader_view(reader, first, count, error);
    if (stored)
        elements_load(values, stored, tensor->dtype, count);
    return stored;
}

static bool compute(const struct computation *computation, struct reader *const readers[2],
                    uint64_t offset, size_t size, char *into, parity_error *error)
{
    const struct dtype_info *info = dtype_info(computation->source->dtype);
    size_t parts = info->kind == DTYPE_COMPLEX ? 2 : 1;
    double values[CHUNK * MOST_PARTS], others[CHUNK * MOST_PARTS];
    for (size_t done = 0; done < size; done += CHUNK * info->size) {
        uint64_t first = (offset + done) / info->size;
        size_t count = least_of((size - done) / info->size, CHUNK);
        if (!load(readers[0], computation->source, first, count, values, error) ||
            (readers[1] && !load(readers[1], computation->other, first, count, others, error)))
            return false;
        computation->apply(computation, first, count, values, readers[1] ? others : NULL);
        elements_store(into + done, info->component, values, count * parts);
    }
    return true;
}

static bool read_computed(struct storage *storage, uint64_t offset, size_t size, void *into,
                          parity_error *error)
{
    const struct computed_storage *computed = (const struct computed_storage *)storage;
    const struct computation *computation = &computed->computation;
    struct reader *readers[2] = {0};
    bool ok = (readers[0] = reader_open(computation->source, computed->replica, error)) &&
              (!computation->other || (readers[1] = reader_open(computation->other, 0, error))) &&
              compute(computation, readers, offset, size, into, error);
    ok = reader_close(readers[0], ok ? error : NULL) && ok;
    return reader_close(readers[1], ok ? error : NULL) && ok;
}

static const struct storage_ops ops = {.read = read_computed};

const struct computation *storage_computation(const struct storage *storage, size_t *replica)
{
    if (storage->ops != &ops)
        return NULL;
    const struct computed_storage *computed = (const struct computed_storage *)storage;
    *replica = computed->replica;
    return &computed->computation;
}

static bool add_replica(struct run *run, struct tensor *tensor, struct computation computation,
                        size_t replica, parity_error *error)
{
    uint64_t size = tensor_bytes(tensor);
    struct computed_storage storage = {{.ops = &ops, .size = size}, computation, replica};
    struct shard whole = {.storage = run_keep_storage(run, &storage, sizeof storage, error),
                          .rank = computation.source->replicas > 1 ? (int)replica : -1};
    return whole.storage && run_add_shard(run, tensor, &whole, error);
}

bool run_compute_tensor(struct run *run, struct tensor *tensor, struct computation computation,
                        parity_error *error)
{
    tensor->shards.count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < computation.source->replicas; i++)
        ok = add_replica(run, tensor, computation, i, error);
    return ok;
}
