#include "framework/formats/spool.h"

#include "framework/formats/pickle/spill.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 2 << 20 };

struct spool {
    struct storage storage;
    unsigned char *memory;
    int file; /* -1 while it is in memory */
};

static bool read_spool(struct storage *storage, uint64_t offset, size_t size, void *into,
                       parity_error *error)
{
    const struct spool *spool = (const struct spool *)storage;
    if (spool->file >= 0)
        return pread(spool->file, into, size, (off_t)offset) == (ssize_t)size || spill_fail(error);
    if (size)
        memcpy(into, spool->memory + offset, size);
    return true;
}

static void close_spool(struct storage *storage)
{
    struct spool *spool = (struct spool *)storage;
    if (spool->file >= 0)
        close(spool->file);
    free(spool->memory);
    free(spool);
}

struct storage *spool_create(parity_error *error)
{
    static const struct storage_ops ops = {.read = read_spool, .close = close_spool};
    struct spool *spool = or_no_memory(malloc(sizeof *spool), error);
    if (!spool)
        return NULL;
    *spool = (struct spool){.storage.ops = &ops, .file = -1};
    return &spool->storage;
}

static bool move_to_file(struct spool *spool, parity_error *error)
{
    int file = spill_open(error);
    if (file < 0)
        return false;
    if (!spill_write(file, spool->memory, spool->storage.size, 0, error)) {
        close(file);
        return false;
    }
    free(spool->memory);
    spool->memory = NULL;
    spool->file = file;
    return true;
}

static bool grow_memory(struct spool *spool, size_t size, parity_error *error)
{
    unsigned char *memory = realloc(spool->memory, size);
    if (!memory)
        return fail_no_memory(error);
    memset(memory + spool->storage.size, 0, size - spool->storage.size);
    spool->memory = memory;
    return true;
}

bool spool_write(struct storage *storage, uint64_t position, const void *bytes, size_t size,
                 parity_error *error)
{
    struct spool *spool = (struct spool *)storage;
    uint64_t end = position + size;
    if (end > storage->size) {
        if (spool->file < 0 &&
            !(end > MOST_IN_MEMORY ? move_to_file(spool, error) : grow_memory(spool, end, error)))
            return false;
        storage->size = end;
    }
    if (spool->file >= 0)
        return spill_write(spool->file, bytes, size, position, error);
    if (size)
        memcpy(spool->memory + position, bytes, size);
    return true;
}
