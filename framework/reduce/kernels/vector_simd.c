#include "framework/reduce/kernels/lanes.h"

/* A double has at least 29 bits more than these terms, so they need no splitting. */
SPECIALISED void sum_narrow(parity_dtype dtype, double sums[2], const void *x, size_t n)
{
    doubles lanes[VECTORS_32];
    for (size_t v = 0; v < VECTORS_32; v++)
        lanes[v] = broadcast(-0.0);
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        prefetch_ahead(x, dtype, i, 32);
        for (size_t v = 0; v < VECTORS_32; v++)
            lanes[v] += load(x, dtype, i + DOUBLE_LANES * v);
    }
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES)
        lanes[0] += load(x, dtype, i);
    double total = add_16_lanes(lanes) + add_16_lanes(lanes + VECTORS_16);
    for (; i < n; i++)
        total += value_at(x, dtype, i);
    sums[0] = total;
    sums[1] = 0;
}

static void sum_f64(double sums[2], const void *x, size_t n)
{
    doubles high[VECTORS_16], low[VECTORS_16];
    for (size_t v = 0; v < VECTORS_16; v++)
        high[v] = low[v] = broadcast(-0.0);
    size_t i = 0;
    for (; i + 16 <= n; i += 16) {
        prefetch_ahead(x, PARITY_F64, i, 16);
        for (size_t v = 0; v < VECTORS_16; v++) {
            doubles term = load(x, PARITY_F64, i + DOUBLE_LANES * v);
            doubles upper = (doubles)((double_bits)term & UPPER_HALF_MASK);
            high[v] += upper;
            low[v] += term - upper;
        }
    }
    double high_total = add_16_lanes(high), low_total = add_16_lanes(low);
    vector_kernels_scalar.sum(sums, element_at(x, PARITY_F64, i), PARITY_F64, n - i);
    sums[0] += high_total;
    sums[1] += low_total;
}

static void sum(double sums[2], const void *x, parity_dtype dtype, size_t n)
{
    if (dtype == PARITY_F64)
        sum_f64(sums, x, n);
    else
        FOR_NARROW_DTYPE(sum_narrow, dtype, sums, x, n);
}

bool SIMD(multiply)(double *high, double *low, const void *x, const void *y, parity_dtype dtype,
                    size_t n)
{
    double_bits unsafe = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES) {
        doubles a = load(x, dtype, i), b = load(y, dtype, i), product = a * b;
        store_f64(high + i, product);
        if (dtype != PARITY_F64)
            continue;
        store_f64(low + i, multiply_add(a, b, -product));
        double_bits tiny = (double_bits)(absolute(product) < LEAST_SAFE_PRODUCT);
        unsafe |= (tiny & is_nonzero(a) & is_nonzero(b)) | ~is_finite(product);
    }
    return !any_lane((float_bits)unsafe) &&
           vector_kernels_scalar.multiply(high + i, low + i, element_at(x, dtype, i),
                                          element_at(y, dtype, i), dtype, n - i);
}

/* The upper halves hold the exponents. */
static double largest(const double *values, size_t n)
{
    double_bits most = {0};
    for (size_t i = 0; i < n; i += DOUBLE_LANES)
        most = larger_halves(most, (double_bits)absolute(load_f64(values + i)));
    double lanes[DOUBLE_LANES];
    store_f64(lanes, (doubles)most);
    return vector_kernels_scalar.largest(lanes, DOUBLE_LANES);
}

/* A lane gets at most 64 values, so it stays within 2^(e-4) of the bias and keeps its ulp. */
static bool extract(double *total, double *values, size_t n, double bias)
{
    doubles lanes[VECTORS_16];
    double_bits left = {0};
    for (size_t v = 0; v < VECTORS_16; v++)
        lanes[v] = broadcast(bias);
    for (size_t i = 0; i < n; i += 16) {
        for (size_t v = 0; v < VECTORS_16; v++) {
            doubles value = load_f64(values + i + DOUBLE_LANES * v), next = lanes[v] + value;
            value -= next - lanes[v];
            lanes[v] = next;
            left |= (double_bits)value;
            store_f64(values + i + DOUBLE_LANES * v, value);
        }
    }
    for (size_t v = 0; v < VECTORS_16; v++)
        lanes[v] -= bias;
    *total = add_16_lanes(lanes);
    return any_nonzero((doubles)left);
}

const struct vector_kernels SIMD(vector_kernels) = {
    sum, SIMD(estimate_dot), SIMD(multiply), largest, extract, SIMD(sketch_dot)};
