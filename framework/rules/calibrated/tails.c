#include "framework/rules/calibrated/tails.h"

#include <math.h>

/* Chernoff's bound on the F distribution: for f >= 1, P(F(a, b) >= f) <= exp(-surprise). */
static double surprise(double a, double b, double f)
{
    return (a + b) / 2 * log1p(a * (f - 1) / (a + b)) - a / 2 * log(f);
}

double tail_ratio(double tested, double known, double chance)
{
    double needed = -log(chance), low = 0, high = 256; /* logarithms of f */
    for (int step = 0; step < 24; step++) {
        double middle = (low + high) / 2;
        *(surprise(tested, known, exp(middle)) < needed ? &low : &high) = middle;
    }
    return exp(high / 2);
}
