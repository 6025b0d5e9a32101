#include "framework/reduce/accumulator/accumulator.h"

#include "framework/reduce/bits.h"

enum { MOST_PENDING = 1 << 29 };

static const int64_t LIMB_BASE = INT64_C(1) << LIMB_BITS;

/* A double as significand * 2^exponent. `special` is its SEEN_ bits if it is not finite. */
struct parts {
    uint64_t significand;
    int exponent;
    bool negative;
    unsigned special;
};

static inline struct parts take_apart(double value)
{
    uint64_t bits = bits_of(value);
    int field = (int)(bits >> F64_FRACTION_BITS) & F64_SPECIAL_FIELD;
    struct parts parts = {bits & (F64_HIDDEN_BIT - 1), F64_LOWEST_EXPONENT, bits >> 63, 0};
    if (field == F64_SPECIAL_FIELD && parts.significand)
        parts.special = SEEN_NAN;
    else if (field == F64_SPECIAL_FIELD)
        parts.special = parts.negative ? SEEN_MINUS_INFINITY : SEEN_PLUS_INFINITY;
    if (field) {
        parts.significand |= F64_HIDDEN_BIT;
        parts.exponent += field - 1;
    }
    return parts;
}

static inline void cover(parity_accumulator *total, int first, int end)
{
    if (total->first == total->end)
        total->first = total->end = first;
    while (total->first > first)
        total->limbs[--total->first] = 0;
    while (total->end < end)
        total->limbs[total->end++] = 0;
}

/* Leaves every limb below 2^32 in magnitude, with either sign. */
static void pass_carries(parity_accumulator *total)
{
    int64_t carry = 0;
    for (int i = total->first; i < total->end; i++) {
        int64_t limb = total->limbs[i] + carry;
        carry = limb / LIMB_BASE;
        total->limbs[i] = limb % LIMB_BASE;
    }
    if (carry)
        total->limbs[total->end++] = carry;
    total->pending = 1;
    if (total->end == LIMB_COUNT) {
        accumulator_clear(total);
        total->seen = SEEN_NAN;
    }
}

/* Adds or subtracts bits * 2^exponent. */
static void accumulator_add_scaled(parity_accumulator *total, uint64_t bits, int exponent,
                                   bool negative)
{
    if (!bits)
        return;
    int at = (exponent - LOWEST_EXPONENT) / LIMB_BITS;
    uint128 shifted = (uint128)bits << ((unsigned)(exponent - LOWEST_EXPONENT) % LIMB_BITS);
    int64_t sign = 1 - 2 * (int64_t)negative;
    cover(total, at, at + 3);
    total->limbs[at] += sign * (uint32_t)shifted;
    total->limbs[at + 1] += sign * (uint32_t)(shifted >> LIMB_BITS);
    total->limbs[at + 2] += sign * (uint32_t)(shifted >> (2 * LIMB_BITS));
    if (++total->pending >= MOST_PENDING)
        pass_carries(total);
}

void accumulator_add(parity_accumulator *total, double term)
{
    struct parts parts = take_apart(term);
    if (parts.special) {
        total->seen |= parts.special;
        return;
    }
    total->seen |= !parts.significand && parts.negative ? SEEN_MINUS_ZERO : SEEN_OTHER_FINITE;
    accumulator_add_scaled(total, parts.significand, parts.exponent, parts.negative);
}

void accumulator_add_product(parity_accumulator *total, double x, double y)
{
    struct parts a = take_apart(x), b = take_apart(y);
    uint128 product = (uint128)a.significand * b.significand;
    bool negative = a.negative != b.negative;
    if (a.special == SEEN_NAN || b.special == SEEN_NAN || ((a.special || b.special) && !product)) {
        total->seen |= SEEN_NAN;
    } else if (a.special || b.special) {
        total->seen |= negative ? SEEN_MINUS_INFINITY : SEEN_PLUS_INFINITY;
    } else {
        int exponent = a.exponent + b.exponent;
        total->seen |= !product && negative ? SEEN_MINUS_ZERO : SEEN_OTHER_FINITE;
        accumulator_add_scaled(total, (uint64_t)product, exponent, negative);
        accumulator_add_scaled(total, (uint64_t)(product >> 64), exponent + 64, negative);
    }
}

void accumulator_merge(parity_accumulator *total, const parity_accumulator *other)
{
    total->seen |= other->seen;
    if (other->first == other->end)
        return;
    cover(total, other->first, other->end);
    for (int i = other->first; i < other->end; i++)
        total->limbs[i] += other->limbs[i];
    pass_carries(total);
}

/* Writes the digits of sign * total. False if that number is negative. */
static bool write_digits(const parity_accumulator *total, int64_t sign, struct magnitude *magnitude)
{
    int64_t carry = 0;
    for (int i = total->first; i < total->end; i++) {
        int64_t limb = sign * total->limbs[i] + carry;
        magnitude->digits[i] = (uint32_t)limb;
        carry = limb >> LIMB_BITS;
    }
    magnitude->digits[total->end] = (uint32_t)carry;
    return carry >= 0;
}

void accumulator_magnitude(const parity_accumulator *total, struct magnitude *magnitude)
{
    magnitude->negative = !write_digits(total, 1, magnitude);
    if (magnitude->negative)
        write_digits(total, -1, magnitude);
    int first = total->first, end = total->end + 1;
    while (end > first && !magnitude->digits[end - 1])
        end--;
    while (first < end && !magnitude->digits[first])
        first++;
    magnitude->first = first;
    magnitude->end = end;
}
