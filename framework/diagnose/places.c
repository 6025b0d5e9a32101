#include "framework/diagnose/places.h"

#include "framework/tensor/tiling.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_RANGES = 4 };

static bool add_edge(struct split *split, uint64_t edge)
{
    size_t at = 0;
    while (at < split->shards && split->edges[at] < edge)
        at++;
    if (at < split->shards && split->edges[at] == edge)
        return true;
    if (split->shards == MOST_SHARDS)
        return false;
    memmove(&split->edges[at + 1], &split->edges[at], (split->shards++ - at) * sizeof edge);
    split->edges[at] = edge;
    return true;
}

struct split split_recorded(const struct tensor *tensor, int dim)
{
    struct split split = {.recorded = true};
    if (dim == FLATTENED || dim >= tensor->shape.ndim)
        return split;
    for (size_t i = 0; i < tensor->tile_count; i++)
        if (!add_edge(&split, shard_offset(tile_shard(tensor, &tensor->tiles[i], 0), dim)))
            return (struct split){0};
    split.edges[split.shards] = tensor->shape.dims[dim];
    return split;
}

/* The rows of a matrix are no shards of its flattened form. */
static bool are_its_own_slices(const struct detector_context *context,
                               const struct profile *profile, uint64_t shards)
{
    const struct shape *shape = &context->baseline->shape;
    uint64_t slices = 1;
    for (int dim = 0; dim < shape->ndim && slices < shards; dim++)
        slices *= shape->dims[dim];
    return profile->dim == FLATTENED && slices == shards;
}

bool split_next(const struct detector_context *context, const struct profile *profile, size_t *turn,
                struct split *split)
{
    uint64_t length = profile->length;
    if (*turn == 0) {
        *split = split_recorded(context->candidate, profile->dim);
        *turn = split->shards >= 2 ? SIZE_MAX : 4;
        if (split->shards >= 2)
            return true;
    }
    for (; *turn / 2 <= MOST_SHARDS && *turn / 2 <= length; ++*turn) {
        /* Either the first few shards hold one more, or all but the last hold the ceiling. */
        uint64_t shards = *turn / 2, size = length / shards, extra = length % shards;
        bool ceiling = *turn % 2;
        if ((ceiling && (extra == 0 || (size + 1) * (shards - 1) >= length)) ||
            are_its_own_slices(context, profile, shards))
            continue;
        split->shards = (size_t)shards;
        split->recorded = false;
        for (uint64_t k = 0; k < shards; k++)
            split->edges[k] = k * size + (ceiling || k < extra ? k : extra);
        split->edges[shards] = length;
        ++*turn;
        return true;
    }
    return false;
}

size_t split_nearest_edge(const struct split *split, uint64_t index)
{
    size_t above = 1;
    while (above < split->shards && split->edges[above] <= index)
        above++;
    return index - split->edges[above - 1] < split->edges[above] - index ? above - 1 : above;
}

static bool has_edges_at(const struct split *split, const uint64_t *indices, size_t count,
                         uint64_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t edge = split->edges[split_nearest_edge(split, indices[i])];
        if ((edge > indices[i] ? edge - indices[i] : indices[i] - edge) >= width)
            return false;
    }
    return true;
}

bool split_through(const struct detector_context *context, const struct profile *profile,
                   const uint64_t *indices, size_t count, struct split *split)
{
    for (size_t turn = 0; split_next(context, profile, &turn, split);) {
        /* Among enough splits, one has an edge anywhere. */
        double shards = (double)split->shards;
        bool telling = split->recorded || (profile->length % split->shards == 0 && shards <= 8) ||
                       shards * shards * (double)profile->width <= (double)profile->length / 2 ||
                       (count > split->shards / 2 && profile->length >= 2 * split->shards);
        if (telling && has_edges_at(split, indices, count, profile->width))
            return true;
    }
    return false;
}

const char *place_noun(const struct detector_context *context, const struct profile *profile,
                       bool plural)
{
    int ndim = context->scan->shape.ndim;
    if (profile->dim == FLATTENED && place_origin(context))
        return plural ? "row-major elements" : "row-major element";
    if (profile->dim == FLATTENED)
        return plural ? "flat elements" : "flat element";
    const char *name = tensor_annotations(context->baseline)->dimensions[profile->dim];
    if (name)
        return arena_format(context->arena, "%s %s", name, plural ? "indices" : "index");
    if (ndim == 1)
        return plural ? "elements" : "element";
    if (ndim == 2)
        return profile->dim ? (plural ? "columns" : "column") : (plural ? "rows" : "row");
    return arena_format(context->arena, "dimension-%d %s", profile->dim + place_origin(context),
                        plural ? "indices" : "index");
}

