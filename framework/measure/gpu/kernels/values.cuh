/* Reads the values of a stretch, whatever their dtype. */
#pragma once

#include "framework/device/kernel.cuh"
#include "framework/measure/gpu/jobs.h"
#include "framework/tensor/element_value.h"

DEVICE_INLINE uint64_t load_bits(const gpu_values &from, unsigned index)
{
    NOTE_LOAD(static_cast<const char *>(from.data) + size_t(index) * from.info.size);
    return from.info.size == 4   ? static_cast<const uint32_t *>(from.data)[index]
           : from.info.size == 2 ? static_cast<const uint16_t *>(from.data)[index]
           : from.info.size == 8 ? static_cast<const uint64_t *>(from.data)[index]
                                 : static_cast<const uint8_t *>(from.data)[index];
}

DEVICE_CALL double decode_rare(uint64_t bits, const struct dtype_info *info)
{
    return element_value(bits, info);
}

DEVICE_INLINE double decode(const gpu_values &from, uint64_t bits)
{
    switch (from.info.component) {
    case PARITY_F64:
        return double_of(bits);
    case PARITY_F32:
        return __uint_as_float(unsigned(bits));
    case PARITY_BF16:
        return __uint_as_float(unsigned(bits) << 16);
    case PARITY_F16:
        return __half2float(__ushort_as_half((unsigned short)bits));
    default:
        return decode_rare(bits, &from.info);
    }
}

DEVICE_INLINE double load_value(const gpu_values &from, unsigned index)
{
    return decode(from, load_bits(from, index));
}

DEVICE_INLINE double load_real(const gpu_values &from, unsigned element)
{
    return load_value(from, element * from.parts);
}

DEVICE_INLINE double load_imaginary(const gpu_values &from, unsigned element)
{
    return from.parts == 2 ? load_value(from, 2 * element + 1) : 0;
}

DEVICE_INLINE bool is_masked(const gpu_stretch &stretch, unsigned element)
{
    return stretch.presence && stretch.presence[element] != PRESENT;
}
