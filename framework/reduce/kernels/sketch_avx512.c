#include "framework/reduce/kernels/kernels.h"

#include <immintrin.h>

typedef __m512 floats;
typedef __m512d doubles;
typedef uint32_t float_bits __attribute__((vector_size(sizeof(floats))));

/* `count` elements from i on; +0 in the other lanes. */
SPECIALISED floats load(const void *x, parity_dtype dtype, size_t i, size_t count)
{
    __mmask16 lanes = (__mmask16)((1U << count) - 1);
    const void *at = element_at(x, dtype, i);
    if (dtype == PARITY_F32)
        return _mm512_maskz_loadu_ps(lanes, at);
    __m256i halves = _mm256_maskz_loadu_epi16(lanes, at);
    if (dtype == PARITY_F16)
        return _mm512_cvtph_ps(halves);
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(halves), 16));
}

static inline floats multiply_add_floats(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

static inline doubles first_half(floats x)
{
    return _mm512_cvtps_pd(_mm512_castps512_ps256(x));
}

static inline doubles second_half(floats x)
{
    return _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1));
}

static inline double add_lanes(doubles x)
{
    return _mm512_reduce_add_pd(x);
}

static inline bool any_float_bit(float_bits x, uint32_t mask)
{
    return _mm512_test_epi32_mask((__m512i)x, _mm512_set1_epi32((int)mask));
}

#include "framework/reduce/kernels/sketch.h"

struct estimate sketch_dot_avx512(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    return sketch_dot(x, y, dtype, n);
}
