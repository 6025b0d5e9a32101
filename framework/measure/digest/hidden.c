#include "framework/measure/digest/hidden.h"

#include "framework/measure/digest/distance.h"
#include "framework/measure/digest/terms.h"
#include "framework/measure/large_values.h"

#include <stdlib.h>

/* So many of the highest classes are taken to be equal on both sides, unless they hold a
 * rare value and the extremes differ. */
enum { EQUAL_CLASSES = 3 };

enum { FAR_MORE = 8 };

/* The inverse of digest_magnitude_class: the least magnitude of a class other than 0. */
static double floor_of(int class)
{
    return ldexp(1, class > 224  ? 97 + 32 * (class - 225)
                    : class < 32 ? -128 - 32 * (31 - class)
                                 : class - 128);
}

static uint64_t count_in(const struct digest *digest, int class)
{
    return digest->sampled[class] ? (uint64_t)digest->sampled[class] * DIGEST_SAMPLE_STEP
                                  : digest->seen[class / 64] >> class % 64 & 1;
}

static double middle_of(int class)
{
    return M_SQRT2 * floor_of(class);
}

/* The values are put in the upper half, which leaves no gap between neighbouring classes. Only the
 * extremes tell the signs. */
static struct magnitude_range range_of_class(const struct digest *digest, int class)
{
    uint64_t count = count_in(digest, class);
    double floor = floor_of(class);
    uint64_t negative = -digest->least < floor ? 0 : digest->greatest < floor ? count : count / 2;
    return (struct magnitude_range){count, count, negative, .least = middle_of(class),
                                    .greatest = floor_of(class + 1)};
}

static uint64_t count_up_to(const struct digest *digest, int top)
{
    uint64_t count = 0;
    for (int class = 1; class <= top; class ++)
        count += count_in(digest, class);
    return count;
}

/* A class with far more values than the one below it may hold a single value, unless it only
 * continues that one. A whole number does not, where the dtype is far finer. */
static struct magnitude_range range_of_top(const struct digested_pair *pair, int top)
{
    const struct digest *digest = pair->baseline;
    struct magnitude_range range = range_of_class(digest, top);
    range.greatest = fmin(digest_largest(digest), nextafter(floor_of(top + 1), 0));
    uint64_t next = FAR_MORE * count_in(digest, top - 1);
    bool is_whole = range.greatest == round(range.greatest) &&
                    range.greatest * dtype_epsilon(pair->dtype) < 0.01;
    bool is_single = range.count >= next && (is_whole || count_up_to(digest, top - 1) >= next);
    range.least = is_single ? range.greatest : fmin(range.least, nextafter(range.greatest, 0));
    return range;
}

/* Beside a single value and zeros, the square of the norm counts that value. */
static bool has_one_value_and_zeros(const struct digest *digest)
{
    double count = pow(digest->norm / digest_largest(digest), 2);
    return count_in(digest, 0) && fabs(count - round(count)) <= 1e-13 * count;
}

/* Of the classes up to `top`, which is not empty. The whole difference is taken to lie at their
 * median, so that large values count as too exact for it only where they are the fewer. */
static void fill_binades(const struct digested_pair *pair, int top, struct binades *binades)
{
    const struct digest *digest = pair->baseline;
    uint64_t all = count_up_to(digest, top), above = 0;
    double largest = digest_largest(digest);
    double apart =
        largest < floor_of(top + 1) ? fabs(digest_largest(pair->candidate) - largest) : 0;
    *binades = (struct binades){0};
    binades->items[0].count = has_one_value_and_zeros(digest) ? count_in(digest, 0) : 0;
    for (int class = top, taken = 0; class > 0; class --) {
        if (!count_in(digest, class))
            continue;
        struct magnitude_range range =
            class == top ? range_of_top(pair, class) : range_of_class(digest, class);
        bool is_moved_peak = apart > 0 && range.count <= DIGEST_SAMPLE_STEP;
        range.differing = taken++ < EQUAL_CLASSES && !is_moved_peak ? 0 : range.count;
        range.difference = 2 * above <= all && 2 * (above + range.count) > all ? pair->difference
                           : class == top                                      ? apart
                                                                               : 0;
        above += range.count;
        magnitude_range_merge(&binades->items[binade_of(range.least)], &range);
    }
}

/* The highest class that holds a value and lies below a magnitude, or 0. */
static int class_below(const struct digest *digest, double beyond)
{
    int class = DIGEST_MAGNITUDES - 1;
    while (class > 0 && !(count_in(digest, class) && middle_of(class) < beyond))
        class --;
    return class;
}

static double norm_up_to(const struct digest *digest, int top)
{
    double norm = DBL_TRUE_MIN;
    for (int class = 1; class <= top; class ++)
        if (count_in(digest, class))
            norm = hypot(norm, sqrt((double)count_in(digest, class)) * middle_of(class));
    return norm;
}

/* The class with the fewest values between two that have far more, or 0. */
static int deepest_valley(const struct digest *digest)
{
    uint32_t peak_below[DIGEST_MAGNITUDES] = {0}, peak_above = 0;
    for (int class = 2; class < DIGEST_MAGNITUDES; class ++)
        peak_below[class] = (uint32_t)fmax(peak_below[class - 1], digest->sampled[class - 1]);
    int valley = 0;
    double deepest = FAR_MORE;
    for (int class = DIGEST_MAGNITUDES - 1; class > 0; class --) {
        double depth = fmin(peak_below[class], peak_above) / (digest->sampled[class] + 1.0);
        valley = depth > deepest ? class : valley;
        deepest = fmax(deepest, depth);
        peak_above = (uint32_t)fmax(peak_above, digest->sampled[class]);
    }
    return valley;
}

/* Fill values may have several sizes, so what is left is looked at again. */
bool digest_find_hidden(const struct digested_pair *pair, struct hidden_values *hidden,
                        parity_error *error)
{
    const struct digest *digest = pair->baseline;
    struct binades *binades = malloc(sizeof *binades);
    if (!binades)
        return fail_no_memory(error);
    *hidden = (struct hidden_values){0};
    struct large_values large = {.role = LARGE_HIDE};
    for (int top = class_below(digest, INFINITY); top && large.role == LARGE_HIDE;) {
        fill_binades(pair, top, binades);
        large = large_values_above_gap(binades, pair->dtype, pair->is_complex,
                                       pair->difference / digest->norm);
        if (large.role == LARGE_NONE)
            break;
        top = class_below(digest, fmin(large.beyond, floor_of(top)));
        hidden->norm = norm_up_to(digest, top);
        hidden->needs_mask |= large.role == LARGE_HIDE || large.like_fill;
        hidden->are_huge |= large.are_huge;
    }
    int valley = hidden->norm == 0 ? deepest_valley(digest) : 0;
    if (valley)
        hidden->norm = norm_up_to(digest, valley);
    free(binades);
    return true;
}
