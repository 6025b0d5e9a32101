/* The kernels of a pair's metrics. */
#ifndef FRAMEWORK_MEASURE_KERNELS_PAIR_H
#define FRAMEWORK_MEASURE_KERNELS_PAIR_H

#include "framework/measure/kernels/lanes.h"

SPECIALISED size_t count_unequal(const char *b, const char *c, size_t count, size_t size)
{
    size_t unequal = 0;
    for (size_t i = 0; i < count; i++)
        unequal += memcmp(b + i * size, c + i * size, size) != 0;
    return unequal;
}

static size_t count_differing(const void *b, const void *c, size_t count, size_t size)
{
    /* A constant size turns memcmp into one comparison. */
    switch (size) {
    case 1:
        return count_unequal(b, c, count, 1);
    case 2:
        return count_unequal(b, c, count, 2);
    case 4:
        return count_unequal(b, c, count, 4);
    default:
        return count_unequal(b, c, count, 8);
    }
}

static struct pair_sums moments(const struct pairs *pairs)
{
    doubles baseline[VECTORS] = {0}, cross[VECTORS] = {0}, difference[VECTORS] = {0};
    doubles baseline_max = {0}, candidate_max = {0}, difference_max = {0};
    for (size_t at = 0; at < pairs->count; at += LANES)
        EACH_VECTOR (v) {
            doubles b = load_f64(pairs->b + at + v * WIDTH),
                    c = load_f64(pairs->c + at + v * WIDTH);
            doubles d = c - b;
            baseline[v] += b * b;
            cross[v] += c * b;
            difference[v] += d * d;
            baseline_max = larger(absolute(b), baseline_max);
            candidate_max = larger(absolute(c), candidate_max);
            difference_max = larger(absolute(d), difference_max);
        }
    return (struct pair_sums){total(baseline),         total(cross),
                              total(difference),       greatest(baseline_max),
                              greatest(candidate_max), greatest(difference_max)};
}

static size_t count_outside(const struct pairs *pairs, struct tolerance tolerance)
{
    flags outside = {0};
    for (size_t at = 0; at < pairs->count; at += WIDTH) {
        doubles b = load_f64(pairs->b + at);
        outside += (flags)(absolute(load_f64(pairs->c + at) - b) > allowed_at(tolerance, b));
    }
    return count_of(outside);
}

/* Division is slow. A quotient above `known` needs a distance of at least known * allowed, also
 * after that product was rounded. */
static size_t find_greatest_excess(const struct pairs *pairs, struct tolerance tolerance,
                                   double known)
{
    size_t place = pairs->count;
    for (size_t at = 0; at < pairs->count; at += LANES) {
        doubles distance[VECTORS], allowed[VECTORS];
        flags may_exceed = {0}, exceeds = {0};
        EACH_VECTOR (v) {
            doubles b = load_f64(pairs->b + at + v * WIDTH);
            allowed[v] = allowed_at(tolerance, b);
            distance[v] = absolute(load_f64(pairs->c + at + v * WIDTH) - b);
            may_exceed |= (flags)(distance[v] >= known * allowed[v]);
        }
        if (any(may_exceed))
            EACH_VECTOR (v)
                exceeds |= (flags)(distance[v] / allowed[v] > known);
        for (size_t i = at; i < at + LANES && any(exceeds); i++) {
            double excess = excess_of(tolerance, pairs->b[i], pairs->c[i]);
            if (excess > known) {
                known = excess;
                place = i;
            }
        }
    }
    return place;
}

SPECIALISED double_bits choose_bits(flags condition, double_bits if_true, double_bits otherwise)
{
    return (double_bits)choose((double_bits)condition, (doubles)if_true, (doubles)otherwise);
}

/* As grid_number() in steps.h. */
SPECIALISED flags number_of(const struct grid *grid, doubles size)
{
    if (grid->dropped_bits == 0)
        return (flags)size;
    double_bits bits = (double_bits)size, bias = (double_bits)broadcast(grid->subnormal_bias);
    uint64_t below_half = (UINT64_C(1) << (grid->dropped_bits - 1)) - 1;
    double_bits odd = bits >> grid->dropped_bits & 1;
    return (flags)choose_bits((flags)(size < grid->least_normal),
                              (double_bits)(size + (doubles)bias) - bias,
                              ((bits + below_half + odd) >> grid->dropped_bits) - grid->rebias);
}

SPECIALISED double_bits steps_apart(const struct grid *grid, doubles b, doubles c)
{
    flags from = number_of(grid, absolute(b)), to = number_of(grid, absolute(c));
    double_bits apart = choose_bits(
        (flags)(((flags)b ^ (flags)c) < 0), (double_bits)from + (double_bits)to,
        choose_bits((flags)(from > to), (double_bits)(from - to), (double_bits)(to - from)));
    flags beyond = (flags)(from > (int64_t)grid->last) | (flags)(to > (int64_t)grid->last);
    return (apart | (double_bits)beyond) & ~(double_bits)(b == c);
}

static struct step_counts steps(const struct pairs *pairs, const struct grid *grid, uint64_t limit)
{
    double_bits most = {0};
    flags beyond = {0};
    for (size_t at = 0; at < pairs->count; at += WIDTH) {
        double_bits apart = steps_apart(grid, load_f64(pairs->b + at), load_f64(pairs->c + at));
        beyond += (flags)(apart > limit);
        most = choose_bits((flags)(apart > most), apart, most);
    }
    struct step_counts counts = {.beyond_limit = count_of(beyond)};
    for (size_t i = 0; i < WIDTH; i++)
        counts.most = most[i] > counts.most ? most[i] : counts.most;
    return counts;
}

#endif
