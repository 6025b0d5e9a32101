/* Sums of products with an exponent of their own, so that no norm overflows or underflows. */
#ifndef FRAMEWORK_MEASURE_PAIR_WIDE_H
#define FRAMEWORK_MEASURE_PAIR_WIDE_H

#include "framework/base/portable.h"

#include <math.h>
#include <stdbool.h>

/* fraction * 2^exponent. Starts as {0}. */
struct wide {
    double fraction;
    int exponent;
};

/* Whether 2^56 products of such magnitudes add up in a plain double, without loss to underflow. */
PORTABLE bool wide_is_needless(double magnitude)
{
    return magnitude <= 0x1p300 && (magnitude >= 0x1p-300 || magnitude == 0);
}

PORTABLE struct wide wide_normalised(struct wide number)
{
    int exponent = 0;
    double fraction = frexp(number.fraction, &exponent);
    return (struct wide){fraction, number.exponent + exponent};
}

/* Of finite factors. */
PORTABLE struct wide wide_product(double x, double y)
{
    if (wide_is_needless(fabs(x)) && wide_is_needless(fabs(y)))
        return (struct wide){x * y, 0};
    struct wide a = wide_normalised((struct wide){x, 0}), b = wide_normalised((struct wide){y, 0});
    return (struct wide){a.fraction * b.fraction, a.exponent + b.exponent};
}

PORTABLE void wide_add(struct wide *sum, struct wide term)
{
    if (sum->exponent == term.exponent || term.fraction == 0) {
        sum->fraction += term.fraction;
    } else if (sum->fraction == 0) {
        *sum = term;
    } else {
        struct wide a = wide_normalised(*sum), b = wide_normalised(term);
        int top = a.exponent > b.exponent ? a.exponent : b.exponent;
        sum->fraction = ldexp(a.fraction, a.exponent - top) + ldexp(b.fraction, b.exponent - top);
        sum->exponent = top;
    }
}

PORTABLE double wide_value(struct wide number)
{
    return number.exponent ? ldexp(number.fraction, number.exponent) : number.fraction;
}

PORTABLE struct wide wide_quotient(struct wide dividend, struct wide divisor)
{
    struct wide a = wide_normalised(dividend), b = wide_normalised(divisor);
    return (struct wide){a.fraction / b.fraction, a.exponent - b.exponent};
}

PORTABLE double wide_root(struct wide number)
{
    int odd = number.exponent % 2;
    return ldexp(sqrt(ldexp(number.fraction, odd)), (number.exponent - odd) / 2);
}

#endif
