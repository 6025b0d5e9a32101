/* Sums of products with an exponent of their own, so that no norm overflows or underflows. */
#ifndef FRAMEWORK_MEASURE_PAIR_WIDE_H
#define FRAMEWORK_MEASURE_PAIR_WIDE_H

#include <stdbool.h>

/* fraction * 2^exponent. Starts as {0}. */
struct wide {
    double fraction;
    int exponent;
};

/* Whether 2^56 products of such magnitudes add up in a plain double, without loss to underflow. */
static inline bool wide_is_needless(double magnitude)
{
    return magnitude <= 0x1p300 && (magnitude >= 0x1p-300 || magnitude == 0);
}

/* Of finite factors. */
struct wide wide_product(double x, double y);
void wide_add(struct wide *sum, struct wide term);
struct wide wide_quotient(struct wide dividend, struct wide divisor);

double wide_value(struct wide number);
double wide_root(struct wide number);

#endif
