#include "framework/measure/large_values.h"

#include <float.h>

/* Fill values are -999, or 9999 or 1e4 and more, which bf16 rounds to 9984. A spectrum's peaks are
 * that large too, and the rest of it may be pure rounding noise. */
static const double LEAST_FILL = 9984, LEAST_COMPLEX_FILL = 1e9;

/* A transform is off by a few eps in the norm. A power spectrum has the squares of both. */
static const double GREATEST_PEAK = 1e7, PEAKS_ERROR_IN_EPS = 8;

/* What rounding a large value leaves in the others is seldom less than this. */
static const double LEAST_NOISE_IN_EPS = 1.0 / 16384;

/* Values carry the norm if their squares are so many times those of the others. */
static const double CARRYING = 3;

/* Large values are nearly equal if the others differ by so much more. */
static const double NEARLY_EQUAL = 1.0 / 1024;

/* Fewer elements are far below the others by chance. */
enum { FEWEST_OTHERS = 8 };

/* Values are rare if there are this many others to each. So many peaks are few in any tensor. */
enum { RARE = 256, FEW_PEAKS = 8 };

/* A causal mask and a padding mask add up where both apply. */
enum { MOST_ADDED_MASKS = 3 };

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

/* More than a diagonal holds, or one peak in each row. */
static bool are_many(const struct split *split)
{
    double count = (double)split->large.count;
    return count * count > 4 * (count + (double)split->others.count);
}

static bool mostly_agree(const struct magnitude_range *large)
{
    return 10 * large->differing <= large->count;
}

/* One value, which a cast or an average may have rounded. */
static bool repeat(const struct magnitude_range *large, double rounding)
{
    return large->greatest - large->least <= rounding * large->least &&
           (mostly_agree(large) || large->difference <= rounding * large->least);
}

/* Arithmetic does not give one value again and again, except the 1 of what is normalised, or on a
 * diagonal, which is seldom negative. */
static bool is_constant(const struct split *split, parity_dtype dtype)
{
    const struct magnitude_range *large = &split->large;
    if (large->least != large->greatest || !repeat(large, dtype_epsilon(dtype)) ||
        split->others.nonzero < FEWEST_OTHERS)
        return false;
    if (large->negative == 0)
        return large->least != 1 && are_many(split);
    return large->negative == large->count &&
           (are_many(split) || (large->least > 1 && large->count > FEW_PEAKS));
}

static bool stand_apart(const struct split *split)
{
    return split->gap >= FILL_GAP ||
           (CARRYING * split->other_squares <= (double)split->large.count &&
            split->other_squares * FILL_GAP * FILL_GAP <= (double)split->others.count);
}

/* One value, with values like the others added to it. */
static bool is_offset(const struct split *split)
{
    const struct magnitude_range *large = &split->large;
    double spread = large->least / FILL_GAP + fmin(4 * split->others.greatest, large->least / 2);
    return (large->negative == 0 || large->negative == large->count) &&
           large->greatest - large->least <= spread && stand_apart(split);
}

static bool is_added_mask(const struct split *split, parity_dtype dtype)
{
    const struct magnitude_range *large = &split->large;
    if (large->negative < large->count)
        return false;
    bool is_huge = large->greatest >= LEAST_NEGATIVE_FILL;
    if (is_huge && split->gap >= WIDE_GAP && is_near_power_of_ten(split, dtype) &&
        large->greatest <= (MOST_ADDED_MASKS + 0.5) * large->least)
        return true;
    return is_offset(split) &&
           (large->least >= LEAST_FILL ||
            (is_huge && large->count > 1 && RARE * large->count >= split->others.count) ||
            (large->greatest >= LEAST_ADDED_MASK && are_many(split)));
}

/* Values that were computed with the others would differ, and leave their noise in them. */
static bool is_huge_fill(const struct split *split, parity_dtype dtype, bool is_complex)
{
    double eps = dtype_epsilon(dtype);
    return split->large.least >= (is_complex ? LEAST_COMPLEX_FILL : LEAST_FILL) &&
           split->gap >= FILL_GAP &&
           (mostly_agree(&split->large) || (are_many(split) && repeat(&split->large, 16 * eps)) ||
            (split->others.nonzero > 0 && split->gap * LEAST_NOISE_IN_EPS * eps > 1));
}

static bool is_fill(const struct split *split, parity_dtype dtype, bool is_complex)
{
    return is_huge_fill(split, dtype, is_complex) ||
           (!is_complex && (is_constant(split, dtype) || is_added_mask(split, dtype)));
}

static bool are_far(const struct split *split)
{
    return split->gap >= WIDE_GAP && split->others.nonzero >= FEWEST_OTHERS &&
           split->others.difference > 0;
}

static bool are_too_exact(const struct split *split, parity_dtype dtype)
{
    double own_error = fmax(dtype_epsilon(dtype) * split->large.greatest, split->large.difference);
    return split->others.difference > 16 * own_error;
}

/* Many values at one level agree whatever was added to them. The others must differ by more than
 * rounding at that level leaves, as beside the ones of an identity. */
static bool is_level(const struct split *split, parity_dtype dtype)
{
    double rounding = fmin(16 * dtype_epsilon(dtype), dtype_epsilon(PARITY_BF16));
    return are_many(split) && is_offset(split) &&
           split->others.difference > rounding * split->large.greatest;
}

