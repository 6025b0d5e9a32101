#include "framework/reduce/kernels/kernels.h"

#include <math.h>

static void widen(double *values, const void *x, parity_dtype dtype, size_t n)
{
    for (size_t i = 0; i < n; i++)
        values[i] = value_at(x, dtype, i);
}

static void narrow(void *out, parity_dtype dtype, const double *values, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        double value = isnan(values[i]) ? NAN : values[i];
        if (dtype == PARITY_F32)
            memcpy(output_at(out, dtype, i), &(float){(float)value}, sizeof(float));
        else
            element_store(out, dtype, i, value);
    }
}

static void add_rows(double *sums, bool fresh, const void *const *rows, size_t row_count,
                     parity_dtype dtype, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        double sum = fresh ? -0.0 : sums[i];
        for (size_t r = 0; r < row_count; r++)
            sum += value_at(rows[r], dtype, i);
        sums[i] = sum;
    }
}

/* Knuth's two-sum: the rounded sum, and in `error` exactly what it lost (NaN on overflow). */
static double two_sum(double a, double b, double *error)
{
    double sum = a + b, from_b = sum - a;
    *error = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

static bool deposit(double *const planes[3], int top, const double *values, double *left, size_t n)
{
    bool any_left = false;
    for (size_t i = 0; i < n; i++) {
        double sums[3], rest = values[i];
        for (int p = top; p < 3; p++)
            sums[p] = two_sum(planes[p][i], rest, &rest);
        for (int p = top; p < 3 && rest == 0; p++)
            planes[p][i] = sums[p];
        left[i] = rest == 0 ? 0 : values[i];
        any_left |= rest != 0;
    }
    return any_left;
}

/* The exact sum if it is a double, and else its neighbour with an odd significand. */
static double add_to_odd(double a, double b)
{
    double error, sum = two_sum(a, b, &error);
    if (isnan(error))
        return NAN;
    if (error == 0)
        return sum;
    return double_of((bits_of(sum) - (signbit(sum) != signbit(error))) | 1);
}

/* Boldo and Melquiond's sum of three. If `error` is 0 the tail is exact. Otherwise the tail is a
 * few ulps of `head` at most, so its odd last bit stands in for all that it lost. */
static bool collapse(double *values, double *const planes[3], bool to_odd, size_t n)
{
    bool finite = true;
    for (size_t i = 0; i < n; i++) {
        double lower_error, lower = two_sum(planes[1][i], planes[2][i], &lower_error);
        double error, head = two_sum(planes[0][i], lower, &error);
        double tail = add_to_odd(error, lower_error);
        values[i] = lower == 0 ? planes[0][i] : to_odd ? add_to_odd(head, tail) : head + tail;
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

const struct array_kernels array_kernels_scalar = {widen, narrow, add_rows, deposit, collapse};
