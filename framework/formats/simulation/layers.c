#include "framework/formats/simulation/layers.h"

#include "framework/formats/spool.h"

#include <stdlib.h>
#include <string.h>

/* libhdf5 needs some KiB for each chunk of a box. */
enum { BLOCK_BYTES = 4 << 20, BLOCK_CHUNKS = 2048 };

/* Whole chunks, as many as fit, with rows as long as can be. */
static struct shape choose_block(const struct boxes *boxes)
{
    struct shape block = boxes->chunk, chunks = box_grid(&boxes->shape, &boxes->chunk);
    uint64_t room =
        least_of(BLOCK_CHUNKS, BLOCK_BYTES / (shape_elements(&block) * boxes->item_size));
    for (int d = block.ndim - 1; d >= 0 && room > 1; d--) {
        block.dims[d] =
            least_of(boxes->shape.dims[d], block.dims[d] * least_of(room, chunks.dims[d]));
        room /= chunks.dims[d];
    }
    return block;
}

struct layers layers_of(const struct boxes *boxes)
{
    struct layers layers = {*boxes, choose_block(boxes), .count = 1, .in_series = 1};
    struct shape grid = box_grid(&boxes->shape, &layers.block);
    layers.boxes.key.takes_whole_chunks = true;
    layers.size = layers.series_size = shape_elements(&boxes->shape) * boxes->item_size;
    for (int d = 0; d < grid.ndim && (d == 0 || layers.block.dims[d - 1] == 1); d++) {
        layers.series_size = layers.size;
        layers.size = layers.series_size / boxes->shape.dims[d] * layers.block.dims[d];
        layers.count *= layers.in_series = grid.dims[d];
    }
    layers.blocks_each = shape_elements(&grid) / layers.count;
    return layers;
}

struct layer layer_at(const struct layers *layers, uint64_t offset)
{
    uint64_t series = offset / layers->series_size,
             place = offset % layers->series_size / layers->size;
    return (struct layer){series * layers->in_series + place,
                          series * layers->series_size + place * layers->size,
                          least_of(layers->size, layers->series_size - place * layers->size)};
}

struct destination {
    char *memory;
    uint64_t start; /* of what the memory holds */
    struct storage *spool;
};

static bool store_block(const struct boxes *boxes, const struct shape *corner,
                        const struct shape *size, const char *bytes, struct destination to,
                        parity_error *error)
{
    uint64_t row = box_row_items(&boxes->shape, size), row_size = row * boxes->item_size;
    for (uint64_t at = 0, end = shape_elements(size); at < end; at += row, bytes += row_size) {
        struct shape step = shape_coordinates(size, at);
        uint64_t position = box_item_index(&boxes->shape, corner, &step) * boxes->item_size;
        if (to.memory)
            memcpy(to.memory + (position - to.start), bytes, row_size);
        else if (!spool_write(to.spool, position, bytes, row_size, error))
            return false;
    }
    return true;
}

bool layer_decode(const struct layers *layers, struct layer layer, char *memory,
                  struct storage *spool, parity_error *error)
{
    const struct boxes *boxes = &layers->boxes;
    bool is_in_place = memory && layers->blocks_each == 1;
    char *bytes = is_in_place ? memory : malloc(shape_elements(&layers->block) * boxes->item_size);
    bool ok = bytes || fail_no_memory(error);
    for (uint64_t i = 0; ok && i < layers->blocks_each; i++) {
        struct shape corner, size;
        box_piece(&boxes->shape, &layers->block, layer.index * layers->blocks_each + i, &corner,
                  &size);
        ok = boxes_read(boxes, &corner, &size, bytes, error) &&
             (is_in_place || store_block(boxes, &corner, &size, bytes,
                                         (struct destination){memory, layer.start, spool}, error));
    }
    if (!is_in_place)
        free(bytes);
    return ok;
}
