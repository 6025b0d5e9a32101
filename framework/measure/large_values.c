#include "framework/measure/large_values.h"

#include "framework/base/array.h"

#include <float.h>

/* The least fill values in use are -999, and 9999 or 1e4, which bf16 rounds to 9984. A spectrum's
 * peaks are that large too, and the rest of it may be pure rounding noise. */
static const double LEAST_NEGATIVE_FILL = 992, LEAST_FILL = 9984, LEAST_COMPLEX_FILL = 1e9;

/* A transform is off by a few eps in the norm. A power spectrum has the squares of both. */
static const double GREATEST_PEAK = 1e7, PEAKS_ERROR_IN_EPS = 8;

/* Ratios between the least large magnitude and the greatest other one. */
static const double WIDE_GAP = 32, FILL_GAP = 16, GAP_BELOW_ONE_VALUE = 1.5;

/* A gap of FILL_GAP leaves this many binades empty, at the least. */
enum { EMPTY_BINADES = 3, FEWEST_OTHERS = 8 };

/* Values are rare if there are this many others to each. So many peaks are few in any tensor. */
enum { RARE = 256, FEW_PEAKS = 8 };

/* A causal mask and a padding mask add up where both apply. */
enum { MOST_ADDED_MASKS = 3 };

bool large_values_may_be_fill(double largest)
{
    return largest >= LEAST_NEGATIVE_FILL;
}

/* 999, 9999 and so on. */
static bool is_all_nines(double value)
{
    return value >= LEAST_NEGATIVE_FILL && value < 1e9 && value + 1 == pow(10, round(log10(value)));
}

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

/* The sample has the tensor's gaps and more, so it seldom misses one. Small elements that are too
 * few to be sampled, and that are wrong, hold the greatest relative difference. */
bool large_values_suspected(const struct metrics *metrics, const struct magnitude_sample *sample)
{
    double largest = metrics->baseline_max, least = fabs(metrics->max_rel.baseline);
    if (largest == 0 || !isfinite(largest))
        return false;
    struct block_maxima seen = sample->maxima;
    size_t nonzero = 0, far_below = 0, near_largest = 0;
    mark(seen.binades, least);
    for (size_t i = 0; i < SAMPLED; i++) {
        double size = sample->values[i];
        mark(seen.binades, size);
        least = size < least ? size : least;
        nonzero += size > 0;
        far_below += size > 0 && size * WIDE_GAP <= largest;
        near_largest += size >= 0.9 * largest;
    }
    size_t above = above_highest_gap(seen.binades, largest, least);
    bool repeats = near_largest > 1 || seen.ties > 1 || seen.blocks == 1;
    if (largest >= LEAST_NEGATIVE_FILL && least * FILL_GAP <= largest &&
        (repeats || above >= binade_of(LEAST_NEGATIVE_FILL)))
        return true;
    if (repeats && is_all_nines(largest))
        return true;
    size_t below_gap = 0;
    for (size_t i = 0; i < SAMPLED && 4 * far_below > nonzero; i++)
        below_gap += sample->values[i] > 0 && binade_of(sample->values[i]) < above;
    return 4 * below_gap > nonzero;
}

struct split {
    struct magnitude_range large, others;
    double gap;
    double other_squares; /* at most, in units of the least large value */
};

static struct split split_below(const struct binades *binades, size_t binade,
                                struct magnitude_range large)
{
    struct split split = {.large = large};
    for (const struct magnitude_range *range = binades->items; range < binades->items + binade;
         range++) {
        magnitude_range_merge(&split.others, range);
        if (range->count)
            split.other_squares += (double)range->count * pow(range->greatest / large.least, 2);
    }
    split.gap = large.least / split.others.greatest;
    return split;
}

/* Such as 1e9 or 9999, perhaps with one of the other values added. */
static bool is_near_power_of_ten(const struct split *split, parity_dtype dtype)
{
    double power = pow(10, round(log10(split->large.least)));
    return fabs(split->large.least - power) <=
           1 + 2 * split->others.greatest + dtype_epsilon(dtype) * power;
}

/* A mask that was added to scores leaves values near one another, which rounding moves. */
static bool is_one_value(const struct magnitude_range *large)
{
    return large->count > 1 && large->greatest <= large->least * (1 + 1 / FILL_GAP);
}

