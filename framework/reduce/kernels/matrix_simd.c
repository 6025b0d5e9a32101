#include "framework/reduce/kernels/lanes.h"

#include <math.h>

enum { BAND = 8, ROWS_AHEAD = 2 * BAND, LEAST_PREFETCHED = 256 };

SPECIALISED void transpose_block(double *to, size_t to_ld, const void *x, parity_dtype dtype,
                                 size_t ld)
{
    doubles rows[DOUBLE_LANES];
    for (size_t r = 0; r < DOUBLE_LANES; r++)
        rows[r] = load(x, dtype, r * ld);
    transpose(rows);
    for (size_t r = 0; r < DOUBLE_LANES; r++)
        store_f64(to + r * to_ld, rows[r]);
}

/* Rows this far apart, in x and in the result, are beyond the hardware's own prefetch. */
SPECIALISED void prefetch_band(const double *values, const void *x, parity_dtype dtype, size_t ld,
                               size_t rows, size_t columns, size_t band)
{
    for (size_t r = band; r < least(band + BAND, rows); r++)
        for (size_t c = 0; c < columns; c += 64 / size_of(dtype))
            __builtin_prefetch(element_at(x, dtype, r * ld + c), 0, 2);
    for (size_t c = 0; band < rows && c < columns; c++)
        __builtin_prefetch(values + c * rows + band, 0, 2);
}

/* A last block that is not whole overlaps the one before it. */
SPECIALISED void transpose_as(parity_dtype dtype, double *values, const void *x, size_t ld,
                              size_t rows, size_t columns)
{
    for (size_t band = 0; band < rows; band += BAND) {
        if (rows >= LEAST_PREFETCHED)
            prefetch_band(values, x, dtype, ld, rows, columns, band + ROWS_AHEAD);
        for (size_t column = 0; column < columns; column += DOUBLE_LANES) {
            for (size_t row = band; row < least(band + BAND, rows); row += DOUBLE_LANES) {
                size_t r = least(row, rows - DOUBLE_LANES),
                       c = least(column, columns - DOUBLE_LANES);
                transpose_block(values + c * rows + r, rows, element_at(x, dtype, r * ld + c),
                                dtype, ld);
            }
        }
    }
}

static void widen_transposed(double *values, const void *x, parity_dtype dtype, size_t ld,
                             size_t rows, size_t columns)
{
    if (rows < DOUBLE_LANES || columns < DOUBLE_LANES)
        matrix_kernels_scalar.widen_transposed(values, x, dtype, ld, rows, columns);
    else
        FOR_DTYPE(transpose_as, dtype, values, x, ld, rows, columns);
}

/* As in the scalar kernel. A zero is made a NaN, which the minimum passes over. */
static inline void add_to_profile(doubles *squares, doubles *grid, doubles value)
{
    double_bits bits = (double_bits)absolute(value);
    doubles lowest = (doubles)bits - (doubles)(bits & (bits - 1));
    *squares = multiply_add(value, value, *squares);
    *grid = smaller((doubles)((double_bits)lowest | (double_bits)(bits == 0)), *grid);
}

static uint32_t first_signs(const double *values, size_t n)
{
    uint32_t signs = 0;
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES)
        signs |= sign_bits(load_f64(values + i)) << i;
    for (; i < n; i++)
        signs |= (uint32_t)(bits_of(values[i]) >> 63) << i;
    return signs;
}

static struct profile profile(const double *values, size_t n)
{
    doubles squares[2] = {0}, grids[2] = {broadcast(INFINITY), broadcast(INFINITY)};
    size_t i = 0;
    for (; i + 2 * DOUBLE_LANES <= n; i += 2 * DOUBLE_LANES)
        for (size_t v = 0; v < 2; v++)
            add_to_profile(&squares[v], &grids[v], load_f64(values + i + DOUBLE_LANES * v));
    for (; i < n; i += DOUBLE_LANES)
        add_to_profile(&squares[0], &grids[0], load_first(values + i, n - i));
    doubles lanes = smaller(grids[0], grids[1]);
    double grid = lanes[0];
    for (size_t lane = 1; lane < DOUBLE_LANES; lane++)
        grid = lanes[lane] < grid ? lanes[lane] : grid;
    return (struct profile){add_lanes(squares[0] + squares[1]), grid,
                            first_signs(values, least(n, SIGN_BITS))};
}

static void split(double *values, double *rest, size_t n, double grid)
{
    double inverse = 1 / grid;
    size_t i = 0;
    for (; i + DOUBLE_LANES <= n; i += DOUBLE_LANES) {
        doubles value = load_f64(values + i);
        doubles kept = truncated(value * inverse) * grid;
        store_f64(rest + i, value - kept);
        store_f64(values + i, kept);
    }
    if (i < n)
        matrix_kernels_scalar.split(values + i, rest + i, n - i, grid);
}

static void bracket(double *low, double *high, const double *values, const double *norms,
                    const double *spans, double scale, double exact_span, size_t n)
{
    size_t j = 0;
    for (; j + DOUBLE_LANES <= n; j += DOUBLE_LANES) {
        __builtin_prefetch(values + n + j, 0, 2); /* the next row */
        doubles value = load_f64(values + j);
        double_bits inexact = ~(double_bits)(load_f64(spans + j) <= exact_span) & is_finite(value);
        doubles error = scale * load_f64(norms + j);
        /* Subtracting +0 keeps the sign of a zero, and adding it would not. */
        store_f64(low + j, value - (doubles)((double_bits)error & inexact));
        store_f64(high + j, value - (doubles)((double_bits)-error & inexact));
    }
    if (j < n)
        matrix_kernels_scalar.bracket(low + j, high + j, values + j, norms + j, spans + j, scale,
                                      exact_span, n - j);
}

const struct matrix_kernels SIMD(matrix_kernels) = {widen_transposed, profile, split, bracket};
