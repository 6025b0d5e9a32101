/* Vectors of the target's own width, for *_simd.c files. C's operators work on them, lane by lane.
 * What has no operator is in avx2.h and neon.h, under the same names. Nothing needs alignment.
 * A file gets only doubles if it defines ONE_LANE, for any CPU, or EIGHT_LANES, for AVX-512. */
#ifndef FRAMEWORK_TENSOR_SIMD_SIMD_H
#define FRAMEWORK_TENSOR_SIMD_SIMD_H

#include "framework/base/isa.h"
#include "framework/tensor/element.h"

#include <numparity/dtype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __F16C__
#include <immintrin.h>
#endif

#ifdef ONE_LANE
#define VECTOR_BYTES 8
#elif defined(EIGHT_LANES)
#define VECTOR_BYTES 64
#else
#define VECTOR_BYTES SIMD_BYTES
#endif

#define DOUBLE_LANES (VECTOR_BYTES / sizeof(double))
#define FLOAT_LANES (VECTOR_BYTES / sizeof(float))

#define F32_QUIET_NAN UINT32_C(0x7fc00000)

typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t double_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t float_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t half_bits __attribute__((vector_size(VECTOR_BYTES / 2)));

/* A value of f64, f32, f16 or bf16. */
SPECIALISED double load_one(const void *from, parity_dtype dtype)
{
    if (dtype == PARITY_F64) {
        double wide;
        memcpy(&wide, from, sizeof wide);
        return wide;
    }
    uint16_t upper;
    memcpy(&upper, from, sizeof upper);
#ifdef __F16C__
    if (dtype == PARITY_F16)
        return _cvtsh_ss(upper);
#endif
    if (dtype == PARITY_F16)
        return element_load(from, dtype, 0);
    uint32_t bits = (uint32_t)upper << 16;
    float value;
    memcpy(&value, dtype == PARITY_F32 ? from : &bits, sizeof value);
    return value;
}

#if defined(ONE_LANE)
#include "framework/tensor/simd/one_lane.h"
#elif defined(EIGHT_LANES)
#include "framework/tensor/simd/avx512.h"
#elif defined(PARITY_HAVE_AVX2)
#include "framework/tensor/simd/avx2.h"
#else
#include "framework/tensor/simd/neon.h"
#endif

/* function(dtype, ...), with a copy of a SPECIALISED function for each of f32, f16 and bf16. */
#define FOR_NARROW_DTYPE(function, dtype, ...)                                                     \
    ((dtype) == PARITY_F32   ? function(PARITY_F32, __VA_ARGS__)                                   \
     : (dtype) == PARITY_F16 ? function(PARITY_F16, __VA_ARGS__)                                   \
                             : function(PARITY_BF16, __VA_ARGS__))

/* Likewise, and for f64. */
#define FOR_DTYPE(function, dtype, ...)                                                            \
    ((dtype) == PARITY_F64 ? function(PARITY_F64, __VA_ARGS__)                                     \
                           : FOR_NARROW_DTYPE(function, dtype, __VA_ARGS__))

/* With memcpy instead, GCC passes the values through integer vectors and copies them. */
typedef doubles unaligned_doubles __attribute__((aligned(1), may_alias));

static inline doubles load_f64(const void *from)
{
    return *(const unaligned_doubles *)from;
}

static inline void store_f64(void *to, doubles x)
{
    *(unaligned_doubles *)to = x;
}

/* DOUBLE_LANES values of f64, f32, f16 or bf16. */
SPECIALISED doubles load_doubles(const void *from, parity_dtype dtype)
{
    return dtype == PARITY_F64 ? load_f64(from) : load_widened(from, dtype);
}

#ifndef ONE_LANE
/* From f32, f16 or bf16. */
SPECIALISED floats load_floats(const void *from, parity_dtype dtype)
{
    floats x;
    half_bits codes;
    if (dtype == PARITY_F32) {
        memcpy(&x, from, sizeof x);
        return x;
    }
    memcpy(&codes, from, sizeof codes);
    return dtype == PARITY_F16 ? from_f16(codes) : from_bf16(codes);
}
#endif

#if !defined(ONE_LANE) && !defined(EIGHT_LANES)
/* To f32, f16 or bf16, rounding to nearest-even. A NaN must be quiet and have no payload. */
SPECIALISED void store_floats(void *to, parity_dtype dtype, floats x)
{
    if (dtype == PARITY_F32) {
        memcpy(to, &x, sizeof x);
        return;
    }
    float_bits bits = (float_bits)x;
    half_bits codes =
        dtype == PARITY_F16 ? to_f16(x) : upper_halves(bits + ((bits >> 16 & 1) + 0x7fff));
    memcpy(to, &codes, sizeof codes);
}

/* Rounds to odd at 12 fraction bits, two more than f16 has, so that a second rounding to f16 or
 * bf16 is as good as one. A float holds that exactly from 2^-137 up; bf16 ends at 2^-134. */
static inline doubles round_to_odd_for_halves(doubles x)
{
    const uint64_t dropped = (UINT64_C(1) << 40) - 1;
    double_bits bits = (double_bits)x;
    return (doubles)((bits | ((bits & dropped) + dropped)) & ~dropped);
}

/* FLOAT_LANES doubles, as floats that store_floats rounds to `dtype` as if in one step. */
SPECIALISED floats load_f64_for(const void *from, parity_dtype dtype)
{
    doubles first = load_f64(from), second = load_f64((const char *)from + sizeof first);
    return dtype == PARITY_F32
               ? to_floats(first, second)
               : to_floats(round_to_odd_for_halves(first), round_to_odd_for_halves(second));
}
#endif

/* Subtracting +0 changes no value, not even -0. */
static inline doubles broadcast(double value)
{
    return value - (doubles){0};
}

static inline doubles absolute(doubles x)
{
    return (doubles)((double_bits)x & (uint64_t)INT64_MAX);
}

/* These give all ones in the lanes where they hold. The first holds for NaN too. */
static inline double_bits is_nonzero(doubles x)
{
    return (double_bits)(x != 0);
}

/* NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself */
static inline double_bits is_nan(doubles x)
{
    return (double_bits)(x != x);
}

static inline float_bits is_nan_float(floats x)
{
    return (float_bits)(x != x);
}
/* NOLINTEND(misc-redundant-expression) */

static inline double_bits is_finite(doubles x)
{
    return (double_bits)(absolute(x) < __builtin_inf());
}

#endif