static bool stand_apart(const struct split *split)
{
    const struct magnitude_range *large = &split->large;
    bool dominates = 3 * split->other_squares <= (double)large->count &&
                     split->other_squares * FILL_GAP * FILL_GAP <= (double)split->others.count;
    return split->gap >= FILL_GAP ||
           (is_one_value(large) && (dominates || is_all_nines(large->least)) &&
            split->gap >= GAP_BELOW_ONE_VALUE);
}

static bool is_fill(const struct split *split, parity_dtype dtype, bool is_complex)
{
    const struct magnitude_range *large = &split->large;
    if (!stand_apart(split))
        return false;
    if (large->least >= (is_complex ? LEAST_COMPLEX_FILL : LEAST_FILL) &&
        10 * large->differing <= large->count)
        return true;
    if (is_complex || large->greatest < LEAST_NEGATIVE_FILL || large->negative < large->count)
        return false;
    return (is_one_value(large) && RARE * large->count >= split->others.count) ||
           (split->gap >= WIDE_GAP && is_near_power_of_ten(split, dtype) &&
            large->greatest <= (MOST_ADDED_MASKS + 0.5) * large->least);
}

static bool are_few_and_far(const struct split *split)
{
    return split->gap >= WIDE_GAP && split->others.nonzero >= FEWEST_OTHERS &&
           split->others.nonzero >= split->large.count && split->others.difference > 0;
}

static bool are_too_exact(const struct split *split, parity_dtype dtype)
{
    double own_error = fmax(dtype_epsilon(dtype) * split->large.greatest, split->large.difference);
    return split->others.difference > 16 * own_error;
}

/* The peaks of a spectrum often round alike on both sides. Their rounding errors, spread over all
 * elements, are then the rest; or the squares of those, in a power spectrum. */
static bool may_be_peaks(const struct split *split, parity_dtype dtype, double rel_norm)
{
    const struct magnitude_range *large = &split->large, *others = &split->others;
    double least_noise = dtype_epsilon(dtype) / 16384;
    if (large->negative + others->negative == 0)
        least_noise *= least_noise;
    double error = PEAKS_ERROR_IN_EPS * dtype_epsilon(dtype);
    double rest = fmax(others->greatest, others->difference) / large->greatest;
    return (large->count <= FEW_PEAKS || RARE * large->count < others->count) &&
           dtype_epsilon(dtype) <= FLT_EPSILON && (rest == 0 || rest >= least_noise) &&
           large->greatest < pow(GREATEST_PEAK, rest <= error * error ? 2 : 1) &&
           rel_norm <= error && !is_near_power_of_ten(split, dtype) &&
           large->difference <= 16 * dtype_epsilon(dtype) * large->greatest &&
           !are_too_exact(split, dtype);
}

/* The greatest magnitude below a binade, or -1. */
static double greatest_below(const struct binades *binades, size_t binade)
{
    while (binade > 0 && binades->items[binade - 1].count == 0)
        binade--;
    return binade ? binades->items[binade - 1].greatest : -1;
}

/* The lowest cut that hides others wins, since all above it do so too. */
struct large_values large_values_find(const struct binades *binades, parity_dtype dtype,
                                      bool is_complex, double rel_norm)
{
    struct large_values found = {.role = LARGE_NONE};
    struct magnitude_range large = {0};
    for (size_t binade = BINADES - 1; binade > 0; binade--) {
        if (binades->items[binade].count == 0)
            continue;
        magnitude_range_merge(&large, &binades->items[binade]);
        double below = greatest_below(binades, binade);
        if (below < 0 || below * GAP_BELOW_ONE_VALUE > large.least)
            continue;
        struct split split = split_below(binades, binade, large);
        bool are_far = are_few_and_far(&split);
        bool like_fill = is_fill(&split, dtype, is_complex);
        bool hide = (like_fill && !may_be_peaks(&split, dtype, rel_norm)) ||
                    (are_far && are_too_exact(&split, dtype));
        if (hide || ((are_far || like_fill) && found.role == LARGE_NONE))
            found =
                (struct large_values){.role = hide ? LARGE_HIDE : LARGE_MAY_EXPLAIN,
                                      .beyond = large.least / (split.gap < FILL_GAP ? 1.25 : 4),
                                      .differ = large.differing > 0,
                                      .are_huge = like_fill || large.least >= LEAST_NEGATIVE_FILL,
                                      .like_fill = like_fill};
    }
    return found;
}
