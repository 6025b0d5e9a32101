/* Elements to doubles, which is exact, and values to the bits of an element, rounded once. */
#pragma once

#include "framework/device/kernel.cuh"
#include "framework/reduce/cuda/jobs.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

template <parity_dtype D>
constexpr int element_bits = D == PARITY_F64   ? 64
                             : D == PARITY_F32 ? 32
                                               : 16;
template <parity_dtype D> constexpr int pack_length = PACK_BYTES * 8 / element_bits<D>;

/* Reads only as many low bits as the dtype has. */
template <parity_dtype D> DEVICE_INLINE double widen(uint64_t bits)
{
    if constexpr (D == PARITY_F64)
        return __longlong_as_double((long long)bits);
    else if constexpr (D == PARITY_F32)
        return __uint_as_float(unsigned(bits));
    else if constexpr (D == PARITY_BF16)
        return __uint_as_float(unsigned(bits) << 16);
    else
        return __half2float(__ushort_as_half((unsigned short)bits));
}

template <parity_dtype D> DEVICE_INLINE auto load_bits(const void *data, size_t index)
{
    if constexpr (D == PARITY_F64)
        return static_cast<const uint64_t *>(data)[index];
    else if constexpr (D == PARITY_F32)
        return static_cast<const uint32_t *>(data)[index];
    else
        return static_cast<const uint16_t *>(data)[index];
}

template <parity_dtype D> DEVICE_INLINE double load(const void *data, size_t index)
{
    return widen<D>(load_bits<D>(data, index));
}

/* Element `head` begins the first pack. No kernel may write the data meanwhile. */
template <parity_dtype D> DEVICE_INLINE uint4 load_pack(const void *data, size_t head, size_t pack)
{
    const char *aligned = static_cast<const char *>(data) + head * (element_bits<D> / 8);
    return __ldg(reinterpret_cast<const uint4 *>(aligned) + pack);
}

DEVICE_INLINE double load(const void *data, parity_dtype dtype, size_t index)
{
    return dtype == PARITY_F32    ? load<PARITY_F32>(data, index)
           : dtype == PARITY_BF16 ? load<PARITY_BF16>(data, index)
           : dtype == PARITY_F16  ? load<PARITY_F16>(data, index)
                                  : load<PARITY_F64>(data, index);
}

/* `index` must be known once loops are unrolled, or the pack leaves its registers. */
template <parity_dtype D> DEVICE_INLINE double unpack(uint4 pack, int index)
{
    const unsigned words[4] = {pack.x, pack.y, pack.z, pack.w};
    const int bit = index * element_bits<D>;
    if constexpr (D == PARITY_F64)
        return widen<D>(uint64_t(words[bit / 32 + 1]) << 32 | words[bit / 32]);
    else
        return widen<D>(words[bit / 32] >> bit % 32);
}

DEVICE_INLINE void store(output out, size_t index, uint64_t bits)
{
    if (out.dtype == PARITY_F64)
        static_cast<uint64_t *>(out.data)[index] = bits;
    else if (out.dtype == PARITY_F32)
        static_cast<uint32_t *>(out.data)[index] = uint32_t(bits);
    else
        static_cast<uint16_t *>(out.data)[index] = uint16_t(bits);
}

struct format {
    int fraction_bits, exponent_bits;
};

DEVICE_INLINE format format_of(parity_dtype dtype)
{
    return dtype == PARITY_F64   ? format{52, 11}
           : dtype == PARITY_F32 ? format{23, 8}
           : dtype == PARITY_F16 ? format{10, 5}
                                 : format{7, 8};
}

DEVICE_INLINE uint64_t sign_bits(format to, bool negative)
{
    return uint64_t(negative) << (to.fraction_bits + to.exponent_bits);
}

DEVICE_INLINE uint64_t infinity_bits(format to)
{
    return ((uint64_t(1) << to.exponent_bits) - 1) << to.fraction_bits;
}

DEVICE_INLINE uint64_t nan_bits(format to)
{
    return infinity_bits(to) | uint64_t(1) << (to.fraction_bits - 1);
}

/* Rounds a magnitude to nearest-even. Bit 63 of `digits` is set and is worth 2^exponent; bit 0 is
 * set if anything below it was cut off. */
DEVICE_INLINE uint64_t round_magnitude(format to, uint64_t digits, int exponent)
{
    const int largest = (1 << (to.exponent_bits - 1)) - 1;
    const int smallest = 1 - largest;
    if (exponent > largest)
        return infinity_bits(to);
    const int scale = exponent > smallest ? exponent : smallest;
    const int dropped = 63 - to.fraction_bits + scale - exponent;
    if (dropped > 64)
        return 0;
    const uint64_t kept = digits >> 1 >> (dropped - 1);
    const uint64_t rest = digits << (64 - dropped);
    const bool up = (rest | (kept & 1)) > uint64_t(1) << 63;
    /* The leading bit, and a carry out of the fraction, each add one to the exponent field. */
    return (uint64_t(scale - smallest) << to.fraction_bits) + kept + up;
}

/* A finite double is ±digits * 2^exponent, with digits below 2^53. */
struct decomposed {
    uint64_t digits;
    int exponent;
    bool negative;
};

DEVICE_INLINE decomposed decompose(double value)
{
    const uint64_t bits = uint64_t(__double_as_longlong(value));
    const uint64_t leading = uint64_t(1) << 52;
    const int field = int(bits >> 52) & 0x7ff;
    return {(bits & (leading - 1)) | (field ? leading : 0), (field ? field : 1) - 1075,
            bits >> 63 != 0};
}

DEVICE_INLINE uint64_t round_double(parity_dtype dtype, double value)
{
    if (isnan(value))
        return nan_bits(format_of(dtype));
    if (dtype == PARITY_F64)
        return uint64_t(__double_as_longlong(value));
    if (dtype == PARITY_F32)
        return __float_as_uint(float(value));
    if (dtype == PARITY_BF16)
        return __bfloat16_as_ushort(__double2bfloat16(value));
    return __half_as_ushort(__double2half(value));
}