/* The peaks of a spectrum often round alike on both sides. Their rounding errors, spread over all
 * elements, are then the rest; or the squares of those, in a power spectrum. */
static bool may_be_peaks(const struct split *split, parity_dtype dtype, double rel_norm)
{
    const struct magnitude_range *large = &split->large, *others = &split->others;
    double least_noise = LEAST_NOISE_IN_EPS * dtype_epsilon(dtype);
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
struct large_values large_values_above_gap(const struct binades *binades, parity_dtype dtype,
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
        bool like_fill = is_fill(&split, dtype, is_complex);
        bool hide = (like_fill && !may_be_peaks(&split, dtype, rel_norm)) ||
                    (are_far(&split) && are_too_exact(&split, dtype));
        bool level = found.role != LARGE_HIDE && !found.are_huge && is_level(&split, dtype);
        bool may_explain =
            like_fill ||
            (are_far(&split) && (split.others.nonzero >= large.count || mostly_agree(&large)));
        if (hide || level || (may_explain && found.role == LARGE_NONE))
            found = (struct large_values){.role = hide ? LARGE_HIDE : LARGE_MAY_EXPLAIN,
                                          .beyond = large.least / (split.gap < FILL_GAP ? 1.25 : 4),
                                          .differ = large.differing > 0,
                                          .are_huge = like_fill || level ||
                                                      large.least >= LEAST_NEGATIVE_FILL,
                                          .like_fill = like_fill};
    }
    return found;
}

/* The least binade that no differing element of either side reaches. */
static size_t above_differences(const struct binades *binades)
{
    double reach = 0;
    for (const struct magnitude_range *range = binades->items; range < binades->items + BINADES;
         range++)
        if (range->differing)
            reach = fmax(reach, range->greatest + range->difference);
    return binade_of(fmin(reach, DBL_MAX)) + 1;
}

/* One side may flush all values below a threshold to zero. They then differ by their own size. */
static bool may_be_flushed(const struct binades *binades)
{
    bool is_above = false;
    for (size_t binade = 1; binade < BINADES; binade++) {
        const struct magnitude_range *range = &binades->items[binade];
        if (range->differing &&
            (is_above || range->difference < range->least || range->difference > range->greatest))
            return false;
        is_above |= range->differing < range->count;
    }
    return true;
}

/* Values that are the same on both sides need no gap below them. The differing ones are judged
 * alone if they are a group of their own, and not the low end of the large ones, or a few by
 * chance. */
static struct large_values find_equal(const struct binades *binades, parity_dtype dtype)
{
    size_t cut = above_differences(binades);
    struct magnitude_range large = {0};
    for (size_t binade = cut; binade < BINADES; binade++)
        magnitude_range_merge(&large, &binades->items[binade]);
    struct split split = split_below(binades, cut, large);
    const struct magnitude_range *others = &split.others;
    double squares = 0, eps = dtype_epsilon(dtype);
    for (size_t binade = cut; large.count && binade < BINADES; binade++)
        squares += (double)binades->items[binade].count *
                   pow(binades->items[binade].least / large.least, 2);
    if (large.count == 0 || squares < CARRYING * split.other_squares ||
        others->nonzero < FEWEST_OTHERS || others->differing < FEWEST_OTHERS ||
        4 * binades->items[cut].count > others->differing)
        return (struct large_values){.role = LARGE_NONE};
    bool is_doubtful = are_many(&split) && squares >= FILL_GAP * FILL_GAP * split.other_squares &&
                       others->difference > 4 * eps * others->greatest &&
                       others->difference >= LEAST_NOISE_IN_EPS * eps * large.greatest;
    return (struct large_values){.role = are_too_exact(&split, dtype) ? LARGE_HIDE
                                         : is_doubtful                ? LARGE_MAY_EXPLAIN
                                                                      : LARGE_NONE,
                                 .beyond = double_of((uint64_t)cut << 52),
                                 .are_huge = true,
                                 .like_fill = true};
}

struct large_values large_values_find(const struct binades *binades, parity_dtype dtype,
                                      bool is_complex, double rel_norm)
{
    struct large_values above_gap = large_values_above_gap(binades, dtype, is_complex, rel_norm);
    if (above_gap.role == LARGE_HIDE)
        return above_gap;
    struct large_values equal = find_equal(binades, dtype);
    return equal.role == LARGE_NONE ? above_gap : equal;
}

/* Rounding moves some elements of every size. Where it moves only the small ones, it stays within a
 * few eps of the largest, in the dtype of the sums. */
struct differing_part large_values_differing_part(const struct binades *binades, parity_dtype dtype,
                                                  const struct metrics *metrics)
{
    struct differing_part part = {0};
    double greatest = metrics->max_abs.value, eps = fmin(dtype_epsilon(dtype), FLT_EPSILON);
    if (greatest <= 16 * eps * metrics->baseline_max || may_be_flushed(binades))
        return part;
    for (const struct magnitude_range *range = binades->items; range < binades->items + BINADES;
         range++)
        if (range->difference >= NEARLY_EQUAL * greatest) {
            part.count += range->differing;
            part.norm = hypot(part.norm, sqrt((double)range->differing) *
                                             (range->least + range->greatest) / 2);
        }
    return part;
}
