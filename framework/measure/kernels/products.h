/* The kernel that a diagnosis spends most of its time in. It is one loop, so that all its work is
 * done while the next values come from memory. */
#ifndef FRAMEWORK_MEASURE_KERNELS_PRODUCTS_H
#define FRAMEWORK_MEASURE_KERNELS_PRODUCTS_H

#include "framework/measure/kernels/lanes.h"

struct observed_lanes {
    doubles b_sum[VECTORS], b_fourth[VECTORS], d_sum[VECTORS], shifted[VECTORS];
    doubles least_b, least_c, largest, farthest;
};

/* Flags the spikes, in the sign bits alone. */
SPECIALISED flags observe_vector(struct observed_lanes *lanes, size_t v, doubles b, doubles c,
                                 doubles b_before, double height, double floor)
{
    doubles d = c - b, bb = b * b, apart = c - b_before;
    lanes->b_sum[v] = add_by_multiplier(b, lanes->b_sum[v]);
    lanes->d_sum[v] = add_by_multiplier(d, lanes->d_sum[v]);
    lanes->b_fourth[v] = add_by_multiplier(bb * bb, lanes->b_fourth[v]);
    lanes->shifted[v] = add_by_multiplier(apart * apart, lanes->shifted[v]);
    lanes->least_b = smaller(lanes->least_b, absolute(b));
    lanes->least_c = smaller(lanes->least_c, absolute(c));
    lanes->farthest = larger(lanes->farthest, absolute(d));
    lanes->largest = larger(lanes->largest, absolute(b));
    return (flags)(height * larger(absolute(b), broadcast(floor))) - (flags)absolute(d);
}

static inline void observe_extremes(struct observations *noted, double least_b, double least_c,
                                    double largest, double farthest)
{
    noted->least[0] = least_b < noted->least[0] ? least_b : noted->least[0];
    noted->least[1] = least_c < noted->least[1] ? least_c : noted->least[1];
    noted->largest = largest > noted->largest ? largest : noted->largest;
    noted->farthest = farthest > noted->farthest ? farthest : noted->farthest;
}

SPECIALISED void observe_pair(struct observations *noted, size_t i, double b, double c,
                              double b_before)
{
    double d = c - b, size = fabs(b);
    noted->b_sum += b;
    noted->d_sum += d;
    noted->b_fourth += b * b * (b * b);
    noted->shifted += (c - b_before) * (c - b_before);
    observe_extremes(noted, size, fabs(c), size, fabs(d));
    if (fabs(d) > noted->height * (size > noted->floor ? size : noted->floor))
        noted->spikes[noted->listed++] = (uint16_t)i;
}

SPECIALISED void add_vector_products(doubles sums[PRODUCTS][VECTORS], size_t v, doubles b,
                                     doubles c, bool is_narrow, double *each, size_t pitch,
                                     size_t i)
{
    doubles d = c - b, x[] = {b, d, d, c}, y[] = {b, b, d, c};
#pragma GCC unroll 4
    for (size_t k = 0; k < PRODUCTS; k++) {
        bool is_exact = is_narrow && k == 3; /* b * b is too, but it is at hand */
        sums[k][v] = plus_product(sums[k][v], x[k], y[k], is_exact);
        if (each)
            store_f64(each + k * pitch + i,
                      plus_product(load_f64(each + k * pitch + i), x[k], y[k], is_exact));
    }
}

SPECIALISED void add_pair_products(struct products *sums, double b, double c, double *each,
                                   size_t pitch, size_t i)
{
    double d = c - b, terms[] = {b * b, d * b, d * d, c * c};
    for (size_t k = 0; k < PRODUCTS; k++) {
        sums->of[k] += terms[k];
        if (each)
            each[k * pitch + i] += terms[k];
    }
}

SPECIALISED struct products products_total(doubles sums[PRODUCTS][VECTORS])
{
    return (struct products){{total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])}};
}

/* `count` is a multiple of LANES. */
SPECIALISED struct products observe_groups(parity_dtype dtype, struct observations *noted,
                                           size_t first, size_t count, double *each, size_t pitch)
{
    struct observed_lanes lanes = {.least_b = broadcast(INFINITY), .least_c = broadcast(INFINITY)};
    doubles sums[PRODUCTS][VECTORS] = {0};
    size_t size = float_size(dtype);
    const char *from_b = noted->from[0] + first * size, *from_c = noted->from[1] + first * size;
    const char *before = from_b - noted->shift * size;
    double height = noted->height, floor = noted->floor;
    for (size_t at = 0; at < count; at += LANES) {
        __builtin_prefetch(from_b + (at + BLOCK) * size, 0, 2);
        __builtin_prefetch(from_c + (at + BLOCK) * size, 0, 2);
        flags is_spike[VECTORS], has_spike = {0};
        EACH_VECTOR (v) {
            size_t i = at + v * WIDTH;
            doubles x = load_doubles(from_b + i * size, dtype),
                    y = load_doubles(from_c + i * size, dtype);
            has_spike |= is_spike[v] = observe_vector(
                &lanes, v, x, y, load_doubles(before + i * size, dtype), height, floor);
            add_vector_products(sums, v, x, y, dtype != PARITY_F64, each, pitch, i);
        }
        if (__builtin_expect(any(has_spike), false))
            noted->listed += list_flagged(is_spike, first + at, noted->spikes + noted->listed);
    }
    noted->b_sum += total(lanes.b_sum);
    noted->b_fourth += total(lanes.b_fourth);
    noted->d_sum += total(lanes.d_sum);
    noted->shifted += total(lanes.shifted);
    observe_extremes(noted, smallest(lanes.least_b), smallest(lanes.least_c),
                     greatest(lanes.largest), greatest(lanes.farthest));
    return products_total(sums);
}

SPECIALISED struct products observe_as(parity_dtype dtype, struct observations *noted, size_t first,
                                       size_t count, double *each, size_t pitch)
{
    size_t whole = count - count % LANES, size = float_size(dtype);
    struct products sums = {0};
    if (whole)
        sums = each ? observe_groups(dtype, noted, first, whole, each, pitch)
                    : observe_groups(dtype, noted, first, whole, NULL, 0);
    for (size_t i = first + whole; i < first + count; i++) {
        const char *from_b = noted->from[0] + i * size;
        double b = load_one(from_b, dtype), c = load_one(noted->from[1] + i * size, dtype);
        observe_pair(noted, i, b, c, load_one(from_b - noted->shift * size, dtype));
        add_pair_products(&sums, b, c, each, pitch, i - first);
    }
    return sums;
}

static struct products observe(struct observations *restrict noted, size_t first, size_t count,
                               double *restrict each, size_t pitch)
{
    return FOR_DTYPE(observe_as, noted->dtype, noted, first, count, each, pitch);
}

static struct products add_products(const double *b, const double *c, size_t count, double *each,
                                    size_t pitch)
{
    doubles lanes[PRODUCTS][VECTORS] = {0};
    size_t i = 0;
    while (i + LANES <= count)
        EACH_VECTOR (v) {
            add_vector_products(lanes, v, load_f64(b + i), load_f64(c + i), false, each, pitch, i);
            i += WIDTH;
        }
    struct products sums = i ? products_total(lanes) : (struct products){0};
    for (; i < count; i++)
        add_pair_products(&sums, b[i], c[i], each, pitch, i);
    return sums;
}

#endif
