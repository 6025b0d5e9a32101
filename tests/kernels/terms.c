#include "tests/kernels/trial.h"

#include <math.h>

static double draw(struct trial *trial, parity_dtype dtype, size_t count)
{
    const struct dtype_info *format = dtype_info(dtype);
    int highest = (1 << (format->exponent_bits - 1)) - 1;
    int lowest = 1 - highest - format->fraction_bits;
    double sign = trial_below(trial, 2) ? -1 : 1;
    double digits = sign * (1 + 0.99 * seeded_uniform(&trial->random));
    bool rare = trial_below(trial, count < 40 ? count : 40 + count * (trial->number % 2)) == 0;
    switch (trial->flavour) {
    case HEAVY_TAILED:
        return ldexp(digits, -(int)trial_below(trial, 3 * (size_t)format->fraction_bits));
    case ANY_EXPONENT:
    case CANCELLING:
        return ldexp(digits, highest - (int)trial_below(trial, (size_t)(highest - lowest)));
    case TIES:
        return rare ? ldexp(sign, lowest)
                    : ldexp(sign, (int)trial_below(trial, 2) * (format->fraction_bits + 1));
    case LARGEST:
        return ldexp(digits, highest / (1 + (int)(trial->number / 4 % 2)));
    case SMALLEST:
        return ldexp(digits,
                     lowest / (1 + (int)(trial->number / 4 % 2)) + (int)trial_below(trial, 4));
    case ZEROS:
        return rare && trial->number / 4 % 2 ? 0.0 : -0.0;
    case NON_FINITE:
        return !rare ? digits : trial_below(trial, 4) ? sign * INFINITY : sign * NAN;
    default:
        return seeded_normal(&trial->random);
    }
}

struct buffer trial_terms(struct trial *trial, parity_dtype dtype, size_t count)
{
    struct buffer terms = trial_buffer(trial, dtype, count);
    size_t mirrored = trial->flavour == CANCELLING ? count / 2 : 0;
    for (size_t i = 0; i < count - mirrored; i++)
        element_store(terms.host, dtype, i, draw(trial, dtype, count));
    for (size_t i = 0; i < mirrored; i++)
        element_store(terms.host, dtype, count - 1 - i, -value_at(terms, i));
    upload(terms);
    return terms;
}
