#include "framework/reduce/accumulator/rounding.h"

#include "framework/reduce/bits.h"

#include <math.h>

enum { LEADING_BITS = 126 };

/* (bits + f) * 2^exponent, where 0 < f < 1 if `inexact`, and else f = 0. */
struct leading {
    uint128 bits;
    int exponent;
    bool negative, inexact;
};

static int width_of(uint128 bits)
{
    uint64_t high = (uint64_t)(bits >> 64);
    return high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)bits);
}

/* The first LEADING_BITS of the finite part, or no bits if that is zero. */
static struct leading leading_bits(const parity_accumulator *total)
{
    struct magnitude magnitude;
    accumulator_magnitude(total, &magnitude);
    if (magnitude.first == magnitude.end)
        return (struct leading){0};
    int at = magnitude.end - 1;
    int shift = LEADING_BITS - width_of(magnitude.digits[at]);
    struct leading value = {.exponent = LOWEST_EXPONENT + LIMB_BITS * at - shift,
                            .negative = magnitude.negative};
    for (; at >= magnitude.first && shift >= 0; at--, shift -= LIMB_BITS)
        value.bits |= (uint128)magnitude.digits[at] << shift;
    if (at >= magnitude.first) {
        uint64_t digit = magnitude.digits[at];
        value.bits |= digit >> -shift;
        value.inexact = at > magnitude.first || (digit >> -shift << -shift) != digit;
    }
    return value;
}

/* The fraction f cannot change the integer part of a quotient or a root, of which at least 60
 * bits remain. */
static struct leading divide(struct leading value, uint64_t divisor)
{
    value.inexact |= value.bits % divisor != 0;
    value.bits /= divisor;
    return value;
}

static struct leading square_root(struct leading value)
{
    if (value.exponent % 2) {
        value.inexact |= (bool)(value.bits & 1);
        value.bits >>= 1;
        value.exponent++;
    }
    /* One Newton step from 50 good bits lands on the integer root or just above it. */
    uint64_t root = (uint64_t)(sqrt((double)(uint64_t)(value.bits >> 64)) * 0x1p32);
    root = (uint64_t)((root + value.bits / root) / 2);
    while ((uint128)root * root > value.bits)
        root--;
    value.inexact |= (uint128)root * root != value.bits;
    value.bits = root;
    value.exponent /= 2;
    return value;
}

/* The value must have more bits than a double. */
static double round_leading(struct leading value, bool to_odd)
{
    int dropped = width_of(value.bits) - (F64_FRACTION_BITS + 1);
    if (value.exponent + dropped < F64_LOWEST_EXPONENT)
        dropped = F64_LOWEST_EXPONENT - value.exponent;
    uint64_t field = (uint64_t)(value.exponent + dropped - F64_LOWEST_EXPONENT);
    uint64_t sign = value.negative ? F64_SIGN_BIT : 0;
    if (field >= F64_SPECIAL_FIELD - 1)
        return value.negative ? -INFINITY : INFINITY;
    if (dropped >= 128)
        return double_of(sign | to_odd);
    uint64_t kept = (uint64_t)(value.bits >> dropped);
    uint128 rest = value.bits << (128 - dropped);
    bool half = rest >> 127, sticky = value.inexact || rest << 1;
    kept = to_odd ? kept | (half || sticky) : kept + (half && (sticky || kept % 2));
    /* The leading bit, and any carry out of it, add to the exponent field. */
    return double_of(sign | ((field << F64_FRACTION_BITS) + kept));
}

static double finish_nonzero(struct leading value, struct finish finish)
{
    if (finish.step == FINISH_ROOT && value.negative)
        return NAN;
    if (finish.step == FINISH_ROOT)
        value = square_root(value);
    if (finish.step == FINISH_QUOTIENT)
        value = divide(value, finish.divisor);
    return round_leading(value, finish.dtype != PARITY_F64);
}

static bool is_not_finite(const parity_accumulator *total, struct finish finish)
{
    return (total->seen & SEEN_NAN) || (finish.step == FINISH_QUOTIENT && !finish.divisor);
}

double accumulator_to_double(const parity_accumulator *total, struct finish finish)
{
    if (is_not_finite(total, finish)) {
        unsigned special = total->seen & SEEN_NAN;
        if (finish.step == FINISH_QUOTIENT && !finish.divisor)
            return NAN;
        if (special == SEEN_MINUS_INFINITY && finish.step != FINISH_ROOT)
            return -INFINITY;
        return special == SEEN_PLUS_INFINITY ? INFINITY : NAN;
    }
    struct leading value = leading_bits(total);
    if (!value.bits)
        return total->seen == SEEN_MINUS_ZERO ? -0.0 : 0.0;
    return finish_nonzero(value, finish);
}

void double_round(double sum, parity_dtype dtype, void *out)
{
    if (dtype == PARITY_F64)
        memcpy(out, &sum, sizeof sum);
    else if (dtype == PARITY_F32)
        memcpy(out, &(float){(float)sum}, sizeof(float));
    else
        element_store(out, dtype, 0, sum);
}

void accumulator_round(const parity_accumulator *total, struct finish finish, void *out)
{
    double_round(accumulator_to_double(total, finish), finish.dtype, out);
}

/* Every finish is monotonic, so the ends of an interval decide. */
static bool round_if_alike(double low, double high, parity_dtype dtype, void *out)
{
    uint64_t from = 0, to = 0;
    double_round(low, dtype, &from);
    double_round(high, dtype, &to);
    if (from == to)
        memcpy(out, &from, size_of(dtype));
    return from == to;
}

/* The margin's excess covers its own rounding, that of the ends, and that of their roots. */
bool double_round_if_certain(double sum, double error, struct finish finish, void *out)
{
    double margin = error * 1.01 + fabs(sum) * 0x1p-50, low = sum - margin, high = sum + margin;
    if (finish.step == FINISH_ROOT)
        return low > 0 && round_if_alike(sqrt(low), sqrt(high), finish.dtype, out);
    return round_if_alike(low, high, finish.dtype, out);
}

bool accumulator_round_if_certain(const parity_accumulator *total, double error,
                                  struct finish finish, void *out)
{
    if (error == 0 || is_not_finite(total, finish)) {
        accumulator_round(total, finish, out);
        return true;
    }
    struct leading low = leading_bits(total), high = low;
    int margin_bits = exponent_above(error) - low.exponent;
    if (!low.bits || !isfinite(error) || margin_bits > LEADING_BITS - 4)
        return false;
    uint128 margin = (uint128)1 << (margin_bits > 0 ? margin_bits : 0);
    low.bits -= margin;
    high.bits += margin;
    return round_if_alike(finish_nonzero(low, finish), finish_nonzero(high, finish), finish.dtype,
                          out);
}
