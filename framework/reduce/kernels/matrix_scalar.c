#include "framework/reduce/kernels/kernels.h"

#include <math.h>

static void widen_transposed(double *values, const void *x, parity_dtype dtype, size_t ld,
                             size_t rows, size_t columns)
{
    enum { TILE = 8 };
    for (size_t first = 0; first < rows; first += TILE)
        for (size_t c = 0; c < columns; c++)
            for (size_t r = first; r < least(first + TILE, rows); r++)
                values[c * rows + r] = value_at(x, dtype, r * ld + c);
}

/* Clearing the lowest set bit takes away that bit's weight. For a power of two it clears a bit of
 * the exponent instead, which takes away between half and all of the value. */
static struct profile profile(const double *values, size_t n)
{
    struct profile result = {0, INFINITY, 0};
    for (size_t i = 0; i < n; i++) {
        uint64_t bits = bits_of(values[i]) & ~F64_SIGN_BIT;
        double lowest = double_of(bits) - double_of(bits & (bits - 1));
        result.squares += values[i] * values[i];
        if (bits && lowest < result.grid)
            result.grid = lowest;
        if (i < SIGN_BITS && signbit(values[i]))
            result.signs |= UINT32_C(1) << i;
    }
    return result;
}

static void split(double *values, double *rest, size_t n, double grid)
{
    double inverse = 1 / grid;
    for (size_t i = 0; i < n; i++) {
        double kept = trunc(values[i] * inverse) * grid;
        rest[i] = values[i] - kept;
        values[i] = kept;
    }
}

static void bracket(double *low, double *high, const double *values, const double *norms,
                    const double *spans, double scale, double exact_span, size_t n)
{
    for (size_t j = 0; j < n; j++) {
        bool exact = spans[j] <= exact_span || !isfinite(values[j]);
        low[j] = exact ? values[j] : values[j] - scale * norms[j];
        high[j] = exact ? values[j] : values[j] + scale * norms[j];
    }
}

const struct matrix_kernels matrix_kernels_scalar = {widen_transposed, profile, split, bracket};
