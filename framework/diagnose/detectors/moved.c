/* Elements in other places of the flattened tensor: stretches that are found again elsewhere in the
 * baseline, or the same values in any order. */
#include "framework/base/float_bits.h"
#include "framework/diagnose/inquiry.h"
#include "framework/diagnose/ranking.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SNIPPET = 8, MOST_SNIPPETS = 12, MOST_SHOWN = 4, FEWEST_DIFFERING = 16 };
enum { FEWEST_SORTED = 512, MOST_SORTED = 1 << 18 };

struct snippet {
    uint64_t index, source;
    double values[SNIPPET];
    double nearest; /* the squared distance to beat */
    bool found;
};

struct search {
    struct snippet snippets[MOST_SNIPPETS];
    size_t count;
    uint64_t fingerprint; /* the baseline's, less the candidate's */
};

/* Adds up to the same for the same values in any order. */
static uint64_t fingerprint(const double *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(values[i]);
        for (int round = 0; round < 2; round++)
            bits = (bits ^ bits >> 32) * UINT64_C(0xd1342543de82ef95);
        sum += bits ^ bits >> 29;
    }
    return sum;
}

static double distance(const double *a, const double *b, double unit)
{
    double sum = 0;
    for (size_t i = 0; i < SNIPPET; i++)
        sum += energy_of(a[i] * unit, b[i] * unit).dd;
    return sum;
}

/* Takes only varied snippets, and asks for a match so close that chance gives none. */
static void take_snippet(const struct inquiry *inquiry, struct cursor *candidate, uint64_t index,
                         struct search *search)
{
    const struct survey *survey = inquiry->survey;
    struct snippet snippet = {
        .index = index < survey->elements - SNIPPET ? index : survey->elements - SNIPPET};
    cursor_read(candidate, snippet.index, SNIPPET, snippet.values);
    double variation = 0, least = INFINITY;
    for (size_t i = 0; i < SNIPPET; i++) {
        double step = energy_of(snippet.values[i] * survey->unit,
                                snippet.values[(i + 1) % SNIPPET] * survey->unit)
                          .dd;
        variation += step / 2;
        least = fmin(least, step);
    }
    double closeness = fmin(2 * inquiry->noise.scatter + 1e-3,
                            0.5 * pow((double)survey->elements, -1.0 / SNIPPET));
    snippet.nearest = closeness * closeness * variation;
    if (least > 0 && isfinite(variation))
        search->snippets[search->count++] = snippet;
}

static void seek(struct snippet *snippet, const double *values, size_t count, uint64_t first,
                 double unit)
{
    double reach = sqrt(snippet->nearest) / unit;
    for (size_t i = 0; i + SNIPPET <= count; i++) {
        if (!((fabs(values[i] - snippet->values[0]) <= reach) &
              (fabs(values[i + 1] - snippet->values[1]) <= reach)))
            continue;
        double apart = distance(values + i, snippet->values, unit);
        if (apart < snippet->nearest && first + i != snippet->index) {
            snippet->nearest = apart;
            snippet->source = first + i;
            snippet->found = true;
        }
    }
}

static void search_baseline(struct inquiry *inquiry, struct search *search)
{
    uint64_t elements = inquiry->survey->elements;
    struct cursor baseline = inquiry_open_baseline(inquiry),
                  candidate = inquiry_open_candidate(inquiry);
    struct extreme probes[PROBES];
    size_t probe_count = inquiry_probes(inquiry, probes);
    size_t wanted = probe_count < MOST_SNIPPETS ? probe_count : MOST_SNIPPETS;
    for (size_t i = 0; i < wanted; i++)
        take_snippet(inquiry, &candidate, probes[(2 * i + 1) * probe_count / (2 * wanted)].index,
                     search);
    /* The end of each chunk is carried over, for snippets that straddle two. */
    double values[SNIPPET - 1 + CHUNK], *fresh = values + SNIPPET - 1;
    for (uint64_t first = 0; first < elements; first += CHUNK) {
        size_t count = chunk_from(first, elements), carried = first ? SNIPPET - 1 : 0;
        cursor_read(&candidate, first, count, fresh);
        search->fingerprint -= fingerprint(fresh, count);
        cursor_read(&baseline, first, count, fresh);
        search->fingerprint += fingerprint(fresh, count);
        for (size_t i = 0; i < search->count; i++)
            seek(&search->snippets[i], fresh - carried, count + carried, first - carried,
                 inquiry->survey->unit);
        if (count == CHUNK)
            memcpy(values, values + CHUNK, (SNIPPET - 1) * sizeof *values);
    }
    inquiry_close(inquiry, &baseline);
    inquiry_close(inquiry, &candidate);
}

