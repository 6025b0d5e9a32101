#include "framework/formats/torch/dtensor.h"

#include "framework/formats/torch/tensor.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BOXES = 4096, MOST_NESTING = 4 };

typedef ARRAY_OF(struct span) span_list;

/* Of a number, or of nested tuples of them; 0 for anything else. */
static uint64_t product_of(const struct pickle *value, int depth)
{
    uint64_t product = 1;
    if (pickle_count(value, &product))
        return product;
    if (!pickle_is(value, PICKLE_TUPLE) || value->count > PARITY_MAX_DIMS || depth == MOST_NESTING)
        return 0;
    for (size_t i = 0; i < value->count; i++)
        product *= product_of(value->items[i], depth + 1);
    return product;
}

/* The ranks along one dimension of a mesh, which PyTorch has pickled in three ways; 0 if unknown.
 */
static uint64_t mesh_size(struct torch_file *file, const struct pickle *mesh, size_t dim)
{
    const struct pickle *layout = pickle_field(mesh, "_layout");
    const struct pickle *axes = pickle_field(layout, "axes"),
                        *shape = pickle_field(layout, "shape");
    if (axes)
        return product_of(pickle_field(pickle_item(axes, dim), "shape"), 0);
    if (shape)
        return product_of(pickle_is(shape, PICKLE_TUPLE) ? pickle_item(shape, dim) : shape, 0);
    struct torch_tensor ranks;
    return torch_tensor_describe(file, pickle_field(mesh, "mesh"), &ranks, NULL) &&
                   dim < (size_t)ranks.shape.ndim
               ? ranks.shape.dims[dim]
               : 0;
}

/* As torch.chunk cuts: pieces of one size, then a shorter one, then empty ones. */
static struct span chunk_of(struct span whole, uint64_t chunks, uint64_t index)
{
    uint64_t size = (whole.count + chunks - 1) / chunks;
    uint64_t first = size * index < whole.count ? size * index : whole.count;
    return (struct span){whole.first + first,
                         size < whole.count - first ? size : whole.count - first};
}

static uint64_t length_of(const struct span *spans, size_t count)
{
    uint64_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += spans[i].count;
    return length;
}

/* Appends what stands at the places `wanted` when the spans lie end to end. */
static bool select_spans(const span_list *held, struct span wanted, span_list *kept)
{
    uint64_t at = 0, end = wanted.first + wanted.count;
    for (size_t i = 0; i < held->count && at < end; at += held->items[i++].count) {
        const struct span *span = &held->items[i];
        uint64_t low = at > wanted.first ? at : wanted.first;
        uint64_t high = at + span->count < end ? at + span->count : end;
        if (low >= high)
            continue;
        if (kept->count >= MOST_BOXES ||
            !ARRAY_APPEND(kept, (struct span){span->first + low - at, high - low}))
            return false;
    }
    return true;
}

/* A strided shard is a chunk of each of `pieces` chunks. A plain one has one piece. */
static bool cut(span_list *held, uint64_t pieces, uint64_t ranks, uint64_t rank)
{
    struct span all = {0, length_of(held->items, held->count)};
    span_list kept = {0};
    bool ok = pieces && pieces <= MOST_BOXES && rank < ranks && ranks <= UINT32_MAX;
    for (uint64_t i = 0; ok && i < pieces; i++)
        ok = select_spans(held, chunk_of(chunk_of(all, pieces, i), ranks, rank), &kept);
    free(held->items);
    *held = kept;
    return ok;
}

static bool is_a(const struct pickle *placement, const char *name)
{
    const char *dot = strrchr(pickle_callee(placement), '.');
    return dot && strcmp(dot + 1, name) == 0;
}

static bool cut_along(struct torch_file *file, const struct pickle *spec, int dim, span_list *held)
{
    const struct pickle *mesh = pickle_field(spec, "mesh"), *placement;
    const struct pickle *placements = pickle_field(spec, "placements");
    bool ok = pickle_item(placements, 0) && placements->count <= PARITY_MAX_DIMS;
    for (size_t i = 0; ok && (placement = pickle_item(placements, i)); i++) {
        if (is_a(placement, "Replicate"))
            continue;
        uint64_t along, pieces = 1, rank;
        ok = (is_a(placement, "Shard") ||
              (is_a(placement, "_StridedShard") &&
               pickle_count(pickle_field(placement, "split_factor"), &pieces))) &&
             pickle_count(pickle_field(placement, "dim"), &along) &&
             pickle_count(pickle_item(pickle_field(mesh, "_coordinate_on_dim"), i), &rank) &&
             (along != (uint64_t)dim || cut(held, pieces, mesh_size(file, mesh, i), rank));
    }
    return ok;
}

