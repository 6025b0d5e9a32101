/* Errors only at the first or last few indices of shards. */
#include "framework/diagnose/places.h"

enum { MOST_HOT = 2048, WIDEST_EDGE = 16 };

/* The most that the chance of such a coincidence may be. */
static const double COINCIDENCE = 0.02;

struct hot_indices {
    uint64_t items[MOST_HOT];
    size_t count;
    double rest; /* the dd elsewhere */
};

/* How far the errors reach before and after an edge. */
struct reach {
    uint64_t before, after;
    size_t inner_edges, outer_edges; /* that have any */
};

static bool find_hot(const struct detector_context *context, const struct profile *profile,
                     struct hot_indices *hot)
{
    hot->count = 0;
    hot->rest = 0;
    if (profile->stride == 1 && profile->length == context->scan->elements) {
        for (size_t spikes = count_spikes(context); hot->count < spikes; hot->count++)
            hot->items[hot->count] = context->scan->spikes[hot->count].index;
        hot->rest = dd_without_spikes(context, hot->count);
        return hot->count > 0;
    }
    for (size_t bin = 0; bin < profile->bin_count && profile->width == 1; bin++) {
        if (!bin_is_hot(context, profile->bins[bin]))
            hot->rest += profile->bins[bin].dd;
        else if (hot->count < MOST_HOT)
            hot->items[hot->count++] = bin;
        else
            return false;
    }
    return hot->count > 0 && hot->count <= profile->length / 2;
}

/* One wrong element makes its whole row hot, wherever that is. */
static bool are_stray_elements(const struct detector_context *context,
                               const struct profile *profile, const struct hot_indices *hot)
{
    const struct pair_scan *scan = context->scan;
    uint64_t slice = scan->elements / profile->length;
    size_t spikes = count_spikes(context);
    double greatest = 0;
    for (size_t i = 0; i < PROBES; i++)
        greatest = fmax(greatest, scan->probes[i].value);
    double mean_dd = (scan->profiles.total.dd - hot->rest) / (double)hot->count;
    return (slice > 1 && spikes && spikes < 2 * hot->count) ||
           (slice >= 32 && mean_dd < greatest * greatest);
}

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
    if (2 * hot < (reach->before + reach->after) * reach->inner_edges)
        return false;
    if (split->recorded)
        return reach->inner_edges > 0 && share <= 0.5 &&
               (2 * struck >= shards || share <= COINCIDENCE);
    return 4 * reach->inner_edges >= 3 * (split->shards - 1) && share <= 0.5 &&
           pow(share, struck) <= COINCIDENCE;
}

static bool conclude_edges(struct detector_context *context, const struct profile *profile,
                           const struct split *split, const struct reach *reach)
{
    uint64_t width = reach->before > reach->after ? reach->before : reach->after;
    set_diagnosis(context, DIAGNOSIS_SHARD_EDGE,
                  "Likely: a missing or stale halo. A shift, a window or a running total needs the "
                  "neighbouring shard.",
                  "Only the %s %s%s of shards differ, in a split into %zu%s.",
                  reach->before && reach->after ? "first and last"
                  : reach->before               ? "last"
                                                : "first",
                  width > 1 ? arena_format(context->arena, "%u ", (unsigned)width) : "",
                  place_noun(context, profile, true), split->shards,
                  split->recorded ? "" : " that the data suggest");
    add_evidence(context, "shards", (double)split->shards);
    add_evidence(context, "width", (double)width);
    place_note_dimension(context, profile);
    return true;
}

bool detect_shard_edge(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        struct hot_indices hot;
        if (!find_hot(context, profile, &hot) || !rest_is_quiet(context, hot.rest))
            continue;
        if (are_stray_elements(context, profile, &hot))
            continue;
        struct split split;
        struct reach reach;
        for (size_t turn = 0; split_next(context, profile, &turn, &split);)
            if (find_reach(&split, &hot, &reach) && is_telling(&split, &reach, hot.count))
                return conclude_edges(context, profile, &split, &reach);
    }
    return false;
}
