/* Elements in other places of the flattened tensor: stretches that are found again elsewhere in the
 * baseline, or the same values in any order. */
#include "framework/diagnose/places.h"
#include "framework/measure/scan/ranking.h"
#include "framework/measure/scan/search.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SHOWN = 4, FEWEST_DIFFERING = 16 };
enum { FEWEST_SORTED = 512, MOST_SORTED = 1 << 18 };

struct search {
    struct snippets snippets;
    size_t varied; /* of those that were taken, with those that are nearly right where they are */
};

/* Takes only varied snippets, and asks for a match so close that chance gives none. */
static void take_snippet(struct detector_context *context, uint64_t index, struct search *search)
{
    const struct pair_scan *scan = context->scan;
    struct snippet snippet = {.index = index < scan->elements - SNIPPET ? index
                                                                        : scan->elements - SNIPPET};
    double steps[SNIPPET], variation = 0, in_place = 0;
    for (size_t i = 0; i < SNIPPET; i++)
        snippet.values[i] = read_value(&context->candidate_values, snippet.index + i) * scan->unit;
    for (size_t i = 0; i < SNIPPET; i++) {
        steps[i] = energy_of(snippet.values[i], snippet.values[(i + 1) % SNIPPET]).dd;
        variation += steps[i] / 2;
        double b = read_value(&context->baseline_values, snippet.index + i) * scan->unit;
        in_place += energy_of(b, snippet.values[i]).dd;
    }
    double closeness =
        fmin(2 * context->noise.scatter + 1e-3, 0.5 * pow((double)scan->elements, -1.0 / SNIPPET));
    if (!isfinite(variation))
        return;
    qsort(steps, SNIPPET, sizeof *steps, compare_doubles);
    if (steps[0] == 0)
        return;
    /* Or else any other large value would match one that dwarfs its neighbours. */
    snippet.nearest = closeness * closeness * fmin(variation, 4 * SNIPPET * steps[SNIPPET / 2]);
    search->varied++;
    if (in_place > variation / 4)
        search->snippets.items[search->snippets.count++] = snippet;
}

static void search_baseline(struct detector_context *context, struct search *search)
{
    struct extreme probes[PROBES];
    size_t probe_count = hot_probes(context, probes);
    size_t wanted = probe_count < MOST_SNIPPETS ? probe_count : MOST_SNIPPETS;
    for (size_t i = 0, k = 0; i < wanted; i++) {
        /* The larger a value, the fewer places the search must try. */
        const struct extreme *largest = &probes[k];
        for (; k < (i + 1) * probe_count / wanted; k++)
            largest = fabs(probes[k].candidate) > fabs(largest->candidate) ? &probes[k] : largest;
        take_snippet(context, largest->index, search);
    }
    struct operands baseline = context->pair;
    baseline.count = 1;
    search->snippets.needed = search->varied > 3 ? (2 * search->varied + 2) / 3 : 2;
    if (search->snippets.count >= search->snippets.needed)
        succeeded(context, placed_statistics.search(&baseline, context->scan->unit,
                                                    &search->snippets, &context->error));
}

/* NULL unless most snippets were found, and come from places that differ too. A stretch that was
 * copied from one that is still right is no permutation. */
static const char *describe_moves(struct detector_context *context, const struct search *search)
{
    const struct pair_scan *scan = context->scan;
    const struct profile *flat = &scan->profiles.items[scan->profiles.count - 1];
    struct text text = {0};
    size_t found = 0, shown = 0;
    uint64_t last_offset = 0;
    for (const struct snippet *snippet = search->snippets.items;
         snippet < search->snippets.items + search->snippets.count; snippet++) {
        size_t bin = (size_t)(snippet->source / flat->width);
        size_t end = (size_t)((snippet->source + SNIPPET - 1) / flat->width) + 1;
        if (!snippet->found || !bin_is_hot(context, profile_sum(flat, bin, end)))
            continue;
        found++;
        uint64_t offset = snippet->source - snippet->index;
        bool later = snippet->source > snippet->index;
        if (offset != last_offset && shown < MOST_SHOWN)
            text_format(&text, "%sthose near %s%" PRIu64 " belong %" PRIu64 " places %s",
                        shown++ ? ", " : "", place_origin(context) ? "row-major element " : "",
                        snippet->index + place_origin(context), later ? offset : -offset,
                        later ? "later" : "earlier");
        last_offset = offset;
    }
    const char *moves = text_move_to_arena(&text, context->arena);
    return found >= search->snippets.needed ? moves : NULL;
}

static double *read_sorted(struct detector_context *context, struct value_reader *reader)
{
    const struct pair_scan *scan = context->scan;
    double *values = context_calloc(context, scan->elements, sizeof *values);
    for (size_t i = 0; i < scan->elements && values; i++)
        values[i] = scan_scaled(scan, read_value(reader, i));
    if (values)
        qsort(values, scan->elements, sizeof *values, compare_doubles);
    return values;
}

/* Sorted, two unrelated draws from one distribution still differ by about 2 dd / n. */
static bool sort_alike(struct detector_context *context)
{
    struct energy total = context->scan->profiles.total;
    if (total.count > MOST_SORTED || total.count < FEWEST_SORTED || total.dd < total.bb / 4)
        return false;
    double *b = read_sorted(context, &context->baseline_values);
    double *c = read_sorted(context, &context->candidate_values);
    double dd = b && c ? 0 : INFINITY;
    for (size_t i = 0; i < context->scan->elements && b && c; i++)
        dd += energy_of(b[i], c[i]).dd;
    free(b);
    free(c);
    return dd <= 0.15 * total.dd / total.count &&
           relative(dd, total.bb) <= noise_match_limit(context->noise);
}

/* The same values have the same sums, which spares most pairs the pass. */
static bool have_same_values(struct detector_context *context)
{
    struct energy total = context->scan->profiles.total;
    bool are_same = false;
    return fabs(total.cc - total.bb) <= 1e-9 * total.bb &&
           fabs(context->scan->d_sum) <= 1e-9 * sqrt(total.count * total.bb) &&
           succeeded(context,
                     placed_statistics.same_values(&context->pair, &are_same, &context->error)) &&
           are_same;
}

bool detect_moved_elements(struct detector_context *context)
{
    if (!may_be_rearranged(context) || context->metrics->differing < FEWEST_DIFFERING)
        return false;
    struct search search = {.snippets.scan = context->scan};
    search_baseline(context, &search);
    const char *moves = describe_moves(context, &search);
    bool widespread = context->metrics->differing >= context->metrics->elements / 16;
    bool has_all = (moves || widespread) && (have_same_values(context) || sort_alike(context));
    if (!moves && !has_all)
        return false;
    set_diagnosis(
        context, DIAGNOSIS_PERMUTED,
        arena_format(
            context->arena,
            "Likely: a wrong offset or order when the %s of a flat buffer were put together.",
            by_ranks(context, "shards", "parts")),
        "The candidate has %s%s%s.",
        has_all ? "the baseline's elements in another order"
                : "some of the baseline's elements in other places",
        moves ? ": " : "", moves ? moves : "");
    add_evidence_text(context, "permutation", moves);
    return true;
}
