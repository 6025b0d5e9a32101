/* A fixed-point number wide enough for any sum of products of doubles. Integer arithmetic only. */
#ifndef FRAMEWORK_REDUCE_ACCUMULATOR_ACCUMULATOR_H
#define FRAMEWORK_REDUCE_ACCUMULATOR_ACCUMULATOR_H

#include "framework/base/error.h"

#include <numparity/reduce.h>

/* Products lie between 2^-2148 and 2^2048, and 2^62 of them stay below 2^2110. The last limb
 * only catches a sum that has broken that limit. */
enum { LIMB_BITS = 32, LIMB_COUNT = 136, LOWEST_EXPONENT = -2176 };

enum seen {
    SEEN_MINUS_ZERO = 1,
    SEEN_OTHER_FINITE = 2,
    SEEN_PLUS_INFINITY = 4,
    SEEN_MINUS_INFINITY = 8,
    SEEN_NAN = SEEN_PLUS_INFINITY | SEEN_MINUS_INFINITY
};

/* Limb i weighs 2^(LOWEST_EXPONENT + 32 i), and its upper half holds carries that are not passed
 * on yet. Limbs outside [first, end) count as zero and are never read, which keeps short sums
 * cheap. */
struct parity_accumulator {
    int64_t limbs[LIMB_COUNT];
    int first, end;
    uint32_t pending; /* no limb exceeds pending * 2^32 in magnitude */
    unsigned seen;
};

/* The finite part in its one canonical form: digits[first] and digits[end - 1] are not zero. */
struct magnitude {
    uint32_t digits[LIMB_COUNT];
    int first, end;
    bool negative;
};

static inline void accumulator_clear(parity_accumulator *total)
{
    total->first = total->end = 0;
    total->pending = total->seen = 0;
}

void accumulator_add(parity_accumulator *total, double term);
void accumulator_add_product(parity_accumulator *total, double x, double y);
void accumulator_merge(parity_accumulator *total, const parity_accumulator *other);
void accumulator_magnitude(const parity_accumulator *total, struct magnitude *magnitude);

/* Reads what parity_accumulator_serialize wrote. Leaves `total` alone on failure. */
bool accumulator_read(parity_accumulator *total, const unsigned char *bytes, size_t size,
                      parity_error *error);

#endif
