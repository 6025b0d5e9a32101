#include "framework/measure/pair/wide.h"

#include <math.h>

static struct wide normalised(struct wide number)
{
    int exponent = 0;
    double fraction = frexp(number.fraction, &exponent);
    return (struct wide){fraction, number.exponent + exponent};
}

struct wide wide_product(double x, double y)
{
    if (wide_is_needless(fabs(x)) && wide_is_needless(fabs(y)))
        return (struct wide){x * y, 0};
    struct wide a = normalised((struct wide){x, 0}), b = normalised((struct wide){y, 0});
    return (struct wide){a.fraction * b.fraction, a.exponent + b.exponent};
}

void wide_add(struct wide *sum, struct wide term)
{
    if (sum->exponent == term.exponent || term.fraction == 0) {
        sum->fraction += term.fraction;
    } else if (sum->fraction == 0) {
        *sum = term;
    } else {
        struct wide a = normalised(*sum), b = normalised(term);
        int top = a.exponent > b.exponent ? a.exponent : b.exponent;
        sum->fraction = ldexp(a.fraction, a.exponent - top) + ldexp(b.fraction, b.exponent - top);
        sum->exponent = top;
    }
}

struct wide wide_quotient(struct wide dividend, struct wide divisor)
{
    struct wide a = normalised(dividend), b = normalised(divisor);
    return (struct wide){a.fraction / b.fraction, a.exponent - b.exponent};
}

double wide_value(struct wide number)
{
    return ldexp(number.fraction, number.exponent);
}

double wide_root(struct wide number)
{
    int odd = number.exponent % 2;
    return ldexp(sqrt(ldexp(number.fraction, odd)), (number.exponent - odd) / 2);
}
