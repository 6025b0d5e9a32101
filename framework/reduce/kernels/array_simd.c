#include "framework/reduce/kernels/lanes.h"

#include <math.h>

SPECIALISED void widen_as(parity_dtype dtype, double *values, const void *x, size_t n)
{
    size_t i = 0;
    for (; i + 16 <= n; i += 16) {
        prefetch_ahead(x, dtype, i, 16);
        prefetch_ahead(values, PARITY_F64, i, 16);
        for (size_t v = 0; v < VECTORS_16; v++)
            store_f64(values + i + DOUBLE_LANES * v, load(x, dtype, i + DOUBLE_LANES * v));
    }
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES)
        store_f64(values + i, load(x, dtype, i));
    for (; i < n; i++)
        values[i] = value_at(x, dtype, i);
}

static void widen(double *values, const void *x, parity_dtype dtype, size_t n)
{
    FOR_DTYPE(widen_as, dtype, values, x, n);
}

SPECIALISED void narrow_vector(void *out, parity_dtype dtype, const double *values)
{
    floats x = load_f64_for(values, dtype);
    store_floats(out, dtype,
                 choose_floats(is_nan_float(x), (floats)((float_bits){0} + F32_QUIET_NAN), x));
}

SPECIALISED void narrow_as(parity_dtype dtype, void *out, const double *values, size_t n)
{
    if (n < FLOAT_LANES) {
        array_kernels_scalar.narrow(out, dtype, values, n);
        return;
    }
    for (size_t i = 0; i + FLOAT_LANES < n; i += FLOAT_LANES)
        narrow_vector(output_at(out, dtype, i), dtype, values + i);
    narrow_vector(output_at(out, dtype, n - FLOAT_LANES), dtype, values + n - FLOAT_LANES);
}

static void narrow_f64(void *out, const double *values, size_t n)
{
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES) {
        doubles x = load_f64(values + i);
        store_f64(output_at(out, PARITY_F64, i),
                  choose(is_nan(x), (doubles)((double_bits){0} + bits_of(NAN)), x));
    }
    array_kernels_scalar.narrow(output_at(out, PARITY_F64, i), PARITY_F64, values + i, n - i);
}

static void narrow(void *out, parity_dtype dtype, const double *values, size_t n)
{
    if (dtype == PARITY_F64)
        narrow_f64(out, values, n);
    else
        FOR_NARROW_DTYPE(narrow_as, dtype, out, values, n);
}

SPECIALISED void add_rows_as(parity_dtype dtype, double *sums, bool fresh, const void *const *rows,
                             size_t row_count, size_t n)
{
    size_t i = 0;
    for (; i + 16 <= n; i += 16) {
        doubles lanes[VECTORS_16];
        for (size_t v = 0; v < VECTORS_16; v++)
            lanes[v] = fresh ? broadcast(-0.0) : load_f64(sums + i + DOUBLE_LANES * v);
        for (size_t r = 0; r < row_count; r++) {
            prefetch_ahead(rows[r], dtype, i, 16);
            for (size_t v = 0; v < VECTORS_16; v++)
                lanes[v] += load(rows[r], dtype, i + DOUBLE_LANES * v);
        }
        for (size_t v = 0; v < VECTORS_16; v++)
            store_f64(sums + i + DOUBLE_LANES * v, lanes[v]);
    }
    for (; i < n; i++) {
        double sum = fresh ? -0.0 : sums[i];
        for (size_t r = 0; r < row_count; r++)
            sum += value_at(rows[r], dtype, i);
        sums[i] = sum;
    }
}

static void add_rows(double *sums, bool fresh, const void *const *rows, size_t row_count,
                     parity_dtype dtype, size_t n)
{
    FOR_DTYPE(add_rows_as, dtype, sums, fresh, rows, row_count, n);
}

static inline doubles two_sum(doubles a, doubles b, doubles *error)
{
    doubles sum = a + b, from_b = sum - a;
    *error = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

static bool deposit_slowly(double *const planes[3], int top, const double *values, double *left,
                           size_t i, size_t n)
{
    double *const from[3] = {planes[0] + i, planes[1] + i, planes[2] + i};
    return array_kernels_scalar.deposit(from, top, values + i, left + i, n);
}

SPECIALISED bool deposit_from(double *const planes[3], int top, const double *values, double *left,
                              size_t n)
{
    double *const plane[3] = {planes[0], planes[1], planes[2]};
    bool any_left = false;
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES) {
        doubles sums[3], rest = load_f64(values + i);
        for (int p = top; p < 3; p++)
            sums[p] = two_sum(load_f64(plane[p] + i), rest, &rest);
        if (any_nonzero(rest)) {
            any_left |= deposit_slowly(planes, top, values, left, i, DOUBLE_LANES);
            continue;
        }
        for (int p = top; p < 3; p++)
            store_f64(plane[p] + i, sums[p]);
        store_f64(left + i, rest);
    }
    return (i < n && deposit_slowly(planes, top, values, left, i, n - i)) || any_left;
}

static bool deposit(double *const planes[3], int top, const double *values, double *left, size_t n)
{
    return top ? deposit_from(planes, 1, values, left, n)
               : deposit_from(planes, 0, values, left, n);
}

/* As its scalar twin. */
static inline doubles add_to_odd(doubles a, doubles b)
{
    doubles error, sum = two_sum(a, b, &error);
    double_bits odd = is_nonzero(error) >> 63;
    double_bits inward = ((double_bits)sum ^ (double_bits)error) >> 63 & odd;
    return (doubles)(((double_bits)sum - inward) | odd | is_nan(error));
}

static bool collapse(double *values, double *const planes[3], bool to_odd, size_t n)
{
    double_bits not_finite = {0};
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES) {
        doubles value = load_f64(planes[0] + i), lower_error, error;
        doubles lower = two_sum(load_f64(planes[1] + i), load_f64(planes[2] + i), &lower_error);
        if (any_nonzero(lower)) {
            doubles head = two_sum(value, lower, &error), tail = add_to_odd(error, lower_error);
            doubles sum = to_odd ? add_to_odd(head, tail) : head + tail;
            value = choose(is_nonzero(lower), sum, value);
        }
        not_finite |= ~is_finite(value);
        store_f64(values + i, value);
    }
    bool finite = !any_lane((float_bits)not_finite);
    double *const last[3] = {planes[0] + i, planes[1] + i, planes[2] + i};
    return array_kernels_scalar.collapse(values + i, last, to_odd, n - i) && finite;
}

const struct array_kernels SIMD(array_kernels) = {widen, narrow, add_rows, deposit, collapse};
