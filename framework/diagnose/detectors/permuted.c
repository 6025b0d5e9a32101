/* Whole slices along one dimension in another order. Each slice is known by a few of its elements,
 * taken where the two sides differ most, and is matched to the baseline's nearest. */
#include "framework/diagnose/places.h"

#include <stdlib.h>

enum { MARKS = 12, FEWEST_MARKS = 4, SEARCH_BUDGET = 1 << 25, MOST_SHOWN = 16 };

struct slice {
    float baseline[MARKS], candidate[MARKS];
    size_t source; /* the baseline's slice that the candidate has here */
    bool moved, taken;
};

struct matching {
    const struct profile *profile;
    struct slice *slices;
    size_t moved, matched, unmatched;
};

/* The first elements of distinct lines along the dimension: through the probes, then beside them.
 */
static size_t choose_marks(const struct inquiry *inquiry, const struct profile *profile,
                           uint64_t marks[MARKS])
{
    struct extreme probes[PROBES];
    size_t probe_count = inquiry_probes(inquiry, probes), count = 0;
    uint64_t stride = profile->stride, lines = inquiry->survey->elements / profile->length;
    for (size_t turn = 0; turn < probe_count * MARKS && count < MARKS; turn++) {
        uint64_t index = probes[turn * 37 % probe_count].index;
        uint64_t line =
            (index / stride / profile->length * stride + index % stride + turn / probe_count) %
            lines;
        marks[count] = line / stride * stride * profile->length + line % stride;
        size_t same = 0;
        while (marks[same] != marks[count])
            same++;
        count += same == count;
    }
    return count;
}

static float mark_at(const struct inquiry *inquiry, struct cursor *cursor, uint64_t index)
{
    double value = cursor_value(cursor, index);
    return isfinite(value) ? (float)fmax(fmin(value * inquiry->survey->unit, 1e9), -1e9) : 0;
}

static void read_marks(struct inquiry *inquiry, struct matching *matching, const uint64_t *marks,
                       size_t count)
{
    struct cursor baseline = inquiry_open_baseline(inquiry),
                  candidate = inquiry_open_candidate(inquiry);
    for (size_t i = 0; i < matching->profile->bin_count; i++) {
        struct slice *slice = &matching->slices[i];
        struct energy bin = matching->profile->bins[i];
        slice->source = i;
        slice->moved = relative(bin.dd, bin.bb + bin.cc) > fmax(3 * inquiry->noise.scatter, 0.01) ||
                       inquiry_is_hot(inquiry, bin);
        matching->moved += slice->moved;
        for (size_t m = 0; m < count && slice->moved; m++) {
            slice->baseline[m] =
                mark_at(inquiry, &baseline, marks[m] + i * matching->profile->stride);
            slice->candidate[m] =
                mark_at(inquiry, &candidate, marks[m] + i * matching->profile->stride);
        }
    }
    inquiry_close(inquiry, &baseline);
    inquiry_close(inquiry, &candidate);
}

static float distance(const struct slice *to, const struct slice *from)
{
    float sum = 0;
    for (size_t m = 0; m < MARKS; m++)
        sum += (to->candidate[m] - from->baseline[m]) * (to->candidate[m] - from->baseline[m]);
    return sum;
}

/* Looks first at `guess`, so that a block of slices costs one search. Returns the steps taken. */
static size_t match_slice(struct matching *matching, struct slice *slice, size_t guess,
                          double noise)
{
    size_t count = matching->profile->bin_count, steps = 0;
    double size = distance(slice, &(struct slice){0});
    double nearest = fmin(distance(slice, slice) / 36, size / 16);
    struct slice *best = NULL;
    for (; steps < count && !(best && nearest <= noise * noise * size); steps++) {
        struct slice *from = &matching->slices[(guess + steps) % count];
        double apart =
            from->moved && !from->taken && from != slice ? distance(slice, from) : INFINITY;
        best = apart <= nearest ? from : best;
        nearest = apart <= nearest ? apart : nearest;
    }
    *(best ? &matching->matched : &matching->unmatched) += 1;
    if (best) {
        best->taken = true;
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

/* Nearly all: slices that look alike may have been matched crosswise. */
static bool mostly(size_t agreeing, size_t count)
{
    return agreeing >= count - count / 16;
}

static const char *describe_shards(const struct inquiry *inquiry, const struct matching *matching)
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
        text_format(&text, "%zu shards in the order", shards);
        for (size_t k = 0; k < shards; k++)
            text_format(&text, "%s %zu", k ? "," : "",
                        matching->slices[k * size + size / 2].source / size);
        return text_move_to_arena(&text, inquiry->arena);
    }
    return NULL;
}

static const char *describe_shift(const struct inquiry *inquiry, const struct matching *matching)
{
    size_t length = matching->profile->bin_count, agreeing = 0;
    size_t shift = (length + length / 2 - matching->slices[length / 2].source) % length;
    for (size_t i = 0; i < length; i++)
        agreeing += (matching->slices[i].source + shift) % length == i;
    if (shift == 0 || !mostly(agreeing + (length > 8), length))
        return NULL;
    return arena_format(inquiry->arena, "shifted %s by %zu", 2 * shift <= length ? "up" : "down",
                        2 * shift <= length ? shift : length - shift);
}

static const char *describe_moves(const struct inquiry *inquiry, const struct matching *matching)
{
    struct text text = {0};
    size_t shown = 0;
    for (size_t i = 0; i < matching->profile->bin_count && shown < MOST_SHOWN / 2; i++)
        if (matching->slices[i].source != i)
            text_format(&text, "%s%zu holds %zu", shown++ ? ", " : "", i,
                        matching->slices[i].source);
    if (shown < matching->moved && shown == MOST_SHOWN / 2)
        text_format(&text, " and %zu more have moved", matching->moved - shown);
    return text_move_to_arena(&text, inquiry->arena);
}

static bool conclude_permuted(struct inquiry *inquiry, const struct matching *matching)
{
    const char *order = describe_shards(inquiry, matching);
    order = order ? order : describe_shift(inquiry, matching);
    order = order ? order : describe_moves(inquiry, matching);
    inquiry_conclude(inquiry, DIAGNOSIS_PERMUTED,
                     "Likely: shards gathered in the wrong order, or interleaved where they should "
                     "be in blocks.",
                     "The candidate has the baseline's %s in another order: %s.",
                     place_noun(inquiry, matching->profile, true), order);
    inquiry_text(inquiry, "permutation", order);
    place_note_dimension(inquiry, matching->profile);
    return true;
}

static bool detect_along(struct inquiry *inquiry, const struct profile *profile)
{
    uint64_t marks[MARKS];
    size_t count =
        profile->dim == FLATTENED || profile->width > 1 ? 0 : choose_marks(inquiry, profile, marks);
    struct matching matching = {.profile = profile};
    if (count < FEWEST_MARKS ||
        !(matching.slices = inquiry_calloc(inquiry, profile->bin_count, sizeof(struct slice))))
        return false;
    read_marks(inquiry, &matching, marks, count);
    bool found =
        match_slices(&matching, inquiry->noise.scatter) && conclude_permuted(inquiry, &matching);
    free(matching.slices);
    return found;
}

bool detect_permuted_slices(struct inquiry *inquiry)
{
    const struct profiles *profiles = &inquiry->survey->profiles;
    for (size_t p = 0; p < profiles->count && inquiry_may_be_rearranged(inquiry); p++)
        if (detect_along(inquiry, &profiles->items[p]))
            return true;
    return false;
}
