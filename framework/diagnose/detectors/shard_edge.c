/* Errors only at the first or last few indices of shards. */
#include "framework/diagnose/edges.h"

/* `rest` is the dd elsewhere. */
static bool find_hot(const struct detector_context *context, const struct profile *profile,
                     struct hot_indices *hot, double *rest)
{
    hot->count = 0;
    *rest = 0;
    if (profile->stride == 1 && profile->length == context->scan->elements) {
        for (size_t spikes = count_spikes(context); hot->count < spikes; hot->count++)
            hot->items[hot->count] = context->scan->spikes[hot->count].index;
        *rest = dd_without_spikes(context, hot->count);
        return hot->count > 0;
    }
    for (size_t bin = 0; bin < profile->bin_count && profile->width == 1; bin++) {
        if (!bin_is_hot(context, profile->bins[bin]))
            *rest += profile->bins[bin].dd;
        else if (hot->count < MOST_HOT)
            hot->items[hot->count++] = bin;
        else
            return false;
    }
    return hot->count > 0 && hot->count <= profile->length / 2;
}

/* One wrong element makes its whole row hot, wherever that is. */
static bool are_stray_elements(const struct detector_context *context,
                               const struct profile *profile, const struct hot_indices *hot,
                               double rest)
{
    const struct pair_scan *scan = context->scan;
    uint64_t slice = scan->elements / profile->length;
    size_t spikes = count_spikes(context);
    double greatest = 0;
    for (size_t i = 0; i < PROBES; i++)
        greatest = fmax(greatest, scan->probes[i].value);
    double mean_dd = (scan->profiles.total.dd - rest) / (double)hot->count;
    return (slice > 1 && spikes && spikes < 2 * hot->count) ||
           (slice >= 32 && mean_dd < greatest * greatest);
}

static bool conclude_edges(struct detector_context *context, const struct profile *profile,
                           const struct edges *edges, size_t hot, double rest)
{
    set_diagnosis(context, DIAGNOSIS_SHARD_EDGE, edges_hint(context),
                  "The difference lies in the %s of %zu %s; %s.",
                  edges_text(context, profile, edges), edges->split.shards,
                  edges->split.recorded ? "shards" : "parts that the data suggest",
                  describe_rest(context, rest));
    add_evidence(context, "shards", (double)edges->split.shards);
    add_evidence(context, "width", fmax((double)edges->before, (double)edges->after));
    place_note_dimension(context, profile);
    return stands_out(context, (struct energy){.count = profile->bins[0].count * (double)hot},
                      rest);
}

bool detect_shard_edge(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        struct hot_indices hot;
        struct edges edges;
        double rest;
        if (find_hot(context, profile, &hot, &rest) && rest_is_quiet(context, rest) &&
            !are_stray_elements(context, profile, &hot, rest) &&
            edges_find(context, profile, &hot, &edges))
            return conclude_edges(context, profile, &edges, hot.count, rest);
    }
    return false;
}
