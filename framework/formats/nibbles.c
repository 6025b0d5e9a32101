#include "framework/formats/nibbles.h"

struct nibbles {
    struct storage storage;
    struct extent packed;
};

/* Spreads the bytes in place, from the last. */
static bool read_nibbles(struct storage *storage, uint64_t offset, size_t size, void *into,
                         parity_error *error)
{
    const struct extent *packed = &((const struct nibbles *)storage)->packed;
    unsigned char *bytes = into;
    size_t odd = offset % 2;
    if (size && !storage_read(packed->storage, packed->position + offset / 2, (odd + size + 1) / 2,
                              bytes, error))
        return false;
    for (size_t i = size; i-- > 0;)
        bytes[i] = (bytes[(i + odd) / 2] >> (4 * ((i + odd) % 2))) & 0xf;
    return true;
}

bool nibbles_unpack(struct run *run, struct extent *extent, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_nibbles};
    struct nibbles nibbles = {{&ops, 2 * extent->size, .source = extent->storage}, *extent};
    *extent = (struct extent){run_keep_storage(run, &nibbles, sizeof nibbles, error), 0,
                              nibbles.storage.size};
    return extent->storage != NULL;
}