/* NULL unless most snippets were found, and come from places that differ too. A stretch that was
 * copied from one that is still right is no permutation. */
static const char *describe_moves(struct inquiry *inquiry, const struct search *search)
{
    const struct survey *survey = inquiry->survey;
    const struct profile *flat = &survey->profiles.items[survey->profiles.count - 1];
    struct text text = {0};
    size_t found = 0, shown = 0;
    uint64_t last_offset = 0;
    for (const struct snippet *snippet = search->snippets;
         snippet < search->snippets + search->count; snippet++) {
        size_t bin = (size_t)(snippet->source / flat->width);
        size_t end = (size_t)((snippet->source + SNIPPET - 1) / flat->width) + 1;
        if (!snippet->found || !inquiry_is_hot(inquiry, profile_sum(flat, bin, end)))
            continue;
        found++;
        uint64_t offset = snippet->source - snippet->index;
        bool later = snippet->source > snippet->index;
        if (offset != last_offset && shown < MOST_SHOWN)
            text_format(&text, "%sthose near %" PRIu64 " belong %" PRIu64 " places %s",
                        shown++ ? ", " : "", snippet->index, later ? offset : -offset,
                        later ? "later" : "earlier");
        last_offset = offset;
    }
    const char *moves = text_move_to_arena(&text, inquiry->arena);
    return found >= 2 && 3 * found >= 2 * search->count ? moves : NULL;
}

static double *read_sorted(struct inquiry *inquiry, struct cursor cursor)
{
    const struct survey *survey = inquiry->survey;
    double *values = inquiry_calloc(inquiry, survey->elements, sizeof *values);
    for (uint64_t first = 0; first < survey->elements && values; first += CHUNK)
        cursor_read(&cursor, first, chunk_from(first, survey->elements), values + first);
    inquiry_close(inquiry, &cursor);
    for (size_t i = 0; i < survey->elements && values; i++)
        values[i] = isfinite(values[i]) ? survey_scaled(survey, values[i]) : 0;
    if (values)
        qsort(values, survey->elements, sizeof *values, compare_doubles);
    return values;
}

/* Sorted, two unrelated draws from one distribution still differ by about 2 dd / n. */
static bool sort_alike(struct inquiry *inquiry)
{
    struct energy total = inquiry->survey->profiles.total;
    if (total.count > MOST_SORTED || total.count < FEWEST_SORTED || total.dd < total.bb / 4)
        return false;
    double *b = read_sorted(inquiry, inquiry_open_baseline(inquiry));
    double *c = read_sorted(inquiry, inquiry_open_candidate(inquiry));
    double dd = b && c ? 0 : INFINITY;
    for (size_t i = 0; i < inquiry->survey->elements && b && c; i++)
        dd += energy_of(b[i], c[i]).dd;
    free(b);
    free(c);
    return dd <= 0.15 * total.dd / total.count;
}

bool detect_moved_elements(struct inquiry *inquiry)
{
    if (!inquiry_may_be_rearranged(inquiry) || inquiry->metrics->differing < FEWEST_DIFFERING)
        return false;
    struct search search = {0};
    search_baseline(inquiry, &search);
    const char *moves = describe_moves(inquiry, &search);
    bool widespread = inquiry->metrics->differing >= inquiry->metrics->elements / 16;
    if (!moves && !(widespread && (search.fingerprint == 0 || sort_alike(inquiry))))
        return false;
    inquiry_conclude(
        inquiry, DIAGNOSIS_PERMUTED,
        "Likely: a wrong offset or order when shards of a flat buffer were put together.",
        "The candidate has the baseline's elements in another order%s%s.", moves ? ": " : "",
        moves ? moves : "");
    inquiry_text(inquiry, "permutation", moves);
    return true;
}
