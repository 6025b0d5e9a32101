#include "framework/tensor/storage.h"

#include "framework/base/number.h"

#include <stdlib.h>
#include <string.h>

static bool read_memory(struct storage *storage, uint64_t offset, size_t size, void *into,
                        parity_error *error)
{
    (void)error;
    if (size)
        memcpy(into, storage->bytes + offset, size);
    return true;
}

void storage_free(struct storage *storage)
{
    free(storage);
}

struct storage *storage_from_memory(const void *bytes, uint64_t size, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_memory, .close = storage_free};
    struct storage *storage = or_no_memory(malloc(sizeof *storage), error);
    if (storage)
        *storage = (struct storage){.ops = &ops, .size = size, .bytes = bytes};
    return storage;
}

bool storage_read(struct storage *storage, uint64_t offset, size_t size, void *into,
                  parity_error *error)
{
    if (offset > storage->size || size > storage->size - offset)
        return fail(error, PARITY_BAD_FILE,
                    "it is truncated after %s bytes; copy or download it again",
                    number_grouped(storage->size).text);
    return storage->ops->read(storage, offset, size, into, error);
}

bool storage_check(struct storage *storage, parity_error *error)
{
    while (storage->source)
        storage = storage->source;
    return !storage->ops->check || storage->ops->check(storage, error);
}

void storage_close(struct storage *storage)
{
    if (storage && storage->ops->close)
        storage->ops->close(storage);
}