/* A spec may order the cuts otherwise than its mesh does. Strided shards say the same themselves.
 */
static bool cuts_in_mesh_order(const struct pickle *spec)
{
    const struct pickle *entry, *placement;
    for (size_t i = 0;
         i < PARITY_MAX_DIMS && (placement = pickle_item(pickle_field(spec, "placements"), i)); i++)
        if (is_a(placement, "_StridedShard"))
            return true;
    for (size_t i = 0;
         i < PARITY_MAX_DIMS && (entry = pickle_item(pickle_field(spec, "shard_order"), i)); i++) {
        struct shape order;
        if (!pickle_shape(pickle_argument(entry, 1), &order))
            return false;
        for (int d = 1; d < order.ndim; d++)
            if (order.dims[d] < order.dims[d - 1])
                return false;
    }
    return true;
}

static struct mesh_shard read_spec(struct torch_file *file, const struct pickle *spec,
                                   const struct shape *whole)
{
    struct mesh_shard shard = {.whole = *whole};
    const struct pickle *placement;
    for (size_t i = 0;
         i < PARITY_MAX_DIMS && (placement = pickle_item(pickle_field(spec, "placements"), i)); i++)
        shard.is_partial |= strstr(pickle_callee(placement), "Partial") != NULL;
    shard.is_placed = !shard.is_partial && shape_is_valid(whole) && cuts_in_mesh_order(spec);
    size_t boxes = 1;
    for (int d = 0; shard.is_placed && d < whole->ndim; d++) {
        span_list held = {0};
        shard.is_placed = ARRAY_APPEND(&held, (struct span){0, whole->dims[d]}) &&
                          cut_along(file, spec, d, &held) && (boxes *= held.count) <= MOST_BOXES;
        shard.span_counts[d] = held.count;
        if (shard.is_placed && held.count)
            shard.spans[d] =
                arena_copy(&file->run->arena, held.items, held.count, sizeof *held.items);
        free(held.items);
    }
    return shard;
}

static bool fits(const struct mesh_shard *shard, const struct shape *local)
{
    bool ok = shard->is_placed && local->ndim == shard->whole.ndim;
    for (int d = 0; ok && d < local->ndim; d++)
        ok = length_of(shard->spans[d], shard->span_counts[d]) == local->dims[d];
    return ok;
}

bool dtensor_describe(struct torch_file *file, const struct pickle *spec, const struct shape *whole,
                      size_t first, parity_error *error)
{
    struct run *run = file->run;
    struct mesh_shard shard = read_spec(file, spec, whole);
    for (size_t i = first; !run->arena.failed && i < run->tensors.count; i++) {
        struct tensor *local = &run->tensors.items[i];
        struct mesh_shard own = shard;
        own.is_placed = fits(&shard, &local->shape) && !local->foreign_dtype;
        if (tensor_is_array(local) && !local->defect)
            local->mesh_shard = arena_copy(&run->arena, &own, 1, sizeof own);
    }
    return !run->arena.failed || fail_no_memory(error);
}

struct placing {
    struct run *run;
    struct tensor *whole;
    const struct mesh_shard *mesh_shard;
    uint64_t offset[PARITY_MAX_DIMS], count[PARITY_MAX_DIMS];
    parity_error *error;
};

static bool place_boxes(struct placing *placing, struct shard shard, int dim)
{
    if (dim == placing->whole->shape.ndim)
        return run_add_shard(placing->run, placing->whole, &shard, placing->error);
    for (size_t i = 0; i < placing->mesh_shard->span_counts[dim]; i++) {
        struct span span = placing->mesh_shard->spans[dim][i];
        placing->offset[dim] = span.first;
        placing->count[dim] = span.count;
        if (!place_boxes(placing, shard, dim + 1))
            return false;
        shard.position += span.count * shard.stride[dim] * dtype_info(placing->whole->dtype)->size;
    }
    return true;
}

bool dtensor_place(struct run *run, struct tensor *whole, const struct tensor *local, int rank,
                   parity_error *error)
{
    if (!shape_elements(&local->shape))
        return true;
    struct placing placing = {
        .run = run, .whole = whole, .mesh_shard = local->mesh_shard, .error = error};
    struct shard shard = local->shards.items[0];
    uint64_t stride[PARITY_MAX_DIMS];
    shard_strides(local, &shard, stride);
    shard.offset = placing.offset;
    shard.count = placing.count;
    shard.stride = stride;
    shard.rank = rank;
    return place_boxes(&placing, shard, 0);
}
