/* A dot product to about 40 bits without leaving f32, since widening costs more than the sums.
 *
 * It is written once for every vector width. The file that includes it first defines load and
 * any_float_bit, and has the types and operations of tensor/simd/simd.h for its own width. */
#ifndef FRAMEWORK_REDUCE_KERNELS_SKETCH_H
#define FRAMEWORK_REDUCE_KERNELS_SKETCH_H

#include <math.h>

enum {
    WIDTH = sizeof(floats) / sizeof(float),
    LANES = 4 * WIDTH,
    SAMPLES = 64,
    STEPS = 7,
    F32_FRACTION_BITS = 23
};

struct biased_lanes {
    floats high[4], low[4], bias;
    float_bits changed_bits;
};

static inline floats all_lanes(float value)
{
    return value - (floats){0};
}

static inline doubles add_halves(floats x)
{
    return first_half(x) + second_half(x);
}

static inline void add_products(struct biased_lanes *lanes, size_t v, floats a, floats b)
{
    floats next = multiply_add_floats(a, b, lanes->high[v]);
    lanes->low[v] += multiply_add_floats(a, b, -(next - lanes->high[v]));
    lanes->high[v] = next;
    lanes->changed_bits |= (float_bits)next ^ (float_bits)lanes->bias;
}

/* Without error, leaves in `low` only what is below half an ulp of `high`. */
static inline void pass_carries(struct biased_lanes *lanes)
{
    for (size_t v = 0; v < 4; v++) {
        floats low = lanes->low[v];
        lanes->low[v] = all_lanes(-0.0F);
        add_products(lanes, v, low, all_lanes(1));
    }
}

static inline double total_of(const struct biased_lanes *lanes)
{
    doubles high = {0}, low = high;
    for (size_t v = 0; v < 4; v++) {
        high += add_halves(lanes->high[v] - lanes->bias);
        low += add_halves(lanes->low[v]);
    }
    return add_lanes(high + low);
}

/* Only a hint, from the first products: room for a lane's share if all have one sign, and more. */
SPECIALISED int bias_exponent(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    floats sizes = {0};
    for (size_t i = 0; i < SAMPLES; i += WIDTH)
        sizes += (floats)((float_bits)(load(x, dtype, i, WIDTH) * load(y, dtype, i, WIDTH)) &
                          (uint32_t)INT32_MAX);
    double mean = add_lanes(add_halves(sizes)) / SAMPLES;
    return exponent_above(mean * ((double)n / LANES + 16)) + 2;
}

/* Each lane starts at 1.5 * 2^e. While its sign and exponent stay as they are, its steps are exact
 * and leave at most h = 2^(e-24) of a product. Rounding that errs by at most 2^-25 h, underflow
 * included. `low` stays within (STEPS + 1) h = 8 h, so adding to it errs by at most 4 * 2^-24 h.
 * That is 4.5 * 2^(e-48) a term, and the half unit more covers total_of. */
SPECIALISED struct estimate sketch_as(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    int e = bias_exponent(x, y, dtype, n);
    if (e < -100 || e > 100)
        return (struct estimate){.error = INFINITY};
    floats bias = all_lanes((float)(1.5 * power_of_two(e)));
    struct biased_lanes lanes = {.high = {bias, bias, bias, bias}, .bias = bias};
    size_t i = 0;
    while (i + LANES <= n) {
        for (int step = 0; step < STEPS && i + LANES <= n; step++, i += LANES)
            for (size_t v = 0; v < 4; v++)
                add_products(&lanes, v, load(x, dtype, i + WIDTH * v, WIDTH),
                             load(y, dtype, i + WIDTH * v, WIDTH));
        pass_carries(&lanes);
    }
    for (; i < n; i += WIDTH) {
        size_t inside = least(n - i, WIDTH);
        add_products(&lanes, 0, load(x, dtype, i, inside), load(y, dtype, i, inside));
    }
    if (any_float_bit(lanes.changed_bits, UINT32_MAX << F32_FRACTION_BITS))
        return (struct estimate){.error = INFINITY};
    return (struct estimate){total_of(&lanes), 0, 5 * (double)n * power_of_two(e - 48)};
}

SPECIALISED struct estimate sketch_dot(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    if (dtype == PARITY_F32)
        return sketch_as(x, y, PARITY_F32, n);
    return dtype == PARITY_F16 ? sketch_as(x, y, PARITY_F16, n) : sketch_as(x, y, PARITY_BF16, n);
}

#endif
