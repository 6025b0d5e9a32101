#include "framework/formats/pieces.h"

#include "framework/base/array.h"

#include <stdlib.h>

struct piece {
    struct storage *file;
    uint64_t end;   /* among the pieces */
    uint64_t shift; /* from a place among the pieces to that in the file, modulo 2^64 */
};

struct pieces {
    struct storage storage;
    ARRAY_OF(struct piece) list;
};

static const struct piece *piece_at(const struct pieces *pieces, uint64_t offset)
{
    const struct piece *first = pieces->list.items;
    for (size_t count = pieces->list.count; count > 1; count -= count / 2)
        if (first[count / 2 - 1].end <= offset)
            first += count / 2;
    return first;
}

static bool read_pieces(struct storage *storage, uint64_t offset, size_t size, void *into,
                        parity_error *error)
{
    const struct piece *piece = piece_at((const struct pieces *)storage, offset);
    for (size_t done = 0, taken; done < size; done += taken, piece++) {
        taken = least_of(piece->end - (offset + done), size - done);
        if (!storage_read(piece->file, offset + done + piece->shift, taken, (char *)into + done,
                          error))
            return false;
    }
    return true;
}

static void close_pieces(struct storage *storage)
{
    free(((struct pieces *)storage)->list.items);
}

struct storage *pieces_create(struct run *run, struct storage *source, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_pieces, .close = close_pieces};
    struct pieces pieces = {.storage = {&ops, .source = source}};
    return run_keep_storage(run, &pieces, sizeof pieces, error);
}

bool pieces_append(struct storage *storage, struct extent extent, parity_error *error)
{
    struct pieces *pieces = (struct pieces *)storage;
    struct piece piece = {extent.storage, storage->size + extent.size,
                          extent.position - storage->size};
    const struct piece *last =
        pieces->list.count ? &pieces->list.items[pieces->list.count - 1] : NULL;
    if (last && last->file == piece.file && last->shift == piece.shift)
        pieces->list.count--;
    storage->size = piece.end;
    return ARRAY_APPEND(&pieces->list, piece) || fail_no_memory(error);
}

struct extent pieces_extent(struct storage *storage)
{
    const struct pieces *pieces = (const struct pieces *)storage;
    return pieces->list.count == 1
               ? (struct extent){pieces->list.items->file, pieces->list.items->shift, storage->size}
               : extent_of(storage);
}
