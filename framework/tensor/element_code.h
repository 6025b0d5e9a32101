/* The bits of the element that is nearest to a value. */
#ifndef FRAMEWORK_TENSOR_ELEMENT_CODE_H
#define FRAMEWORK_TENSOR_ELEMENT_CODE_H

#include "framework/tensor/element_value.h"

/* What a magnitude beyond the finite ones becomes. */
PORTABLE uint64_t overflow_code(const struct dtype_info *info)
{
    return dtype_last_code(info) + (info->specials != SPECIALS_NONE);
}

/* There is no zero, and halves round up. */
PORTABLE uint64_t narrow_to_power(uint64_t wide, const struct dtype_info *info)
{
    int exponent = (int)((wide + F64_QUIET) >> F64_FRACTION) - F64_BIAS + info->bias;
    return exponent < 0 ? 0 : exponent > UINT8_MAX ? UINT8_MAX : (uint64_t)exponent;
}

PORTABLE uint64_t narrow_magnitude(uint64_t wide, const struct dtype_info *info)
{
    if (wide > F64_INFINITY && info->specials == SPECIALS_IEEE)
        return overflow_code(info) | UINT64_C(1) << (info->fraction_bits - 1);
    int exponent = (int)(wide >> F64_FRACTION) - F64_BIAS + info->bias;
    int dropped = F64_FRACTION - info->fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > F64_FRACTION + 1)
        return 0;
    uint64_t significand = (wide & low_bits(F64_FRACTION)) | UINT64_C(1) << F64_FRACTION;
    uint64_t odd = (significand >> dropped) & 1;
    uint64_t code = (significand + low_bits(dropped - 1) + odd) >> dropped;
    /* The significand's leading bit, and any carry out of it, add to the exponent field. */
    if (exponent > 1)
        code += (uint64_t)(exponent - 1) << info->fraction_bits;
    return code < overflow_code(info) ? code : overflow_code(info);
}

/* Of a real floating-point dtype. */
PORTABLE uint64_t element_code(double value, const struct dtype_info *info)
{
    uint64_t wide = bits_of(value);
    if (info->component == PARITY_F64)
        return wide;
    if (info->component == PARITY_F8_E8M0)
        return narrow_to_power(wide & low_bits(63), info);
    uint64_t code = narrow_magnitude(wide & low_bits(63), info);
    if (code == 0 && info->specials == SPECIALS_MINUS_ZERO_IS_NAN)
        return 0;
    return (wide >> 63) << sign_place(info) | code;
}

#endif
