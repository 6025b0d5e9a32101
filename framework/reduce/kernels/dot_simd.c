/* Dot products with a bound on their error. */
#include "framework/reduce/kernels/lanes.h"

#include <math.h>

SPECIALISED floats load_magnitudes(const void *x, parity_dtype dtype, size_t i)
{
    return (floats)((float_bits)load_floats(element_at(x, dtype, i), dtype) & (uint32_t)INT32_MAX);
}

/* Products are exact in double, and none passes through more than n/32 + 40 additions, each of
 * which errs by 2^-53 at most. Sum |x y| is taken in f32: the factor 1.01 covers its rounding, and
 * 2^-149 for each term its underflow. A sum of squares is its own magnitude. */
SPECIALISED struct estimate estimate_narrow(const void *x, const void *y, parity_dtype dtype,
                                            size_t n, bool squares)
{
    doubles lanes[VECTORS_32] = {0};
    floats sizes[2] = {0};
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        prefetch_ahead(x, dtype, i, 32);
        if (!squares)
            prefetch_ahead(y, dtype, i, 32);
        for (size_t v = 0; v < VECTORS_32; v++) {
            doubles a = load(x, dtype, i + DOUBLE_LANES * v);
            lanes[v] =
                multiply_add(a, squares ? a : load(y, dtype, i + DOUBLE_LANES * v), lanes[v]);
        }
        for (size_t v = 0; v < 32 / FLOAT_LANES && !squares; v++)
            sizes[v % 2] =
                multiply_add_floats(load_magnitudes(x, dtype, i + FLOAT_LANES * v),
                                    load_magnitudes(y, dtype, i + FLOAT_LANES * v), sizes[v % 2]);
    }
    floats size = sizes[0] + sizes[1];
    double dot = add_16_lanes(lanes) + add_16_lanes(lanes + VECTORS_16);
    double magnitude = add_lanes(first_half(size) + second_half(size));
    for (; i < n; i++) {
        double product = value_at(x, dtype, i) * value_at(y, dtype, i);
        dot += product;
        magnitude += fabs(product);
    }
    magnitude = squares ? dot : magnitude + (double)n * 0x1p-149;
    return (struct estimate){dot, 0, ((double)n / 32 + 40) * 0x1.03p-53 * magnitude};
}

struct biased_lanes {
    doubles high[VECTORS_16], low[VECTORS_16];
    double_bits changed_bits;
};

SPECIALISED void add_16_products(struct biased_lanes *lanes, const void *x, const void *y, size_t i,
                                 doubles bias)
{
    for (size_t v = 0; v < VECTORS_16; v++) {
        doubles a = load(x, PARITY_F64, i + DOUBLE_LANES * v),
                b = load(y, PARITY_F64, i + DOUBLE_LANES * v);
        doubles next = multiply_add(a, b, lanes->high[v]);
        lanes->low[v] += multiply_add(a, b, -(next - lanes->high[v]));
        lanes->high[v] = next;
        lanes->changed_bits |= (double_bits)next ^ (double_bits)bias;
    }
}

/* Each lane starts at 17/16 * 2^e. While its first 15 bits stay as they are, it is within 2^(e-4)
 * of that: its steps are exact, and so is the sum of all 16 lanes' gains. What a step leaves of a
 * product is at most 2^(e-53), and is rounded at most n/16 + 8 times on its way into `low`. */
static struct estimate estimate_biased(const void *x, const void *y, size_t n, double typical)
{
    int e = exponent_above(typical) + 16;
    if (e < -900 || e > 1000)
        return (struct estimate){.error = INFINITY};
    doubles bias = broadcast(0x1.1p0 * power_of_two(e));
    struct biased_lanes lanes = {0};
    for (size_t v = 0; v < VECTORS_16; v++)
        lanes.high[v] = bias;
    size_t i = 0;
    for (; i + 16 <= n; i += 16) {
        prefetch_ahead(x, PARITY_F64, i, 16);
        prefetch_ahead(y, PARITY_F64, i, 16);
        add_16_products(&lanes, x, y, i, bias);
    }
    if (i < n) {
        double last_x[16] = {0}, last_y[16] = {0};
        memcpy(last_x, element_at(x, PARITY_F64, i), (n - i) * sizeof(double));
        memcpy(last_y, element_at(y, PARITY_F64, i), (n - i) * sizeof(double));
        add_16_products(&lanes, last_x, last_y, 0, bias);
    }
    if (any_bit(lanes.changed_bits, ~UINT64_C(0) << (F64_FRACTION_BITS - 3)))
        return (struct estimate){.error = INFINITY};
    for (size_t v = 0; v < VECTORS_16; v++)
        lanes.high[v] -= bias;
    return (struct estimate){add_16_lanes(lanes.high), add_16_lanes(lanes.low),
                             ((double)n / 16 + 9) * (double)n * power_of_two(e - 106)};
}

/* Only a hint: it may miss the last few. */
static double largest_product(const void *x, const void *y, size_t n)
{
    double_bits most =
        (double_bits)broadcast(fabs(value_at(x, PARITY_F64, 0) * value_at(y, PARITY_F64, 0)));
    for (size_t i = 0; i + DOUBLE_LANES <= n; i += DOUBLE_LANES)
        most = larger_halves(
            most, (double_bits)absolute(load(x, PARITY_F64, i) * load(y, PARITY_F64, i)));
    return add_lanes((doubles)most) * (2.0 * sizeof(double) / SIMD_BYTES);
}

/* The first few products nearly always tell the scale, which saves a pass. */
static struct estimate estimate_f64(const void *x, const void *y, size_t n)
{
    struct estimate estimate = estimate_biased(x, y, n, largest_product(x, y, least(n, 32)));
    return isfinite(estimate.error) ? estimate : estimate_biased(x, y, n, largest_product(x, y, n));
}

SPECIALISED struct estimate estimate_as(parity_dtype dtype, const void *x, const void *y, size_t n)
{
    return x == y ? estimate_narrow(x, x, dtype, n, true) : estimate_narrow(x, y, dtype, n, false);
}

struct estimate SIMD(estimate_dot)(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    return dtype == PARITY_F64 ? estimate_f64(x, y, n)
                               : FOR_NARROW_DTYPE(estimate_as, dtype, x, y, n);
}
