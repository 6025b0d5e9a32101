/* The kernels that are bound by arithmetic on short vectors. The rest are those of AVX2. */
#include "framework/reduce/kernels/lanes.h"

enum { ALL = 0xff, UPWARDS = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC };

/* The lanes of a vector that starts at element i and are inside the first n. */
static inline __mmask8 lanes_inside(size_t i, size_t n)
{
    return (__mmask8)((1U << least(n - i, 8)) - 1);
}

/* Elements i to i+7 of f32 or narrower; +0 in the lanes that are not asked for. */
SPECIALISED __m512d widen8(const void *x, parity_dtype dtype, size_t i, __mmask8 lanes)
{
    if (lanes == ALL)
        return _mm512_cvtps_pd(load_floats(element_at(x, dtype, i), dtype));
    const void *at = element_at(x, dtype, i);
    if (dtype == PARITY_F32)
        return _mm512_cvtps_pd(_mm256_maskz_loadu_ps(lanes, at));
    __m128i halves = _mm_maskz_loadu_epi16(lanes, at);
    return _mm512_cvtps_pd(load_floats(&halves, dtype));
}

static inline double add_32_lanes(const __m512d x[4])
{
    return _mm512_reduce_add_pd((x[0] + x[1]) + (x[2] + x[3]));
}

/* A double has at least 29 bits more than these terms, so they need no splitting. */
SPECIALISED void sum_narrow(parity_dtype dtype, double sums[2], const void *x, size_t n)
{
    __m512d lanes[4];
    for (size_t v = 0; v < 4; v++)
        lanes[v] = _mm512_set1_pd(-0.0);
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        prefetch_ahead(x, dtype, i, 32);
        for (size_t v = 0; v < 4; v++)
            lanes[v] += widen8(x, dtype, i + 8 * v, ALL);
    }
    for (; i < n; i += 8) {
        __mmask8 inside = lanes_inside(i, n);
        lanes[0] = _mm512_mask_add_pd(lanes[0], inside, lanes[0], widen8(x, dtype, i, inside));
    }
    sums[0] = add_32_lanes(lanes);
    sums[1] = 0;
}

static void sum(double sums[2], const void *x, parity_dtype dtype, size_t n)
{
    if (dtype == PARITY_F64)
        vector_kernels_avx2.sum(sums, x, dtype, n);
    else
        FOR_NARROW_DTYPE(sum_narrow, dtype, sums, x, n);
}

/* Without optimisation, GCC warns about its own unmasked forms. */
static inline __m512d add_upwards(__m512d a, __m512d b)
{
    return _mm512_maskz_add_round_pd(ALL, a, b, UPWARDS);
}

/* Leaves the sum of all 32 lanes in each lane. */
static inline __m512d add_32_lanes_upwards(const __m512d x[4])
{
    __m512d total = add_upwards(add_upwards(x[0], x[1]), add_upwards(x[2], x[3]));
    total = add_upwards(total, _mm512_shuffle_f64x2(total, total, _MM_SHUFFLE(1, 0, 3, 2)));
    total = add_upwards(total, _mm512_permutex_pd(total, _MM_SHUFFLE(1, 0, 3, 2)));
    return add_upwards(total, _mm512_permutex_pd(total, _MM_SHUFFLE(2, 3, 0, 1)));
}

static inline void add_products_upwards(__m512d *dot, __m512d *negated, __m512d a, __m512d b)
{
    *dot = _mm512_maskz_fmadd_round_pd(ALL, a, b, *dot, UPWARDS);
    *negated = _mm512_maskz_fnmadd_round_pd(ALL, a, b, *negated, UPWARDS);
}

/* Sums the products, and their negatives, with every step rounded upwards. So the exact value lies
 * between -negated and dot, and the error is 0 if no step has rounded. */
SPECIALISED struct estimate estimate_narrow(const void *x, const void *y, parity_dtype dtype,
                                            size_t n, bool squares)
{
    __m512d dot[4] = {0}, negated[4] = {0};
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        prefetch_ahead(x, dtype, i, 32);
        if (!squares)
            prefetch_ahead(y, dtype, i, 32);
        for (size_t v = 0; v < 4; v++) {
            __m512d a = widen8(x, dtype, i + 8 * v, ALL);
            add_products_upwards(&dot[v], &negated[v], a,
                                 squares ? a : widen8(y, dtype, i + 8 * v, ALL));
        }
    }
    for (; i < n; i += 8)
        add_products_upwards(dot, negated, widen8(x, dtype, i, lanes_inside(i, n)),
                             widen8(y, dtype, i, lanes_inside(i, n)));
    __m512d high = add_32_lanes_upwards(dot);
    return (struct estimate){high[0], 0, add_upwards(high, add_32_lanes_upwards(negated))[0]};
}

SPECIALISED struct estimate estimate_as(parity_dtype dtype, const void *x, const void *y, size_t n)
{
    return x == y ? estimate_narrow(x, x, dtype, n, true) : estimate_narrow(x, y, dtype, n, false);
}

static struct estimate estimate_dot(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    if (dtype == PARITY_F64)
        return estimate_dot_avx2(x, y, dtype, n);
    return FOR_NARROW_DTYPE(estimate_as, dtype, x, y, n);
}

static double largest(const double *values, size_t n)
{
    __m512i most = _mm512_setzero_si512();
    for (size_t i = 0; i < n; i += 8)
        most =
            _mm512_max_epu32(most, _mm512_castpd_si512(_mm512_abs_pd(_mm512_loadu_pd(values + i))));
    return double_of(_mm512_reduce_max_epu64(most));
}

/* A lane gets at most 64 values, so it stays within 2^(e-4) of the bias and keeps its ulp. */
static bool extract(double *total, double *values, size_t n, double bias)
{
    __m512d start = _mm512_set1_pd(bias), lanes[2] = {start, start};
    __m512i left = _mm512_setzero_si512();
    for (size_t i = 0; i < n; i += 16) {
        for (size_t v = 0; v < 2; v++) {
            __m512d value = _mm512_loadu_pd(values + i + 8 * v), next = lanes[v] + value;
            value -= next - lanes[v];
            lanes[v] = next;
            left |= _mm512_castpd_si512(value);
            _mm512_storeu_pd(values + i + 8 * v, value);
        }
    }
    *total = _mm512_reduce_add_pd((lanes[0] - start) + (lanes[1] - start));
    return _mm512_test_epi64_mask(left, _mm512_set1_epi64(INT64_MAX));
}

const struct vector_kernels vector_kernels_avx512 = {sum,     estimate_dot, multiply_avx2,
                                                     largest, extract,      sketch_dot_avx512};
