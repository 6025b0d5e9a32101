/* Errors that arose at the edges of shards and have spread since, as in a solver's last field. They
 * may be everywhere by then, but they still rise to a sharp peak at each edge. */
#include "framework/diagnose/edges.h"

/* So many indices on each side of an edge show the shape of a peak. */
enum { SLOPE = 5 };

static double error_at(const struct energy *bin)
{
    return sqrt(bin->dd);
}

/* Ever less steeply, which a smooth maximum does not. */
static bool falls_from(const struct energy *top, ptrdiff_t way)
{
    double last = INFINITY;
    for (ptrdiff_t i = 1; i < SLOPE; i++) {
        double fall = error_at(top + way * (i - 1)) - error_at(top + way * i);
        if (!(fall > 0 && fall < last))
            return false;
        last = fall;
    }
    return true;
}

static double baseline_bend(const struct energy *bin)
{
    return fabs(sqrt(bin[-1].bb) - 2 * sqrt(bin->bb) + sqrt(bin[1].bb));
}

/* Any error has a peak where the baseline has a kink, as at a source or between two materials. */
static bool is_peak(const struct detector_context *context, const struct energy *after)
{
    const struct energy *before = after - 1;
    if (!falls_from(before, -1) || !falls_from(after, 1) ||
        !(bin_is_hot(context, *before) || bin_is_hot(context, *after)))
        return false;
    double usual = fmax(fmax(baseline_bend(before - 2), baseline_bend(before - 3)),
                        fmax(baseline_bend(after + 2), baseline_bend(after + 3)));
    double fall = error_at(after) - error_at(after + 1);
    return fmax(baseline_bend(before), baseline_bend(after)) <= 4 * usual + fall / 4;
}

static bool find_peaks(const struct detector_context *context, const struct profile *profile,
                       struct edges *edges)
{
    struct hot_indices peaks;
    peaks.count = 0;
    double highest = 0, elsewhere = 0;
    for (size_t i = SLOPE; i + SLOPE <= profile->bin_count && peaks.count < MOST_HOT; i++)
        if (is_peak(context, &profile->bins[i])) {
            peaks.items[peaks.count++] = i;
            highest = fmax(highest, fmax(profile->bins[i - 1].dd, profile->bins[i].dd));
        }
    for (size_t i = 0; peaks.count && i < profile->bin_count; i++)
        elsewhere = fmax(elsewhere, profile->bins[i].dd);
    return peaks.count && highest >= elsewhere && edges_find(context, profile, &peaks, edges) &&
           edges->before + edges->after <= 2;
}

bool detect_spread_edges(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    struct text places = {0};
    struct edges edges;
    const struct profile *first = NULL;
    size_t shards = 0;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        if (profile->width > 1 || (first && profile->dim == FLATTENED) ||
            !find_peaks(context, profile, &edges))
            continue;
        text_format(&places, "%s%zu %s of the %s", first ? " and " : "", edges.split.shards,
                    edges.split.recorded ? "shards" : "even parts",
                    place_noun(context, profile, true));
        shards = first ? shards : edges.split.shards;
        first = first ? first : profile;
    }
    if (!first)
        return false;
    set_diagnosis(context, DIAGNOSIS_SHARD_EDGE, edges_hint(context),
                  "The difference peaks at edges between %s, and falls away from them.",
                  text_move_to_arena(&places, context->arena));
    add_evidence(context, "shards", (double)shards);
    place_note_dimension(context, first);
    return stands_out(context, profiles->total, 0);
}
