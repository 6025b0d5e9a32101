/* The table of rules, and the derivation of `reduction`. */
#include "tests/verdicts/oracle.h"

#include <float.h>
#include <math.h>

static struct ruling ruling_of(bool passes, long double figure)
{
    return (struct ruling){.status = passes ? VERDICT_PASS : VERDICT_FAIL, .figure = figure};
}

static long double square(struct number x)
{
    return x.real * x.real + x.imaginary * x.imaginary;
}

static long double modulus(struct number x)
{
    return x.imaginary == 0 ? fabsl(x.real) : sqrtl(square(x));
}

static struct number difference(const struct pairs *pairs, size_t i)
{
    return (struct number){pairs->c[i].real - pairs->b[i].real,
                           pairs->c[i].imaginary - pairs->b[i].imaginary};
}

static long double epsilon(const struct format *format)
{
    return ldexpl(1, -format->fraction_bits);
}

/* For figures that come from long sums. */
static long double leaning(const struct pairs *pairs, long double limit)
{
    return limit * (1 + pairs->lean * 1e-11L) + (limit > 0 ? pairs->lean * 8 * DBL_TRUE_MIN : 0);
}

/* Where doubles and long doubles disagree, either is right. A tie that both see passes. */
static bool is_close(const struct pairs *pairs, size_t i, double atol, double rtol)
{
    struct number b = pairs->b[i], c = pairs->c[i];
    long double distance = modulus(difference(pairs, i)), limit = atol + rtol * modulus(b);
    if (fabsl(distance - limit) > limit * 1e-9L + DBL_MIN)
        return distance <= limit;
    double rounded =
        hypot((double)c.real - (double)b.real, (double)c.imaginary - (double)b.imaginary);
    double rounded_limit = atol + rtol * hypot((double)b.real, (double)b.imaginary);
    if (!isfinite(rounded + rounded_limit))
        return distance <= leaning(pairs, limit);
    return (distance <= limit) == (rounded <= rounded_limit) ? distance <= limit
                                                             : pairs->lean == LENIENT;
}

/* The figure is the share of misses; without `outliers` the least atol that passes; and with the
 * default tolerances the greatest quotient of a difference and its limit. */
struct ruling oracle_fixed(const struct terms *terms, const struct pairs *pairs)
{
    double atol = fmax(terms->atol, 0), rtol = fmax(terms->rtol, 0);
    bool by_default = terms->atol < 0 && terms->rtol < 0;
    if (by_default) {
        atol = fmax(pairs->baseline->atol, pairs->candidate->atol);
        rtol = fmax(pairs->baseline->rtol, pairs->candidate->rtol);
    }
    double misses = 0;
    long double figure = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        long double distance = modulus(difference(pairs, i)),
                    relative = rtol * modulus(pairs->b[i]);
        figure = fmaxl(figure,
                       by_default && atol > 0 ? distance / (atol + relative) : distance - relative);
        misses += !is_close(pairs, i, atol, rtol);
    }
    double share = misses ? misses / (double)pairs->count : 0;
    return ruling_of(share <= fmax(terms->outliers, 0), terms->outliers < 0 ? figure : share);
}

/* How many representable values lie between 0 and x, once x is rounded to one. */
static long double place_of(const struct format *format, long double x)
{
    int exponent =
        x != 0 && ilogbl(x) > format->least_exponent ? ilogbl(x) : format->least_exponent;
    long double binades = ldexpl(exponent - format->least_exponent, format->fraction_bits);
    return copysignl(binades + rintl(ldexpl(fabsl(x), format->fraction_bits - exponent)), x);
}

static long double steps(const struct format *format, long double last, long double b,
                         long double c)
{
    if (b == c)
        return 0;
    long double from = place_of(format, b), to = place_of(format, c);
    return fabsl(from) > last || fabsl(to) > last ? INFINITY : fabsl(to - from);
}

struct ruling oracle_ulp(const struct terms *terms, const struct pairs *pairs)
{
    const struct format *format = pairs->narrower;
    long double most = 0, last = place_of(format, format->largest);
    for (size_t i = 0; i < pairs->count; i++)
        most =
            fmaxl(most, fmaxl(steps(format, last, pairs->b[i].real, pairs->c[i].real),
                              steps(format, last, pairs->b[i].imaginary, pairs->c[i].imaginary)));
    return ruling_of(most <= terms->max, most);
}

/* The figure is the least `bound`, or the least `k`, that passes. */
struct ruling oracle_norm(const struct terms *terms, const struct pairs *pairs)
{
    long double bound = terms->bound, bb = 0, dd = 0;
    if (bound < 0)
        bound = terms->k * epsilon(terms->dtype ? format_of(terms->dtype) : pairs->narrower) *
                (terms->growth < 0 ? 1 : powl(terms->growth, terms->layers + 1 - LAYER));
    for (size_t i = 0; i < pairs->count; i++) {
        bb += square(pairs->b[i]);
        dd += square(difference(pairs, i));
    }
    long double ratio = dd == 0 ? 0 : sqrtl(dd / bb);
    return ruling_of(dd == 0 || ratio <= leaning(pairs, bound),
                     terms->k < 0 ? ratio : ratio / bound * terms->k);
}

