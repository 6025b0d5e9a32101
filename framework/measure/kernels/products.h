/* The two kernels that a diagnosis spends most of its time in. */
#ifndef FRAMEWORK_MEASURE_KERNELS_PRODUCTS_H
#define FRAMEWORK_MEASURE_KERNELS_PRODUCTS_H

#include "framework/measure/kernels/lanes.h"

struct observed_lanes {
    doubles b_sum[VECTORS], b_fourth[VECTORS], d_sum[VECTORS];
    doubles least_b, least_c, farthest;
};

/* Flags the spikes. */
SPECIALISED flags observe_vector(struct observed_lanes *lanes, size_t v, doubles b, doubles c,
                                 double height, double floor)
{
    doubles d = c - b, bb = b * b;
    lanes->b_sum[v] = add_by_multiplier(b, lanes->b_sum[v]);
    lanes->d_sum[v] = add_by_multiplier(d, lanes->d_sum[v]);
    lanes->b_fourth[v] = add_by_multiplier(bb * bb, lanes->b_fourth[v]);
    lanes->least_b = smaller(lanes->least_b, absolute(b));
    lanes->least_c = smaller(lanes->least_c, absolute(c));
    lanes->farthest = larger(lanes->farthest, absolute(d));
    return (flags)(absolute(d) > height * larger(absolute(b), broadcast(floor)));
}

SPECIALISED void observe_as(parity_dtype dtype, const char *stored_b, const char *stored_c,
                            size_t count, double *b, double *c, struct observations *noted)
{
    struct observed_lanes lanes = {.least_b = broadcast(INFINITY), .least_c = broadcast(INFINITY)};
    double height = noted->height, floor = noted->floor;
    size_t size = float_size(dtype), listed = 0;
    for (size_t at = 0; at < count; at += LANES) {
        __builtin_prefetch(stored_b + (at + BLOCK) * size, 0, 2);
        __builtin_prefetch(stored_c + (at + BLOCK) * size, 0, 2);
        flags is_spike[VECTORS], has_spike = {0};
        EACH_VECTOR (v) {
            size_t i = at + v * WIDTH;
            doubles x = load_doubles(stored_b + i * size, dtype),
                    y = load_doubles(stored_c + i * size, dtype);
            store_f64(b + i, x);
            store_f64(c + i, y);
            has_spike |= is_spike[v] = observe_vector(&lanes, v, x, y, height, floor);
        }
        if (__builtin_expect(any(has_spike), false))
            listed += list_flagged(is_spike, at, noted->spikes + listed);
    }
    noted->listed = listed;
    noted->b_sum = total(lanes.b_sum);
    noted->b_fourth = total(lanes.b_fourth);
    noted->d_sum = total(lanes.d_sum);
    noted->least[0] = smallest(lanes.least_b);
    noted->least[1] = smallest(lanes.least_c);
    noted->farthest = greatest(lanes.farthest);
}

static void observe(const char *const stored[2], parity_dtype dtype, size_t count, double *b,
                    double *c, struct observations *noted)
{
    FOR_DTYPE(observe_as, dtype, stored[0], stored[1], count, b, c, noted);
}

/* `count` is a multiple of LANES. */
SPECIALISED struct products add_groups(const double *b, const double *c, size_t count, double *each,
                                       size_t pitch, size_t shift)
{
    doubles sums[PRODUCTS][VECTORS] = {0}, shifted[VECTORS] = {0};
    for (size_t at = 0; at < count; at += LANES)
        EACH_VECTOR (v) {
            size_t i = at + v * WIDTH;
            doubles x = load_f64(b + i), y = load_f64(c + i), d = y - x;
            doubles terms[] = {x * x, d * x, d * d, y * y}, apart = y - load_f64(b - shift + i);
            shifted[v] = add_by_multiplier(apart * apart, shifted[v]);
#pragma GCC unroll 4
            for (size_t k = 0; k < PRODUCTS; k++) {
                sums[k][v] += terms[k];
                if (each)
                    store_f64(each + k * pitch + i, load_f64(each + k * pitch + i) + terms[k]);
            }
        }
    return (struct products){{total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])},
                             total(shifted)};
}

static struct products add_products(const double *b, const double *c, size_t count, double *each,
                                    size_t pitch, size_t shift)
{
    size_t whole = count - count % LANES;
    struct products sums = {0};
    if (whole)
        sums = each ? add_groups(b, c, whole, each, pitch, shift)
                    : add_groups(b, c, whole, NULL, 0, shift);
    for (size_t i = whole; i < count; i++) {
        double d = c[i] - b[i], apart = c[i] - (b - shift)[i];
        double terms[] = {b[i] * b[i], d * b[i], d * d, c[i] * c[i]};
        sums.shifted += apart * apart;
        for (size_t k = 0; k < PRODUCTS; k++) {
            sums.of[k] += terms[k];
            if (each)
                each[k * pitch + i] += terms[k];
        }
    }
    return sums;
}

#endif
