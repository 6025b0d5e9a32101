/* Cuts greedily, more often than needed, then joins neighbours whose factors are alike. */
#include "framework/diagnose/segments.h"

#include <string.h>

/* In standard errors. */
static const double SIGNIFICANT = 5;

static struct segment segment_of(const struct profile *profile, size_t first, size_t end)
{
    struct segment segment = {first, end, profile_sum(profile, first, end), 0, 0};
    struct energy whole = segment.energy, left = {0};
    double bias = energy_bias(whole);
    for (size_t cut = first + 1; cut < end; cut++) {
        left.bb += profile->bins[cut - 1].bb;
        left.db += profile->bins[cut - 1].db;
        double right = whole.bb - left.bb, excess = left.db - bias * left.bb;
        double gain = left.bb > 0 && right > 1e-12 * whole.bb
                          ? excess / left.bb * excess * (whole.bb / right)
                          : 0;
        if (gain > segment.gain) {
            segment.gain = gain;
            segment.cut = cut;
        }
    }
    return segment;
}

static double variance_of(const struct segments *segments)
{
    double residual = 0, count = 0;
    for (size_t i = 0; i < segments->count; i++) {
        residual += energy_residual(segments->items[i].energy);
        count += segments->items[i].energy.count;
    }
    return residual / count;
}

static bool cut_once(const struct profile *profile, struct segments *segments)
{
    struct segment *best = segments->items;
    for (size_t i = 1; i < segments->count; i++)
        best = segments->items[i].gain > best->gain ? &segments->items[i] : best;
    /* Lenient, since the first cut of a narrow stretch gains little. */
    if (segments->count == MOST_SEGMENTS ||
        best->gain <= (segments->count < 4 ? 0 : SIGNIFICANT * 2) * variance_of(segments))
        return false;
    struct segment whole = *best;
    memmove(best + 1, best, (size_t)(segments->items + segments->count++ - best) * sizeof *best);
    best[0] = segment_of(profile, whole.first, whole.cut);
    best[1] = segment_of(profile, whole.cut, whole.end);
    return true;
}

/* At most 1 if noise may account for the step from one segment's factor to the next one's. */
static double step_after(const struct segment *segment, struct usual_noise noise, double variance)
{
    struct energy left = segment[0].energy, right = segment[1].energy;
    if (left.bb == 0 || right.bb == 0)
        return 0;
    double size = fmax(fabs(1 + energy_bias(left)), fabs(1 + energy_bias(right)));
    double shared =
        fmin(left.count, right.count) * 64 < left.count + right.count ? noise.scatter : 0;
    return fabs(energy_bias(left) - energy_bias(right)) /
           (fmax(noise.bias, shared) * size +
            SIGNIFICANT * sqrt(variance * (1 / left.bb + 1 / right.bb)) + 1e-9);
}

static bool join_once(struct segments *segments, struct usual_noise noise)
{
    struct segment *best = NULL, *last = segments->items + segments->count - 1;
    double least = 1, variance = variance_of(segments);
    for (struct segment *segment = segments->items; segment < last; segment++) {
        double step = step_after(segment, noise, variance);
        best = step <= least ? segment : best;
        least = fmin(step, least);
    }
    if (!best)
        return false;
    best->end = best[1].end;
    energy_add(&best->energy, best[1].energy);
    memmove(best + 1, best + 2, (size_t)(last - best - 1) * sizeof *best);
    segments->count--;
    return true;
}

void segments_find(const struct profile *profile, struct usual_noise noise,
                   struct segments *segments)
{
    segments->items[0] = segment_of(profile, 0, profile->bin_count);
    segments->count = 1;
    while (cut_once(profile, segments))
        continue;
    while (join_once(segments, noise))
        continue;
}
