/* Vectors of LANE_BYTES, which the including file defines: one double, or what the ISA holds. */
#ifndef FRAMEWORK_MEASURE_KERNELS_LANES_H
#define FRAMEWORK_MEASURE_KERNELS_LANES_H

#include "framework/base/isa.h"
#include "framework/measure/kernels/kernels.h"

#include <string.h>

#if LANE_BYTES == 32
#include <immintrin.h>
#elif LANE_BYTES == 16
#include <arm_neon.h>
#endif

typedef double doubles __attribute__((vector_size(LANE_BYTES)));
typedef int64_t flags __attribute__((vector_size(LANE_BYTES))); /* -1 for true */
typedef uint64_t words __attribute__((vector_size(LANE_BYTES)));

/* A group of LANES values is VECTORS vectors, each with sums of its own. */
enum { WIDTH = LANE_BYTES / sizeof(double), VECTORS = LANES / WIDTH };

#define EACH_VECTOR(v) _Pragma("GCC unroll 8") for (size_t v = 0; (v) < VECTORS; (v)++)

SPECIALISED doubles load(const void *from)
{
    doubles x;
    memcpy(&x, from, sizeof x);
    return x;
}

SPECIALISED void store(double *to, doubles x)
{
    memcpy(to, &x, sizeof x);
}

SPECIALISED doubles splat(double value)
{
    return value - (doubles){0};
}

SPECIALISED doubles magnitude(doubles x)
{
    return (doubles)((flags)x & INT64_MAX);
}

SPECIALISED words choose(flags condition, words if_true, words otherwise)
{
    return ((words)condition & if_true) | (~(words)condition & otherwise);
}

/* Keeps `most` if `value` is NaN. */
SPECIALISED doubles greater(doubles value, doubles most)
{
#if LANE_BYTES == 32
    return _mm256_max_pd(value, most);
#else
    return (doubles)choose((flags)(value > most), (words)value, (words)most);
#endif
}

/* Keeps `least` if `value` is NaN. */
SPECIALISED doubles lesser(doubles value, doubles least)
{
#if LANE_BYTES == 32
    return _mm256_min_pd(value, least);
#else
    return (doubles)choose((flags)(value < least), (words)value, (words)least);
#endif
}

SPECIALISED bool any(flags condition)
{
#if LANE_BYTES == 32
    return _mm256_movemask_pd((__m256d)condition);
#else
    return condition[0] | condition[WIDTH - 1];
#endif
}

SPECIALISED doubles load_f32(const char *from)
{
#if LANE_BYTES == 32
    return _mm256_cvtps_pd(_mm_loadu_ps((const float *)from));
#else
    typedef float floats __attribute__((vector_size(LANE_BYTES / 2)));
    floats x;
    memcpy(&x, from, sizeof x);
    return __builtin_convertvector(x, doubles);
#endif
}

SPECIALISED doubles load_bf16(const char *from)
{
#if LANE_BYTES == 32
    __m128i codes = _mm_loadl_epi64((const __m128i *)from);
    return _mm256_cvtps_pd(_mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), codes)));
#else
    uint16_t codes[WIDTH];
    uint32_t widened[WIDTH];
    memcpy(codes, from, sizeof codes);
    for (size_t i = 0; i < WIDTH; i++)
        widened[i] = (uint32_t)codes[i] << 16;
    return load_f32((const char *)widened);
#endif
}

SPECIALISED double total(const doubles sums[VECTORS])
{
    double lane[LANES];
    memcpy(lane, sums, sizeof lane);
    return lanes_total(lane);
}

SPECIALISED double greatest(doubles x)
{
    double most = x[0];
    for (size_t i = 1; i < WIDTH; i++)
        most = x[i] > most ? x[i] : most;
    return most;
}

SPECIALISED double smallest(doubles x)
{
    return -greatest(-x);
}

SPECIALISED uint64_t count_of(flags negated)
{
    int64_t count = 0;
    for (size_t i = 0; i < WIDTH; i++)
        count -= negated[i];
    return (uint64_t)count;
}

#endif
