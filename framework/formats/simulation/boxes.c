#include "framework/formats/simulation/boxes.h"

#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

uint64_t box_item_index(const struct shape *within, const struct shape *corner,
                        const struct shape *step)
{
    uint64_t index = 0;
    for (int d = 0; d < within->ndim; d++)
        index = index * within->dims[d] + corner->dims[d] + step->dims[d];
    return index;
}

uint64_t box_row_items(const struct shape *within, const struct shape *size)
{
    uint64_t row = 1;
    for (int d = size->ndim - 1; d >= 0; d--) {
        row *= size->dims[d];
        if (size->dims[d] < within->dims[d])
            break;
    }
    return row;
}

struct shape box_grid(const struct shape *size, const struct shape *piece)
{
    struct shape grid = *size;
    for (int d = 0; d < grid.ndim; d++)
        grid.dims[d] = (size->dims[d] - 1) / piece->dims[d] + 1;
    return grid;
}

void box_piece(const struct shape *size, const struct shape *piece, uint64_t index,
               struct shape *corner, struct shape *own_size)
{
    struct shape grid = box_grid(size, piece);
    *corner = shape_coordinates(&grid, index);
    *own_size = *piece;
    for (int d = 0; d < grid.ndim; d++) {
        corner->dims[d] *= piece->dims[d];
        if (piece->dims[d] > size->dims[d] - corner->dims[d])
            own_size->dims[d] = size->dims[d] - corner->dims[d];
    }
}

/* Shuffling stores the first bytes of all items, then the second ones, and so on. */
static inline void unshuffle_as(size_t item_size, char *restrict into, const char *restrict from,
                                size_t items, size_t all_items)
{
    for (size_t i = 0; i < items; i++)
        for (size_t byte = 0; byte < item_size; byte++)
            into[i * item_size + byte] = from[byte * all_items + i];
}

/* With a constant size, the compiler uses vectors. */
static void unshuffle(size_t item_size, char *into, const char *from, size_t items,
                      size_t all_items)
{
    if (item_size == sizeof(float))
        unshuffle_as(sizeof(float), into, from, items, all_items);
    else if (item_size == sizeof(double))
        unshuffle_as(sizeof(double), into, from, items, all_items);
    else
        unshuffle_as(item_size, into, from, items, all_items);
}

struct inflation {
    const struct boxes *boxes;
    size_t item_size, items; /* of a chunk as it is stored */
    char *chunk;
};

static void place_chunk(const struct inflation *inflation, const struct shape *within,
                        const struct shape *corner, const struct shape *size, char *into)
{
    const struct shape *stored = &inflation->boxes->stored_chunk;
    uint64_t row = box_row_items(within, size), stored_row = box_row_items(stored, size);
    size_t item = inflation->item_size;
    row = row < stored_row ? row : stored_row;
    for (uint64_t at = 0, end = shape_elements(size); at < end; at += row) {
        struct shape step = shape_coordinates(size, at);
        uint64_t from = box_item_index(stored, &(struct shape){0}, &step);
        char *to = into + box_item_index(within, corner, &step) * item;
        if (inflation->boxes->is_shuffled)
            unshuffle(item, to, inflation->chunk + from, row, inflation->items);
        else
            memcpy(to, inflation->chunk + from * item, row * item);
    }
}

/* False leaves it to the library, which knows what a missing or damaged chunk means. */
static bool inflate_chunks(const struct boxes *boxes, const struct shape *corner,
                           const struct shape *size, char *into)
{
    struct inflation inflation = {boxes,
                                  boxes->item_elements * dtype_info(boxes->packing.stored)->size,
                                  .items = shape_elements(&boxes->stored_chunk)};
    size_t bytes = inflation.items * inflation.item_size;
    struct shape grid = box_grid(size, &boxes->chunk), own_corner, own_size;
    bool ok = (inflation.chunk = malloc(bytes)) != NULL;
    for (uint64_t i = 0; ok && i < shape_elements(&grid); i++) {
        box_piece(size, &boxes->chunk, i, &own_corner, &own_size);
        struct shape place = own_corner;
        for (int d = 0; d < place.ndim; d++)
            place.dims[d] += corner->dims[d];
        if ((ok = library_file_inflate(boxes->file, &boxes->key, &place, inflation.chunk, bytes)))
            place_chunk(&inflation, size, &own_corner, &own_size, into);
    }
    free(inflation.chunk);
    return ok;
}

bool boxes_read(const struct boxes *boxes, const struct shape *corner, const struct shape *size,
                void *into, parity_error *error)
{
    if (!(boxes->is_deflated && inflate_chunks(boxes, corner, size, into)) &&
        !library_file_read(boxes->file, &boxes->key, corner, size, into, error))
        return false;
    packing_undo(&boxes->packing, into, shape_elements(size) * boxes->item_elements);
    return true;
}
