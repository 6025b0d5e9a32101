/* The operations of simd.h on single doubles. avx2.h says what each does. */
#ifndef FRAMEWORK_TENSOR_SIMD_ONE_LANE_H
#define FRAMEWORK_TENSOR_SIMD_ONE_LANE_H

SPECIALISED doubles load_widened(const void *from, parity_dtype dtype)
{
    return (doubles){load_one(from, dtype)};
}

static inline doubles smaller(doubles a, doubles b)
{
    return (doubles){a[0] < b[0] ? a[0] : b[0]};
}

static inline doubles larger(doubles a, doubles b)
{
    return (doubles){a[0] > b[0] ? a[0] : b[0]};
}

static inline doubles choose(double_bits mask, doubles a, doubles b)
{
    return mask[0] ? a : b;
}

static inline uint32_t sign_bits(doubles x)
{
    return (uint32_t)(((double_bits)x)[0] >> 63);
}

#endif
