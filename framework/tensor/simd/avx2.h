/* The operations of simd.h on x86-64. Include that file instead. */
#ifndef FRAMEWORK_TENSOR_SIMD_AVX2_H
#define FRAMEWORK_TENSOR_SIMD_AVX2_H

#include <immintrin.h>

static inline doubles first_half(floats x)
{
    return _mm256_cvtps_pd(_mm256_castps256_ps128(x));
}

static inline doubles second_half(floats x)
{
    return _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1));
}

static inline floats to_floats(doubles first, doubles second)
{
    return _mm256_set_m128(_mm256_cvtpd_ps(second), _mm256_cvtpd_ps(first));
}

static inline floats from_f16(half_bits codes)
{
    return _mm256_cvtph_ps((__m128i)codes);
}

static inline floats from_bf16(half_bits codes)
{
    return (floats)((float_bits)_mm256_cvtepu16_epi32((__m128i)codes) << 16);
}

static inline half_bits to_f16(floats x)
{
    return (half_bits)_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}

static inline half_bits upper_halves(float_bits x)
{
    __m256i codes = (__m256i)(x >> 16);
    return (half_bits)_mm_packus_epi32(_mm256_castsi256_si128(codes),
                                       _mm256_extracti128_si256(codes, 1));
}

/* DOUBLE_LANES values of f32, f16 or bf16. */
SPECIALISED doubles load_widened(const void *from, parity_dtype dtype)
{
    if (dtype == PARITY_F32)
        return _mm256_cvtps_pd(_mm_loadu_ps(from));
    __m128i codes = _mm_loadu_si64(from);
    if (dtype == PARITY_F16)
        return _mm256_cvtps_pd(_mm_cvtph_ps(codes));
    return _mm256_cvtps_pd(_mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), codes)));
}

/* Reads only the first `count` values, at least one, and gives +0 for the rest. */
static inline doubles load_first(const double *values, size_t count)
{
    return _mm256_maskload_pd(values, _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)count),
                                                         _mm256_setr_epi64x(0, 1, 2, 3)));
}

/* FLOAT_LANES bytes, each as the upper byte of its lane. */
static inline half_bits load_bytes(const void *from)
{
    return (half_bits)_mm_unpacklo_epi8(_mm_setzero_si128(), _mm_loadu_si64(from));
}

/* a b + c, rounded once. */
static inline doubles multiply_add(doubles a, doubles b, doubles c)
{
    return _mm256_fmadd_pd(a, b, c);
}

static inline floats multiply_add_floats(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

static inline doubles truncated(doubles x)
{
    return _mm256_round_pd(x, _MM_FROUND_TO_ZERO);
}

/* Gives b where a is a quiet NaN. */
static inline doubles smaller(doubles a, doubles b)
{
    return _mm256_min_pd(a, b);
}

/* Gives b where a is any NaN. */
static inline doubles larger(doubles a, doubles b)
{
    return _mm256_max_pd(a, b);
}

/* The whole products of the lanes' lower 32 bits. Not in neon.h, nor is the next. */
static inline double_bits multiply_lower_halves(double_bits a, double_bits b)
{
    return (double_bits)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* Lane i is x[order[i]]. That is quicker if each stays among its own four. */
SPECIALISED floats permuted(floats x, float_bits order, bool within_fours)
{
    return within_fours ? _mm256_permutevar_ps(x, (__m256i)order)
                        : _mm256_permutevar8x32_ps(x, (__m256i)order);
}

/* Compares each half of each lane by itself. */
static inline double_bits larger_halves(double_bits a, double_bits b)
{
    return (double_bits)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

/* Each lane of `mask` is all ones, for a, or all zeros, for b. */
static inline doubles choose(double_bits mask, doubles a, doubles b)
{
    return _mm256_blendv_pd(b, a, (doubles)mask);
}

static inline floats choose_floats(float_bits mask, floats a, floats b)
{
    return _mm256_blendv_ps(b, a, (floats)mask);
}

/* Whether any lane has any of the bits in `mask`. */
static inline bool any_bit(double_bits x, uint64_t mask)
{
    return !_mm256_testz_si256((__m256i)x, _mm256_set1_epi64x((long long)mask));
}

/* Each lane of `mask` is all ones or all zeros. */
static inline bool any_lane(float_bits mask)
{
    return _mm256_movemask_ps((floats)mask);
}

/* Bit i is the sign bit of lane i. */
static inline uint32_t sign_bits(doubles x)
{
    return (uint32_t)_mm256_movemask_pd(x);
}

static inline double add_lanes(doubles x)
{
    __m128d pair = _mm256_castpd256_pd128(x) + _mm256_extractf128_pd(x, 1);
    return pair[0] + pair[1];
}

static inline void transpose(doubles rows[DOUBLE_LANES])
{
    doubles even01 = _mm256_unpacklo_pd(rows[0], rows[1]),
            odd01 = _mm256_unpackhi_pd(rows[0], rows[1]);
    doubles even23 = _mm256_unpacklo_pd(rows[2], rows[3]),
            odd23 = _mm256_unpackhi_pd(rows[2], rows[3]);
    rows[0] = _mm256_permute2f128_pd(even01, even23, 0x20);
    rows[1] = _mm256_permute2f128_pd(odd01, odd23, 0x20);
    rows[2] = _mm256_permute2f128_pd(even01, even23, 0x31);
    rows[3] = _mm256_permute2f128_pd(odd01, odd23, 0x31);
}

#endif
