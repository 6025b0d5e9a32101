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

SPECIALISED size_t convert_pair(char *to, parity_dtype to_dtype, const char *from,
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

SPECIALISED size_t convert_from(char *to, parity_dtype to_dtype, const char *from,
                                parity_dtype from_dtype, size_t count)
{
    switch (to_dtype) {
    case PARITY_F64:
        return from_dtype == PARITY_F64 ? 0 : convert_pair(to, PARITY_F64, from, from_dtype, count);
    case PARITY_F32:
        return convert_pair(to, PARITY_F32, from, from_dtype, count);
    case PARITY_F16:
        return convert_pair(to, PARITY_F16, from, from_dtype, count);
    case PARITY_BF16:
        return convert_pair(to, PARITY_BF16, from, from_dtype, count);
    default:
        return 0;
    }
}

size_t SIMD(convert)(void *to, parity_dtype to_dtype, const void *from, parity_dtype from_dtype,
                     size_t count)
{
    switch (from_dtype) {
    case PARITY_F64:
        return convert_from(to, to_dtype, from, PARITY_F64, count);
    case PARITY_F32:
        return convert_from(to, to_dtype, from, PARITY_F32, count);
    case PARITY_F16:
        return convert_from(to, to_dtype, from, PARITY_F16, count);
    case PARITY_BF16:
        return convert_from(to, to_dtype, from, PARITY_BF16, count);
    case PARITY_F8_E4M3:
        return convert_from(to, to_dtype, from, PARITY_F8_E4M3, count);
    case PARITY_F8_E5M2:
        return convert_from(to, to_dtype, from, PARITY_F8_E5M2, count);
    default:
        return 0;
    }
}
