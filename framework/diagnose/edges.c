#include "framework/diagnose/edges.h"

enum { WIDEST_EDGE = 16 };

/* The most that the chance of such a coincidence may be. */
static const double COINCIDENCE = 0.02;

static bool find_reach(const struct hot_indices *hot, struct edges *edges, bool *struck)
{
    const struct split *split = &edges->split;
    edges->before = edges->after = 0;
    for (size_t i = 0; i < hot->count; i++) {
        uint64_t index = hot->items[i];
        size_t edge = split_nearest_edge(split, index);
        uint64_t at = split->edges[edge], *side = index < at ? &edges->before : &edges->after;
        uint64_t distance = index < at ? at - index : index - at + 1;
        if (distance > WIDEST_EDGE)
            return false;
        *side = distance > *side ? distance : *side;
        struck[edge] = true;
    }
    return true;
}

static bool is_telling(const struct edges *edges, const bool *struck, size_t hot)
{
    const struct split *split = &edges->split;
    size_t inner = 0;
    for (size_t edge = 1; edge < split->shards; edge++)
        inner += struck[edge];
    uint64_t reach = edges->before + edges->after;
    double shards = (double)split->shards,
           all = (double)(inner + struck[0] + struck[split->shards]);
    double share = (double)reach * shards / (double)split->edges[split->shards];
    if (2 * hot < reach * inner || (hot == 1 && reach > 1) || share > 0.5)
        return false;
    if (split->recorded)
        return inner > 0 && (2 * all >= shards || share <= COINCIDENCE);
    return 4 * inner >= 3 * (split->shards - 1) && pow(share, all) <= COINCIDENCE;
}

bool edges_find(const struct detector_context *context, const struct profile *profile,
                const struct hot_indices *hot, struct edges *edges)
{
    for (size_t turn = 0; split_next(context, profile, &turn, &edges->split);) {
        bool struck[MOST_SHARDS + 1] = {false}; /* the edges that have a hot index near them */
        if (find_reach(hot, edges, struck) && is_telling(edges, struck, hot->count))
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
