/* The operations of simd.h on eight doubles. avx2.h says what each does. */
#ifndef FRAMEWORK_TENSOR_SIMD_AVX512_H
#define FRAMEWORK_TENSOR_SIMD_AVX512_H

#include <immintrin.h>

static inline floats from_f16(half_bits codes)
{
    return _mm512_cvtph_ps((__m256i)codes);
}

static inline floats from_bf16(half_bits codes)
{
    return (floats)((float_bits)_mm512_cvtepu16_epi32((__m256i)codes) << 16);
}

SPECIALISED doubles load_widened(const void *from, parity_dtype dtype)
{
    if (dtype == PARITY_F32)
        return _mm512_cvtps_pd(_mm256_loadu_ps(from));
    __m128i codes = _mm_loadu_si128(from);
    if (dtype == PARITY_F16)
        return _mm512_cvtps_pd(_mm256_cvtph_ps(codes));
    return _mm512_cvtps_pd((__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(codes), 16));
}

static inline doubles multiply_add(doubles a, doubles b, doubles c)
{
    return _mm512_fmadd_pd(a, b, c);
}

static inline doubles smaller(doubles a, doubles b)
{
    return _mm512_min_pd(a, b);
}

static inline doubles larger(doubles a, doubles b)
{
    return _mm512_max_pd(a, b);
}

static inline double_bits multiply_lower_halves(double_bits a, double_bits b)
{
    return (double_bits)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

SPECIALISED floats permuted(floats x, float_bits order, bool within_fours)
{
    return within_fours ? _mm512_permutevar_ps(x, (__m512i)order)
                        : _mm512_permutexvar_ps((__m512i)order, x);
}

static inline doubles choose(double_bits mask, doubles a, doubles b)
{
    return (doubles)((mask & (double_bits)a) | (~mask & (double_bits)b));
}

static inline uint32_t sign_bits(doubles x)
{
    return _mm512_movepi64_mask((__m512i)x);
}

#endif
