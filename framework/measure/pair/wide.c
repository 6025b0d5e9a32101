#include "framework/measure/pair/wide.h"

struct wide wide_quotient(struct wide dividend, struct wide divisor)
{
    struct wide a = wide_normalised(dividend), b = wide_normalised(divisor);
    return (struct wide){a.fraction / b.fraction, a.exponent - b.exponent};
}

double wide_root(struct wide number)
{
    int odd = number.exponent % 2;
    return ldexp(sqrt(ldexp(number.fraction, odd)), (number.exponent - odd) / 2);
}
