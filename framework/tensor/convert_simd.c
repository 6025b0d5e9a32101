/* Every conversion passes through a vector of floats. */
#include "framework/tensor/convert_kernels.h"

#include "framework/tensor/simd/simd.h"

static floats without_payload(floats x)
{
    float_bits quiet = ((float_bits)x & ~(uint32_t)INT32_MAX) | F32_QUIET_NAN;
    return choose_floats(is_nan_float(x), (floats)quiet, x);
}

static floats load_e4m3(const char *from)
{
    enum { SIGN = 0x8000, MAGNITUDE = 0x7f << 7 };
    half_bits codes = load_bytes(from), halves = codes >> 1 & MAGNITUDE;
    half_bits nan = (half_bits)(halves == MAGNITUDE) >> 1;
    return from_f16(halves | nan | (codes & SIGN)) * 0x1p8F; /* the biases' gap */
}

SPECIALISED floats load(const char *from, parity_dtype dtype, parity_dtype destination)
{
    switch (dtype) {
    case PARITY_F64:
        return load_f64_for(from, destination);
    case PARITY_F8_E5M2:
        return from_f16(load_bytes(from));
    case PARITY_F8_E4M3:
        return load_e4m3(from);
    default:
        return load_floats(from, dtype);
    }
}

SPECIALISED void store(char *to, parity_dtype dtype, floats x)
{
    if (dtype == PARITY_F64) {
        store_f64(to, first_half(x));
        store_f64(to + sizeof x, second_half(x));
    } else {
        store_floats(to, dtype, x);
    }
}

SPECIALISED size_t convert_pair(parity_dtype to_dtype, char *to, const char *from,
                                parity_dtype from_dtype, size_t count)
{
    size_t to_size = dtype_info(to_dtype)->size, from_size = dtype_info(from_dtype)->size, at = 0;
    for (; count - at >= FLOAT_LANES; at += FLOAT_LANES) {
        floats x = load(from + at * from_size, from_dtype, to_dtype);
        if (__builtin_expect(any_lane(is_nan_float(x)), 0))
            x = without_payload(x);
        store(to + at * to_size, to_dtype, x);
    }
    return at;
}

SPECIALISED size_t convert_from(parity_dtype from_dtype, char *to, parity_dtype to_dtype,
                                const char *from, size_t count)
{
    return FOR_DTYPE(convert_pair, to_dtype, to, from, from_dtype, count);
}

static bool is_wide_float(parity_dtype dtype)
{
    return dtype_info(dtype)->kind == DTYPE_FLOAT && dtype_info(dtype)->size > 1;
}

size_t SIMD(convert)(void *to, parity_dtype to_dtype, const void *from, parity_dtype from_dtype,
                     size_t count)
{
    if (!is_wide_float(to_dtype) || (to_dtype == PARITY_F64 && from_dtype == PARITY_F64))
        return 0;
    if (from_dtype == PARITY_F8_E4M3)
        return convert_from(PARITY_F8_E4M3, to, to_dtype, from, count);
    if (from_dtype == PARITY_F8_E5M2)
        return convert_from(PARITY_F8_E5M2, to, to_dtype, from, count);
    if (!is_wide_float(from_dtype))
        return 0;
    return FOR_DTYPE(convert_from, from_dtype, to, to_dtype, from, count);
}
