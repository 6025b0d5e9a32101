/* Tells from what the first pass saw whether large_values_find could find anything. A wrong yes
 * costs one more pass, so ordinary tensors must seldom get one. */
#include "framework/measure/large_values.h"

#include <float.h>

/* A gap of FILL_GAP leaves this many binades empty, at the least. */
enum { EMPTY_BINADES = 3 };

static void mark(uint64_t *binades, double value)
{
    if (isfinite(value))
        binades[binade_of(value) / 64] |= UINT64_C(1) << binade_of(value) % 64;
}

/* The least binade above the highest gap; 0 if there is no gap. */
static size_t above_highest_gap(const uint64_t *binades, double largest, double least)
{
    size_t above = binade_of(largest);
    for (size_t i = above; i-- > binade_of(least);)
        if (binades[i / 64] >> i % 64 & 1)
            above = i;
        else if (above - i >= EMPTY_BINADES)
            return above;
    return 0;
}

/* The sampled magnitudes from `least` to below `beyond`. */
static size_t count_between(const struct magnitude_sample *sample, double least, double beyond)
{
    size_t count = 0;
    for (size_t i = 0; i < SAMPLED; i++)
        count += sample->values[i] >= least && sample->values[i] < beyond;
    return count;
}

static bool top_stands_alone(const struct magnitude_sample *sample, double largest)
{
    return count_between(sample, 0.8 * largest, INFINITY) >= 3 &&
           count_between(sample, largest / GAP_BELOW_ONE_VALUE, 0.8 * largest) == 0 &&
           count_between(sample, DBL_TRUE_MIN, largest / GAP_BELOW_ONE_VALUE) > 0;
}

/* The elements that add little to the norm are enough to hold all that differ, or many elements are
 * no larger than the typical difference. */
static bool small_ones_alone_may_differ(const struct metrics *metrics,
                                        const struct magnitude_sample *sample)
{
    double elements = (double)metrics->elements,
           small = metrics->baseline_norm / sqrt(elements) / 8;
    double share =
        (double)count_between(sample, 0, small) / (double)count_between(sample, 0, INFINITY);
    size_t drowned =
        count_between(sample, DBL_TRUE_MIN, 2 * metrics->difference_norm / sqrt(elements));
    return fabs(metrics->max_abs.baseline) * FILL_GAP <= metrics->baseline_max &&
           metrics->max_abs.value > 0 &&
           ((double)metrics->differing <= (share + 0.25) * elements || 8 * drowned > SAMPLED);
}

static bool few_may_be_unlike(const struct metrics *metrics)
{
    return 2 * metrics->differing <= metrics->elements &&
           metrics->max_abs.value > UNLIKE * fabs(metrics->max_abs.baseline);
}

/* The sample has the tensor's gaps and more, so it seldom misses one. Small elements that are too
 * few to be sampled, and that are wrong, hold the greatest relative difference. */
bool large_values_suspected(const struct metrics *metrics, const struct magnitude_sample *sample)
{
    double largest = metrics->baseline_max, least = fabs(metrics->max_rel.baseline);
    if (largest == 0 || !isfinite(largest))
        return false;
    struct block_maxima seen = sample->maxima;
    mark(seen.binades, least);
    for (size_t i = 0; i < SAMPLED; i++) {
        mark(seen.binades, sample->values[i]);
        least = sample->values[i] < least ? sample->values[i] : least;
    }
    size_t above = above_highest_gap(seen.binades, largest, least);
    bool repeats =
        count_between(sample, 0.9 * largest, INFINITY) > 1 || seen.ties > 1 || seen.blocks == 1;
    if (large_values_may_be_fill(largest) && least * FILL_GAP <= largest &&
        (repeats || above >= binade_of(LEAST_NEGATIVE_FILL)))
        return true;
    size_t below_gap = count_between(sample, DBL_TRUE_MIN, double_of((uint64_t)above << 52));
    return above + 1 >= binade_of(largest) || above > binade_of(metrics->max_abs.baseline) ||
           4 * below_gap > count_between(sample, DBL_TRUE_MIN, INFINITY) ||
           top_stands_alone(sample, largest) || small_ones_alone_may_differ(metrics, sample) ||
           few_may_be_unlike(metrics);
}