/* Of the baseline's totals. A complex element is two. */
struct totals {
    long double count, sum, absolute, squares, fourths, largest;
};

static long double part_of(struct number x, int part)
{
    return part ? x.imaginary : x.real;
}

static struct totals totals_of(const struct pairs *pairs)
{
    struct totals t = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        t.largest = fmaxl(t.largest, modulus(pairs->b[i]));
        for (int part = 0; part < pairs->baseline->parts; part++) {
            long double b = part_of(pairs->b[i], part);
            t = (struct totals){t.count + 1,
                                t.sum + b,
                                t.absolute + fabsl(b),
                                t.squares + b * b,
                                t.fourths + b * b * b * b,
                                t.largest};
        }
    }
    t.count = fmaxl(t.count, 1);
    return t;
}

struct sum_limits {
    long double m, samples;
    long double rms, doubt;         /* the limit on rms(d), and what is added for few elements */
    long double relative, absolute; /* on an element, without the doubt */
};

static struct sum_limits sum_limits_of(const struct terms *terms, const struct pairs *pairs,
                                       struct totals b)
{
    const struct format *accumulator = terms->dtype ? format_of(terms->dtype) : pairs->baseline;
    long double n = terms->terms, u = epsilon(accumulator) / 2;
    long double mean = b.sum / b.count, power = b.squares / b.count;
    long double variance = fmaxl(power - mean * mean, 0);
    long double m =
        terms->magnitude > 0 ? terms->magnitude : sqrtl(mean * mean / n / n + variance / n);
    long double samples =
        power > 0 ? fminl(b.squares * b.squares / b.fourths, 1 + b.count * variance / power) : 1;
    long double p = sqrtl(fmaxl(power, n * m * m));
    long double shared = sqrtl(fmaxl(power - n * m * m, 0) / (n * (n - 1)));
    long double w =
        power > 0 && n > 1 ? fminl(1, fmaxl(powl(b.sum / b.absolute, 2), shared / m)) : 1;
    long double drift = w * n * u + (epsilon(pairs->baseline) + epsilon(pairs->candidate)) / 2;
    long double t = n * ldexpl(u, accumulator->least_exponent) +
                    ldexpl(epsilon(pairs->narrower), pairs->narrower->least_exponent);
    long double rms = drift * sqrtl(power) + (1 + 5 / sqrtl(samples)) * u * sqrtl(n / 3) * p + t;
    long double wider = fminl(rms * powl(100, 1 / b.count), m / 8);
    return (struct sum_limits){.m = m,
                               .samples = samples,
                               .rms = rms,
                               .doubt =
                                   terms->magnitude < 0 && b.count <= 4 ? fmaxl(wider - rms, 0) : 0,
                               .relative = drift + 2.5L * u * sqrtl(n),
                               .absolute = 2.5L * u * sqrtl(n) * fmaxl(b.largest / 2, 2 * p) + t};
}

/* The greatest quotient of a difference and its limit. */
static long double sum_excess(const struct pairs *pairs, const struct sum_limits *limits,
                              long double count, long double doubt)
{
    long double dd = 0, excess = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        dd += square(difference(pairs, i));
        for (int part = 0; part < pairs->baseline->parts; part++) {
            long double limit =
                limits->relative * fabsl(part_of(pairs->b[i], part)) + limits->absolute + doubt;
            excess = fmaxl(excess, fabsl(part_of(difference(pairs, i), part)) / limit);
        }
    }
    return fmaxl(excess, sqrtl(dd / count) / (limits->rms + doubt));
}

struct ruling oracle_reduction(const struct terms *terms, const struct pairs *pairs)
{
    if (pairs->baseline->parts != pairs->candidate->parts)
        return (struct ruling){.status = VERDICT_ERROR};
    struct totals totals = totals_of(pairs);
    struct sum_limits limits = sum_limits_of(terms, pairs, totals);
    /* The root of a difference of like sums keeps only half their digits. */
    long double one = 1 + pairs->lean * 1e-6L;
    long double excess = sum_excess(pairs, &limits, totals.count, limits.doubt);
    struct ruling ruling = ruling_of(excess <= one, excess);
    long double term = limits.m / (1 + 3 / sqrtl(limits.samples));
    ruling.weak = (term > 0 && term <= (limits.rms + limits.doubt) * one) ||
                  (limits.doubt > 0 && sum_excess(pairs, &limits, totals.count, 0) * one > 1);
    return ruling;
}