static void append_indices(struct text *text, uint64_t first, uint64_t end, bool one_based)
{
    text_format(text, "%" PRIu64, first + one_based);
    if (end - first > 1)
        text_format(text, "-%" PRIu64, end - 1 + one_based);
}

/* Of the one box that begins there; -1 if there are several, or if it is unknown. */
static int rank_at(const struct detector_context *context, int dim, uint64_t offset)
{
    const struct tensor *tensor = context->candidate;
    int rank = -1, boxes = 0;
    for (size_t i = 0; i < tensor->tile_count; i++) {
        const struct shard *shard = tile_shard(tensor, &tensor->tiles[i], context->replica);
        if (shard_offset(shard, dim) == offset && boxes++ == 0)
            rank = shard->rank;
    }
    return boxes == 1 ? rank : -1;
}

const char *place_range(const struct detector_context *context, const struct profile *profile,
                        uint64_t first, uint64_t end)
{
    struct split split;
    bool whole_shards = end - first > 1 && end - first < profile->length &&
                        split_through(context, profile, (uint64_t[]){first, end}, 2, &split);
    size_t from = whole_shards ? split_nearest_edge(&split, first) : 0;
    size_t to = whole_shards ? split_nearest_edge(&split, end) : 0;
    struct text text = {0};
    text_format(&text, "%s %s", place_noun(context, profile, end - first > 1),
                from == to && profile->width > 1 ? "within " : "");
    append_indices(&text, from < to ? split.edges[from] : first, from < to ? split.edges[to] : end,
                   place_origin(context));
    if (from < to) {
        text_format(&text, " (%s%s ", split.recorded ? "shard" : "part", to - from > 1 ? "s" : "");
        append_indices(&text, from, to, false);
        text_format(&text, " of %zu", split.shards);
        int rank = split.recorded && to - from == 1
                       ? rank_at(context, profile->dim, split.edges[from])
                       : -1;
        if (rank >= 0)
            text_format(&text, ", rank %d", rank);
        text_append(&text, ")");
    }
    return text_move_to_arena(&text, context->arena);
}

const char *place_bins(const struct detector_context *context, const struct profile *profile,
                       bool (*chosen)(const struct detector_context *context, struct energy bin))
{
    uint64_t firsts[MOST_RANGES], ends[MOST_RANGES];
    size_t ranges = 0;
    for (size_t bin = 0; bin < profile->bin_count; bin++) {
        size_t first = bin;
        while (bin < profile->bin_count && chosen(context, profile->bins[bin]))
            bin++;
        if (bin > first && ranges++ < MOST_RANGES) {
            firsts[ranges - 1] = bin_start(profile, first);
            ends[ranges - 1] = bin_start(profile, bin);
        }
    }
    if (ranges <= 1)
        return ranges ? place_range(context, profile, firsts[0], ends[0]) : NULL;
    struct text text = {0};
    text_append(&text, place_noun(context, profile, true));
    for (size_t i = 0; i < ranges && i < MOST_RANGES; i++) {
        text_append(&text, i ? ", " : profile->width > 1 ? " within " : " ");
        append_indices(&text, firsts[i], ends[i], place_origin(context));
    }
    if (ranges > MOST_RANGES)
        text_format(&text, " and %zu more %s", ranges - MOST_RANGES,
                    ranges - MOST_RANGES > 1 ? "ranges" : "range");
    return text_move_to_arena(&text, context->arena);
}

const char *place_element(const struct detector_context *context, uint64_t index)
{
    const struct tensor *tensor = context->candidate;
    struct shape at = shape_coordinates(&context->scan->shape, index);
    struct shape_text place = shape_place_text(
        at, tensor_annotations(context->baseline)->dimensions, place_origin(context));
    for (size_t i = 0; i < tensor->tile_count && tensor->shards.count > 1; i++) {
        const struct shard *shard = tile_shard(tensor, &tensor->tiles[i], context->replica);
        bool holds = shard->rank >= 0;
        for (int d = 0; d < tensor->shape.ndim; d++)
            holds &= at.dims[d] - shard_offset(shard, d) < shard_count(tensor, shard, d);
        if (holds)
            return arena_format(context->arena, "%s on rank %d", place.text, shard->rank);
    }
    return arena_string(context->arena, place.text);
}

void place_note_dimension(struct detector_context *context, const struct profile *profile)
{
    if (profile->dim != FLATTENED)
        add_evidence(context, "dimension", profile->dim);
}
