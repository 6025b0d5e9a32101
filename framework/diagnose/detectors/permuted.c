/* Whole slices along one dimension in another order. Each slice is known by a few of its elements,
 * taken where the two sides differ most, and is matched to the baseline's nearest. */
#include "framework/diagnose/places.h"

#include <stdlib.h>

enum { MARKS = 12, FEWEST_MARKS = 4, FIRST_MARKS = 3, SEARCH_BUDGET = 1 << 25, MOST_SHOWN = 16 };

enum { BASELINE, CANDIDATE };

struct slice {
    float marks[2][MARKS];
    size_t known[2]; /* they are read when needed, since each read waits for memory or a file */
    size_t source;   /* the baseline's slice that the candidate has here */
    bool moved, taken;
};

struct matching {
    const struct profile *profile;
    uint64_t lines[MARKS]; /* where they begin */
    size_t line_count;
    struct value_reader *readers[2];
    double unit;
    struct slice *slices;
    size_t moved, matched, unmatched;
    double marks_dd, marks_cc; /* of the matched slices */
};

/* The first elements of distinct lines along the dimension: through the probes, then beside them.
 */
static size_t choose_marks(const struct detector_context *context, const struct profile *profile,
                           uint64_t marks[MARKS])
{
    struct extreme probes[PROBES];
    size_t probe_count = hot_probes(context, probes), count = 0;
    uint64_t lines = context->scan->elements / profile->length;
    for (size_t turn = 0; turn < probe_count * MARKS && count < MARKS; turn++) {
        uint64_t index = probes[turn * 37 % probe_count].index;
        marks[count] =
            line_start(profile, (line_through(profile, index) + turn / probe_count) % lines);
        size_t same = 0;
        while (marks[same] != marks[count])
            same++;
        count += same == count;
    }
    return count;
}

static void find_moved(const struct detector_context *context, struct matching *matching)
{
    for (size_t i = 0; i < matching->profile->bin_count; i++) {
        struct slice *slice = &matching->slices[i];
        struct energy bin = matching->profile->bins[i];
        slice->source = i;
        slice->moved = relative(bin.dd, bin.bb + bin.cc) > fmax(3 * context->noise.scatter, 0.01) ||
                       bin_is_hot(context, bin);
        matching->moved += slice->moved;
    }
}

/* Reads at least the first `count`. */
static const float *marks_of(struct matching *matching, struct slice *slice, size_t side,
                             size_t count)
{
    for (size_t *m = &slice->known[side]; *m < least_of(count, matching->line_count); ++*m) {
        uint64_t index =
            matching->lines[*m] + (uint64_t)(slice - matching->slices) * matching->profile->stride;
        double value = read_value(matching->readers[side], index) * matching->unit;
        slice->marks[side][*m] = (float)fmax(fmin(value, 1e9), -1e9);
    }
    return slice->marks[side];
}

static float distance(const float *a, const float *b, size_t count)
{
    float sum = 0;
    for (size_t m = 0; m < count; m++)
        sum += (a[m] - b[m]) * (a[m] - b[m]);
    return sum;
}

/* Looks first at `guess`, so that a block of slices costs one search. Returns the steps taken. */
static size_t match_slice(struct matching *matching, struct slice *slice, size_t guess,
                          double noise)
{
    size_t count = matching->profile->bin_count, steps = 0;
    const float *wanted = marks_of(matching, slice, CANDIDATE, MARKS);
    double size = distance(wanted, (float[MARKS]){0}, MARKS);
    double nearest =
        fmin(distance(wanted, marks_of(matching, slice, BASELINE, MARKS), MARKS) / 36, size / 16);
    struct slice *best = NULL;
    for (; steps < count && !(best && nearest <= noise * noise * size); steps++) {
        struct slice *from = &matching->slices[(guess + steps) % count];
        if (!from->moved || from->taken || from == slice ||
            distance(wanted, marks_of(matching, from, BASELINE, FIRST_MARKS), FIRST_MARKS) >
                nearest)
            continue;
        double apart = distance(wanted, marks_of(matching, from, BASELINE, MARKS), MARKS);
        best = apart <= nearest ? from : best;
        nearest = apart <= nearest ? apart : nearest;
    }
    *(best ? &matching->matched : &matching->unmatched) += 1;
    if (best) {
        best->taken = true;
        matching->marks_dd += nearest;
        matching->marks_cc += size;
        slice->source = (size_t)(best - matching->slices);
    }
    return steps;
}

static bool match_slices(struct matching *matching, double noise)
{
    size_t spent = 0, guess = 0;
    for (size_t i = 0; i < matching->profile->bin_count && spent < SEARCH_BUDGET; i++) {
        if (matching->slices[i].moved)
            spent += match_slice(matching, &matching->slices[i], guess, noise);
        guess = matching->slices[i].source + 1;
        if (matching->unmatched > 8 + matching->matched)
            return false;
    }
    return matching->matched >= 2 && matching->matched >= 7 * matching->unmatched;
}

