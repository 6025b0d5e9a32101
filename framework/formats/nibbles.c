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

static bool check_packed(struct storage *storage, parity_error *error)
{
    return storage_check(((struct nibbles *)storage)->packed.storage, error);
}

bool nibbles_unpack(struct run *run, struct extent *extent, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_nibbles, .check = check_packed};
    struct nibbles *nibbles = arena_alloc(&run->arena, 1, sizeof *nibbles);
    if (!nibbles)
        return fail_no_memory(error);
    *nibbles = (struct nibbles){{.ops = &ops, .size = 2 * extent->size}, *extent};
    *extent = extent_of(&nibbles->storage);
    return true;
}
