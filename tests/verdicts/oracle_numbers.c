/* The dtypes, decoded from their bits. A long double holds any value, and any square, of them. */
#include "tests/verdicts/oracle.h"

#include <float.h>
#include <math.h>
#include <string.h>

const struct format *format_of(parity_dtype dtype)
{
    static const struct format formats[] = {
        [PARITY_F64] = {8, 1, 52, -1022, DBL_MAX, 1e-7, 1e-7},
        [PARITY_C128] = {16, 2, 52, -1022, DBL_MAX, 1e-7, 1e-7},
        [PARITY_F32] = {4, 1, 23, -126, FLT_MAX, 1e-5, 1.3e-6},
        [PARITY_C64] = {8, 2, 23, -126, FLT_MAX, 1e-5, 1.3e-6},
        [PARITY_F16] = {2, 1, 10, -14, 65504, 1e-5, 1e-3},
        [PARITY_BF16] = {2, 1, 7, -126, 0x1.fep127, 1e-5, 1.6e-2},
        [PARITY_F8_E4M3] = {1, 1, 3, -6, 448, 0, 0},
        [PARITY_F8_E5M2] = {1, 1, 2, -14, 57344, 0, 0},
        [PARITY_I8] = {.size = 1, .parts = 1},
        [PARITY_I16] = {.size = 2, .parts = 1},
        [PARITY_I32] = {.size = 4, .parts = 1},
        [PARITY_I64] = {.size = 8, .parts = 1},
        [PARITY_U8] = {.size = 1, .parts = 1},
        [PARITY_U16] = {.size = 2, .parts = 1},
        [PARITY_U32] = {.size = 4, .parts = 1},
        [PARITY_U64] = {.size = 8, .parts = 1},
        [PARITY_BOOL] = {.size = 1, .parts = 1},
    };
    return &formats[dtype];
}

static size_t part_size(const struct format *format)
{
    return (size_t)(format->parts == 2 ? format->size / 2 : format->size);
}

static uint64_t sign_bit(const struct format *format)
{
    return UINT64_C(1) << (8 * part_size(format) - 1) % 64;
}

static long double float_of(uint64_t bits, parity_dtype dtype)
{
    const struct format *format = format_of(dtype);
    uint64_t sign = sign_bit(format);
    uint64_t one = UINT64_C(1) << format->fraction_bits, fraction = bits % one;
    int field = (int)(bits % sign / one);
    long double size =
        ldexpl(field ? one + fraction : fraction,
               format->least_exponent + (field ? field - 1 : 0) - format->fraction_bits);
    if (size > format->largest)
        size = fraction ? NAN : INFINITY;
    return bits & sign ? -size : size;
}

static long double part_at(const unsigned char *bytes, parity_dtype dtype, uint64_t index)
{
    const struct format *format = format_of(dtype);
    size_t size = part_size(format);
    uint64_t bits = 0;
    memcpy(&bits, bytes + index * size, size);
    if (format->fraction_bits)
        return float_of(bits, dtype);
    if (dtype == PARITY_BOOL)
        return bits != 0;
    bool is_negative = dtype <= PARITY_I64 && bits & sign_bit(format);
    return is_negative ? bits - ldexpl(1, 8 * (int)size) : bits;
}

struct number number_at(const unsigned char *bytes, parity_dtype dtype, uint64_t index)
{
    if (format_of(dtype)->parts == 1)
        return (struct number){part_at(bytes, dtype, index), 0};
    return (struct number){part_at(bytes, dtype, 2 * index), part_at(bytes, dtype, 2 * index + 1)};
}