/* The best match may still be a poor one, and the marks are only a few of a slice's elements. */
static bool matches_are_close(const struct matching *matching, struct usual_noise noise)
{
    const struct energy *bins = matching->profile->bins;
    struct energy norms = {0};
    for (size_t i = 0; i < matching->profile->bin_count; i++)
        if (matching->slices[i].source != i)
            energy_add(&norms,
                       energy_of(sqrt(bins[matching->slices[i].source].bb), sqrt(bins[i].cc)));
    return relative(matching->marks_dd, matching->marks_cc) <= noise_match_limit(noise) &&
           relative(norms.dd, norms.bb) <= noise_match_limit(noise) / 2;
}

/* Nearly all: slices that look alike may have been matched crosswise. */
static bool mostly(size_t agreeing, size_t count)
{
    return agreeing >= count - count / 16;
}

static const char *describe_shards(const struct detector_context *context,
                                   const struct matching *matching)
{
    size_t length = matching->profile->bin_count;
    for (size_t shards = 2; shards <= MOST_SHOWN && shards < length; shards++) {
        size_t size = length / shards, agreeing = 0;
        for (size_t i = 0; i < length && length % shards == 0; i++) {
            size_t start = matching->slices[i / size * size + size / 2].source - size / 2;
            agreeing += start % size == 0 && matching->slices[i].source == start + i % size;
        }
        if (!mostly(agreeing, length) || length - agreeing >= matching->matched / 2)
            continue;
        struct text text = {0};
        text_format(&text, "%zu %s in the order", shards,
                    split_recorded(context->candidate, matching->profile->dim).shards == shards
                        ? "shards"
                        : "parts");
        for (size_t k = 0; k < shards; k++)
            text_format(&text, "%s %zu", k ? "," : "",
                        matching->slices[k * size + size / 2].source / size);
        return text_move_to_arena(&text, context->arena);
    }
    return NULL;
}

static const char *describe_shift(const struct detector_context *context,
                                  const struct matching *matching)
{
    size_t length = matching->profile->bin_count, agreeing = 0;
    size_t shift = (length + length / 2 - matching->slices[length / 2].source) % length;
    for (size_t i = 0; i < length; i++)
        agreeing += (matching->slices[i].source + shift) % length == i;
    if (shift == 0 || !mostly(agreeing + (length > 8), length))
        return NULL;
    return arena_format(context->arena, "shifted %s by %zu", 2 * shift <= length ? "up" : "down",
                        2 * shift <= length ? shift : length - shift);
}

static const char *describe_moves(const struct detector_context *context,
                                  const struct matching *matching)
{
    struct text text = {0};
    size_t shown = 0;
    for (size_t i = 0; i < matching->profile->bin_count && shown < MOST_SHOWN / 2; i++)
        if (matching->slices[i].source != i)
            text_format(&text, "%s%zu holds %zu", shown++ ? ", " : "", i + place_origin(context),
                        matching->slices[i].source + place_origin(context));
    if (shown < matching->matched && shown == MOST_SHOWN / 2)
        text_format(&text, " and %zu more have moved", matching->matched - shown);
    return text_move_to_arena(&text, context->arena);
}

static bool conclude_permuted(struct detector_context *context, const struct matching *matching)
{
    const char *order = describe_shards(context, matching);
    order = order ? order : describe_shift(context, matching);
    order = order ? order : describe_moves(context, matching);
    set_diagnosis(context, DIAGNOSIS_PERMUTED,
                  arena_format(context->arena,
                               "Likely: %s gathered in the wrong order, or interleaved where they "
                               "should be in blocks.",
                               by_ranks(context, "shards", "parts")),
                  "The candidate has the baseline's %s in another order: %s.%s",
                  place_noun(context, matching->profile, true), order,
                  matching->matched < matching->moved
                      ? arena_format(context->arena, " No source was found for %zu of them.",
                                     matching->moved - matching->matched)
                      : "");
    add_evidence_text(context, "permutation", order);
    place_note_dimension(context, matching->profile);
    return true;
}

static bool detect_along(struct detector_context *context, const struct profile *profile)
{
    struct matching matching = {.profile = profile,
                                .readers = {&context->baseline_values, &context->candidate_values},
                                .unit = unit_for(context->metrics->baseline_max)};
    if (profile->dim == FLATTENED || profile->width > 1 ||
        (matching.line_count = choose_marks(context, profile, matching.lines)) < FEWEST_MARKS ||
        !(matching.slices = context_calloc(context, profile->bin_count, sizeof(struct slice))))
        return false;
    find_moved(context, &matching);
    bool found = match_slices(&matching, context->noise.scatter) &&
                 matches_are_close(&matching, context->noise) &&
                 conclude_permuted(context, &matching);
    free(matching.slices);
    return found;
}

bool detect_permuted_slices(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    for (size_t p = 0; p < profiles->count && may_be_rearranged(context); p++)
        if (detect_along(context, &profiles->items[p]))
            return true;
    return false;
}
