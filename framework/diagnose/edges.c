#include "framework/diagnose/edges.h"

enum { WIDEST_EDGE = 16 };

/* The most that the chance of such a coincidence may be. */
static const double COINCIDENCE = 0.02;

/* How far the errors reach before and after an edge. */
struct reach {
    uint64_t before, after;
    size_t inner_edges, outer_edges; /* that have any */
};

static bool find_reach(const struct split *split, const struct hot_indices *hot,
                       struct reach *reach)
{
    bool struck[MOST_SHARDS + 1] = {false};
    *reach = (struct reach){0};
    for (size_t i = 0; i < hot->count; i++) {
        uint64_t index = hot->items[i];
        size_t edge = split_nearest_edge(split, index);
        uint64_t at = split->edges[edge], *side = index < at ? &reach->before : &reach->after;
        uint64_t distance = index < at ? at - index : index - at + 1;
        if (distance > WIDEST_EDGE)
            return false;
        *side = distance > *side ? distance : *side;
        *(edge == 0 || edge == split->shards ? &reach->outer_edges : &reach->inner_edges) +=
            !struck[edge];
        struck[edge] = true;
    }
    return true;
}

static bool is_telling(const struct split *split, const struct reach *reach, size_t hot)
{
    double shards = (double)split->shards,
           struck = (double)(reach->inner_edges + reach->outer_edges);
    double share =
        (double)(reach->before + reach->after) * shards / (double)split->edges[split->shards];
    if (2 * hot < (reach->before + reach->after) * reach->inner_edges ||
        (hot == 1 && reach->before + reach->after > 1))
        return false;
    if (split->recorded)
        return reach->inner_edges > 0 && share <= 0.5 &&
               (2 * struck >= shards || share <= COINCIDENCE);
    return 4 * reach->inner_edges >= 3 * (split->shards - 1) && share <= 0.5 &&
           pow(share, struck) <= COINCIDENCE;
}

bool edges_find(const struct detector_context *context, const struct profile *profile,
                const struct hot_indices *hot, struct edges *edges)
{
    struct reach reach;
    for (size_t turn = 0; split_next(context, profile, &turn, &edges->split);)
        if (find_reach(&edges->split, hot, &reach) &&
            is_telling(&edges->split, &reach, hot->count)) {
            edges->before = reach.before;
            edges->after = reach.after;
            return true;
        }
    return false;
}

const char *edges_text(const struct detector_context *context, const struct profile *profile,
                       const struct edges *edges)
{
    uint64_t width = edges->before > edges->after ? edges->before : edges->after;
    return arena_format(context->arena, "%s %s%s",
                        edges->before && edges->after ? "first and last"
                        : edges->before               ? "last"
                                                      : "first",
                        width > 1 ? arena_format(context->arena, "%u ", (unsigned)width) : "",
                        place_noun(context, profile, true));
}

const char *edges_hint(const struct detector_context *context)
{
    return arena_format(context->arena,
                        "Likely: a missing or stale halo. A shift, a window or a running total "
                        "needs the neighbouring %s.",
                        by_ranks(context, "shard", "part"));
}
