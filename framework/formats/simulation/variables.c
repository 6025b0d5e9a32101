#include "framework/formats/simulation/variables.h"

#include "framework/formats/remarks.h"
#include "framework/formats/simulation/boxes.h"
#include "framework/tensor/dtype.h"

#include <string.h>

/* Below these, the libraries spend more on finding the pieces of a box than on reading them. */
enum { LEAST_DIRECT_CHUNK = 16 << 10, LEAST_DIRECT_ROW = 4 << 10, MOST_DIRECT_ITEM = 64 << 10 };

static struct boxes boxes_of(const struct variable *variable, const struct meaning *meaning,
                             struct arena *arena)
{
    struct boxes boxes = {.key = variable->key, .packing = meaning->packing};
    boxes.key.path = arena_string(arena, variable->key.path);
    if (variable->key.type)
        boxes.key.type = arena_copy(arena, variable->key.type, variable->key.type_size, 1);
    boxes.shape = boxes.chunk = variable->shape;
    boxes.shape.ndim = boxes.chunk.ndim = variable->key.rank;
    for (int d = 0; d < boxes.shape.ndim; d++)
        if (variable->chunk[d] < boxes.shape.dims[d])
            boxes.chunk.dims[d] = variable->chunk[d] ? variable->chunk[d] : 1;
    boxes.item_elements = shape_elements(&variable->shape) / shape_elements(&boxes.shape);
    boxes.item_size = boxes.item_elements * dtype_info(meaning->dtype)->size;
    boxes.stored_chunk = boxes.chunk;
    memcpy(boxes.stored_chunk.dims, variable->chunk, sizeof variable->chunk);
    boxes.is_shuffled = variable->is_shuffled;
    boxes.is_deflated = variable->is_deflated &&
                        shape_elements(&boxes.chunk) * boxes.item_size >= LEAST_DIRECT_CHUNK;
    return boxes;
}

static bool suits_direct_reads(const struct variable *variable, const struct boxes *boxes)
{
    uint64_t row = box_row_items(&boxes->shape, &boxes->chunk) * boxes->item_size;
    return !variable->is_filtered && boxes->item_size <= MOST_DIRECT_ITEM &&
           (!variable->chunk[0] ||
            (row >= LEAST_DIRECT_ROW &&
             shape_elements(&boxes->chunk) * boxes->item_size >= LEAST_DIRECT_CHUNK));
}

static bool add_elements(struct run *run, struct tensor *tensor, const struct library_file *file,
                         const struct variable *variable, const struct meaning *meaning,
                         parity_error *error)
{
    if (variable->is_plain && !meaning->packing.unpacked)
        return run_add_shard(run, tensor,
                             &(struct shard){file->bytes, variable->position, .rank = -1,
                                             .big_endian = variable->big_endian},
                             error);
    struct boxes boxes = boxes_of(variable, meaning, &run->arena);
    boxes.file = file;
    struct storage *storage =
        (suits_direct_reads(variable, &boxes) ? direct_storage : decoded_storage)(run, &boxes,
                                                                                  error);
    return storage && run_add_shard(run, tensor, &(struct shard){storage, .rank = -1}, error);
}

static bool add_variable(struct run *run, const struct library_file *file,
                         const struct variable *variable, const struct contents *contents,
                         parity_error *error)
{
    if (variable->unreadable)
        return add_unsupported(run, variable->name, variable->unreadable, error);
    struct meaning meaning = meaning_of(variable, contents);
    if (meaning.unreadable)
        return add_unsupported(run, variable->name, meaning.unreadable, error);
    struct tensor *tensor =
        run_add_tensor(run, variable->name, meaning.dtype, &variable->shape, error);
    if (!tensor)
        return false;
    for (int d = 0; d < variable->shape.ndim; d++)
        meaning.annotations.dimensions[d] = arena_string(&run->arena, variable->dimensions[d]);
    tensor->annotations =
        arena_copy(&run->arena, &meaning.annotations, 1, sizeof meaning.annotations);
    return shape_elements(&variable->shape) == 0 ||
           add_elements(run, tensor, file, variable, &meaning, error);
}

bool variables_add(struct run *run, const struct library_file *file,
                   const struct contents *contents, parity_error *error)
{
    struct listing others = {.most = REMARKS_MOST_LISTED}, unwritten = others;
    bool ok = true;
    for (size_t i = 0; ok && i < contents->variables.count; i++) {
        const struct variable *variable = &contents->variables.items[i];
        if (variable->is_unwritten)
            listing_add(&unwritten, "%s", variable->name);
        if (variable->other_kind)
            listing_add(&others, "%s (%s)", variable->name, variable->other_kind);
        else
            ok = add_variable(run, file, variable, contents, error);
    }
    ok = run_warn_listed(run, &unwritten, error, "created, but never written: ") && ok;
    return run_warn_listed(run, &others, error, "not compared, since they hold no numbers: ") && ok;
}
