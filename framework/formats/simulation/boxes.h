/* A variable as boxes of items, which is how the libraries read it. An item is one element, or the
 * array that the variable's type holds. */
#ifndef FRAMEWORK_FORMATS_SIMULATION_BOXES_H
#define FRAMEWORK_FORMATS_SIMULATION_BOXES_H

#include "framework/formats/simulation/conventions.h"
#include "framework/formats/simulation/library_file.h"

struct boxes {
    const struct library_file *file;
    struct variable_key key;
    struct packing packing;
    struct shape shape, chunk; /* in items; a chunk lies within the shape */
    size_t item_elements, item_size;

    /* libhdf5 would inflate on one thread at a time, so we do it. */
    bool is_deflated, is_shuffled;
    struct shape stored_chunk;
};

/* Unpacks too. A box of a deflated variable must consist of whole chunks. */
bool boxes_read(const struct boxes *boxes, const struct shape *corner, const struct shape *size,
                void *into, parity_error *error);

/* The row-major index of the item that lies `step` beyond `corner`. */
uint64_t box_item_index(const struct shape *within, const struct shape *corner,
                        const struct shape *step);

/* How many consecutive items of a box are also consecutive within a larger one. */
uint64_t box_row_items(const struct shape *within, const struct shape *size);

/* A box is cut into pieces, of which the last along each dimension may be smaller. The grid says
 * how many there are. */
struct shape box_grid(const struct shape *size, const struct shape *piece);
void box_piece(const struct shape *size, const struct shape *piece, uint64_t index,
               struct shape *corner, struct shape *own_size);

/* Both give the elements in row-major order. The first asks the library for just what is read.
 * The second decodes whole chunks, and keeps the result for as long as it is in use. */
struct storage *direct_storage(struct run *run, const struct boxes *boxes, parity_error *error);
struct storage *decoded_storage(struct run *run, const struct boxes *boxes, parity_error *error);

#endif
