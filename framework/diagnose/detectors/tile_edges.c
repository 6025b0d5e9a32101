/* Errors only along the edges of tiles, in two or more dimensions. Every row then crosses some
 * edge, but those that run along one differ far more. */
#include "framework/diagnose/edges.h"
#include "framework/measure/scan/ranking.h"
#include "framework/measure/scan/region.h"

#include <stdlib.h>

/* Errors that have spread for a few steps fade with their distance from an edge. */
enum { MOST_WIDENING = 4 };

struct tiling {
    struct tiled_axis {
        const struct profile *profile;
        struct edges edges;
        struct index_range ranges[MOST_SHARDS + 1];
    } axes[PARITY_MAX_DIMS];
    size_t count;
};

static bool edges_above(const struct detector_context *context, double level,
                        struct tiled_axis *axis)
{
    struct hot_indices hot;
    hot.count = 0;
    for (size_t i = 0; i < axis->profile->bin_count && hot.count < MOST_HOT; i++)
        if (axis->profile->bins[i].dd > level)
            hot.items[hot.count++] = i;
    return hot.count < MOST_HOT && edges_find(context, axis->profile, &hot, &axis->edges);
}

/* The low level finds edges of unequal strength, and the high one is safe from slices that cross
 * a few large errors. */
static bool find_axis(struct detector_context *context, const struct profile *profile,
                      struct tiled_axis *axis)
{
    double *sizes = context_calloc(context, profile->bin_count, sizeof *sizes);
    if (!sizes)
        return false;
    for (size_t i = 0; i < profile->bin_count; i++)
        sizes[i] = profile->bins[i].dd;
    qsort(sizes, profile->bin_count, sizeof *sizes, compare_doubles);
    double usual = sizes[profile->bin_count / 2], worst = sizes[profile->bin_count - 1];
    free(sizes);
    axis->profile = profile;
    return worst > 4 * usual && (edges_above(context, sqrt(usual) * sqrt(worst), axis) ||
                                 edges_above(context, usual + 0.4 * (worst - usual), axis));
}

/* Returns the share of the indices that lie in no range. */
static double mark_ranges(struct tiled_axis *axis)
{
    const struct edges *edges = &axis->edges;
    uint64_t length = axis->profile->length, end = 0, marked = 0;
    for (size_t k = 0; k <= edges->split.shards; k++) {
        uint64_t edge = edges->split.edges[k],
                 first = edge > end + edges->before ? edge - edges->before : end;
        end = edge + edges->after < length ? edge + edges->after : length;
        axis->ranges[k] = (struct index_range){first, end};
        marked += end - first;
    }
    return 1 - (double)marked / (double)length;
}

/* The dd away from the edges. Infinite if less than half of the tensor is. */
static double dd_of_interior(struct detector_context *context, struct tiling *tiling)
{
    struct region region = {.count = tiling->count, .is_union = true};
    double interior = 1;
    for (size_t k = 0; k < tiling->count; k++) {
        struct tiled_axis *axis = &tiling->axes[k];
        interior *= mark_ranges(axis);
        region.axes[k] =
            (struct region_axis){axis->profile, axis->ranges, axis->edges.split.shards + 1};
    }
    struct region_sums sums;
    bool is_summed =
        interior >= 0.5 &&
        succeeded(context, placed_statistics.region(&context->pair, context->scan->unit, &region,
                                                    &sums, &context->error));
    return is_summed ? sums.outside.dd : INFINITY;
}

static bool conclude_tile_edges(struct detector_context *context, const struct tiling *tiling,
                                double rest)
{
    struct text places = {0}, counts = {0};
    bool recorded = true;
    for (size_t k = 0; k < tiling->count; k++) {
        const struct tiled_axis *axis = &tiling->axes[k];
        text_format(&places, "%s%s", k ? " and their " : "",
                    edges_text(context, axis->profile, &axis->edges));
        text_format(&counts, "%s%zu", k ? " × " : "", axis->edges.split.shards);
        recorded &= axis->edges.split.recorded;
    }
    const char *tiles = text_move_to_arena(&counts, context->arena);
    set_diagnosis(context, DIAGNOSIS_SHARD_EDGE, edges_hint(context),
                  "The difference lies at the edges of %s tiles%s, in their %s; %s.", tiles,
                  recorded ? "" : " that the data suggest",
                  text_move_to_arena(&places, context->arena), describe_rest(context, rest));
    add_evidence_text(context, "tiles", tiles);
    return stands_out(context, context->scan->profiles.total, rest);
}

static bool confirm(struct detector_context *context, struct tiling *tiling)
{
    for (int widened = 0; widened <= MOST_WIDENING; widened++) {
        double rest = dd_of_interior(context, tiling),
               share = relative(rest, context->scan->profiles.total.dd);
        if (share <= 0.2 && rest_is_quiet(context, rest))
            return conclude_tile_edges(context, tiling, rest);
        if (share > 0.6)
            return false;
        for (size_t k = 0; k < tiling->count; k++) {
            struct edges *edges = &tiling->axes[k].edges;
            edges->before += edges->before > 0;
            edges->after += edges->after > 0;
        }
    }
    return false;
}

bool detect_tile_edges(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    if (profiles->count < 3 || context->scan->spikes[0].value <= 3 * context->noise.scatter)
        return false;
    struct tiling *tiling = context_calloc(context, 1, sizeof *tiling);
    for (const struct profile *profile = profiles->items; tiling && profile->dim != FLATTENED;
         profile++)
        tiling->count +=
            profile->width == 1 && find_axis(context, profile, &tiling->axes[tiling->count]);
    bool found = tiling && tiling->count >= 2 && confirm(context, tiling);
    free(tiling);
    return found;
}
