/* The inner loops, one table for each instruction set. All run inside float_env_enter. Tables may
 * differ in how they group terms, but each keeps the promises made here, so results agree. */
#ifndef FRAMEWORK_REDUCE_KERNELS_KERNELS_H
#define FRAMEWORK_REDUCE_KERNELS_KERNELS_H

#include "framework/reduce/bits.h"

enum {
    SIGN_BITS = 32,      /* how many signs a profile keeps */
    BLOCK = 4096,        /* the most terms for `sum` and `estimate_dot` */
    LEAST_SKETCH = 1024, /* the fewest for `sketch_dot` */
    STRIP = 1024,        /* the most for `extract`; the length of working buffers on the stack */
    EXTRACT_STEP = 16    /* `largest` and `extract` take multiples of this */
};

/* Keeps the sign, the exponent and the upper half of the significand of a double. */
#define UPPER_HALF_MASK (~UINT64_C(0) << 27)

/* A product of doubles this large has a rounding error that is a double too. */
#define LEAST_SAFE_PRODUCT 0x1p-960

/* high + low is within `error` of the exact value, provided that all three are finite. */
struct estimate {
    double high, low, error;
};

/* Of a vector of f32 or narrower values. */
struct profile {
    double squares; /* their sum, in any order */
    double grid;    /* a power of two at least this large divides every value; infinite for zeros */
    uint32_t signs; /* bit i is the sign bit of value i */
};

struct vector_kernels {
    /* Sums the terms to sums[0] + sums[1], exactly unless the inexact flag is raised or either is
     * not finite. sums[0] is -0 if all terms are, and only if all have their sign bit set. */
    void (*sum)(double sums[2], const void *x, parity_dtype dtype, size_t n);

    struct estimate (*estimate_dot)(const void *x, const void *y, parity_dtype dtype, size_t n);

    /* x[i] y[i] = high[i] + low[i] exactly, or else returns false. Only f64 writes `low`. */
    bool (*multiply)(double *high, double *low, const void *x, const void *y, parity_dtype dtype,
                     size_t n);

    /* A double with the largest exponent field among the values. */
    double (*largest)(const double *values, size_t n);

    /* Takes from each value its nearest multiple of ulp(bias) and sums these, all exactly. With
     * bias = 1.5 * 2^e, no value may exceed 2^(e-10). Returns whether anything is left. */
    bool (*extract)(double *sum, double *values, size_t n, double bias);

    /* Quicker and rougher than estimate_dot, for f32 or narrower; `low` is 0. NULL where none
     * would pay. */
    struct estimate (*sketch_dot)(const void *x, const void *y, parity_dtype dtype, size_t n);
};

/* Element-wise. A cell is an exact sum kept as three doubles, one in each plane. */
struct array_kernels {
    void (*widen)(double *values, const void *x, parity_dtype dtype, size_t n);

    /* Rounds to nearest-even, and makes every NaN the canonical one. */
    void (*narrow)(void *out, parity_dtype dtype, const double *values, size_t n);

    /* sums[i] += rows[r][i] for each r, in plain arithmetic. If `fresh`, sums start as -0. */
    void (*add_rows)(double *sums, bool fresh, const void *const *rows, size_t row_count,
                     parity_dtype dtype, size_t n);

    /* Adds values[i] to cell i exactly, using its planes from `top` (0 or 1) down, and sets
     * left[i] to 0. If it cannot, the cell stays as it was and left[i] = values[i]. Returns false
     * only if nothing is left. */
    bool (*deposit)(double *const planes[3], int top, const double *values, double *left, size_t n);

    /* Rounds each cell to nearest or to odd. A result that is not finite means nothing, and only
     * if there is none does it return true. */
    bool (*collapse)(double *values, double *const planes[3], bool to_odd, size_t n);
};

struct matrix_kernels {
    /* values[c * rows + r] = x[r * ld + c]. */
    void (*widen_transposed)(double *values, const void *x, parity_dtype dtype, size_t ld,
                             size_t rows, size_t columns);

    struct profile (*profile)(const double *values, size_t n);

    /* Truncates each value to a multiple of `grid`, a power of two, and puts the rest in `rest`. */
    void (*split)(double *values, double *rest, size_t n, double grid);

    /* low[j], high[j] = values[j] -+ scale * norms[j]; but both are values[j] if that is not
     * finite or if spans[j] <= exact_span. */
    void (*bracket)(double *low, double *high, const double *values, const double *norms,
                    const double *spans, double scale, double exact_span, size_t n);
};

struct kernels {
    const struct vector_kernels *vector;
    const struct array_kernels *array;
    const struct matrix_kernels *matrix;
};

/* Only the scalar tables know the 8-bit dtypes. */
extern const struct vector_kernels vector_kernels_scalar,
    SIMD(vector_kernels), vector_kernels_avx512;
extern const struct array_kernels array_kernels_scalar, SIMD(array_kernels);
extern const struct matrix_kernels matrix_kernels_scalar, SIMD(matrix_kernels);

/* Entries that a table takes from another file. */
struct estimate SIMD(estimate_dot)(const void *x, const void *y, parity_dtype dtype, size_t n);
struct estimate SIMD(sketch_dot)(const void *x, const void *y, parity_dtype dtype, size_t n);
struct estimate sketch_dot_avx512(const void *x, const void *y, parity_dtype dtype, size_t n);
bool SIMD(multiply)(double *high, double *low, const void *x, const void *y, parity_dtype dtype,
                    size_t n);

const struct kernels *kernels(void);

#endif
