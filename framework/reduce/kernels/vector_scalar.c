#include "framework/reduce/kernels/kernels.h"

#include <math.h>

/* Half a significand leaves 26 bits of a double for differences in size and for carries. */
static void sum(double sums[2], const void *x, parity_dtype dtype, size_t n)
{
    double high = -0.0, low = 0;
    for (size_t i = 0; i < n; i++) {
        double term = value_at(x, dtype, i);
        double upper = double_of(bits_of(term) & UPPER_HALF_MASK);
        high += upper;
        low += term - upper;
    }
    sums[0] = high;
    sums[1] = low;
}

/* Narrow products are exact, and n additions err by at most n * 2^-53 * sum |x y| to first order.
 * There is no estimate for f64. */
static struct estimate estimate_dot(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    if (dtype == PARITY_F64)
        return (struct estimate){.error = INFINITY};
    double dot = -0.0, magnitude = 0;
    for (size_t i = 0; i < n; i++) {
        double product = value_at(x, dtype, i) * value_at(y, dtype, i);
        dot += product;
        magnitude += fabs(product);
    }
    return (struct estimate){dot, -0.0, (double)(n + 1) * 0x1p-53 * magnitude};
}

static bool multiply(double *high, double *low, const void *x, const void *y, parity_dtype dtype,
                     size_t n)
{
    for (size_t i = 0; i < n; i++) {
        double a = value_at(x, dtype, i), b = value_at(y, dtype, i);
        high[i] = a * b;
        if (dtype != PARITY_F64)
            continue;
        if (!isfinite(high[i]) || (fabs(high[i]) < LEAST_SAFE_PRODUCT && a != 0 && b != 0))
            return false;
        low[i] = fma(a, b, -high[i]);
    }
    return true;
}

static double largest(const double *values, size_t n)
{
    uint64_t most = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t bits = bits_of(values[i]) & ~F64_SIGN_BIT;
        most = bits > most ? bits : most;
    }
    return double_of(most);
}

static bool extract(double *total, double *values, size_t n, double bias)
{
    double taken = 0;
    bool left = false;
    for (size_t i = 0; i < n; i++) {
        double part = (bias + values[i]) - bias;
        taken += part;
        values[i] -= part;
        left |= values[i] != 0;
    }
    *total = taken;
    return left;
}

const struct vector_kernels vector_kernels_scalar = {sum,     estimate_dot, multiply,
                                                     largest, extract,      NULL};
