#include "framework/diagnose/factor.h"

#include <math.h>

/* The whole number from 2 up that `value` is, if the doubt leaves only one and makes that telling.
 */
static double whole(double value, double doubt)
{
    double nearest = round(value);
    bool telling = doubt <= 0.2 ||
                   (nearest > 0 && exp2(round(log2(nearest))) == nearest && doubt < nearest / 16);
    return nearest >= 2 && nearest <= 1 << 24 && fabs(value - nearest) <= doubt && telling ? nearest
                                                                                           : 0;
}

static struct factor_meaning multiple(double n, const struct known_ranks *ranks,
                                      struct arena *arena)
{
    const char *group = ranks_group_of(ranks, n);
    if (group)
        return (struct factor_meaning){
            arena_format(arena, "the number of ranks (%s = %.0f)", group, n),
            arena_format(arena, "Likely: a sum where a mean over %.0f ranks belongs.", n)};
    return (struct factor_meaning){
        arena_format(arena, "%.0f", n),
        arena_format(arena, "Likely: a sum of %.0f terms where their mean belongs, or %s.", n,
                     n >= 128 ? "a loss scale that was not undone"
                              : "a term that is added that often")};
}

static struct factor_meaning fraction(double n, const struct known_ranks *ranks,
                                      struct arena *arena)
{
    const char *group = ranks_group_of(ranks, n);
    return (struct factor_meaning){
        group ? arena_format(arena, "1 / the number of ranks (%s = %.0f)", group, n)
              : arena_format(arena, "1/%.0f", n),
        arena_format(arena, "Likely: a mean over %.0f where a sum belongs, or a mean taken twice.",
                     n)};
}

struct factor_meaning factor_meaning(double factor, double doubt, const struct known_ranks *ranks,
                                     struct arena *arena)
{
    if (fabs(factor + 1) <= doubt)
        return (struct factor_meaning){"-1", "Likely: a wrong sign."};
    if (factor <= 0)
        return (struct factor_meaning){0};
    double size = factor > 1 ? factor : 1 / factor, n = whole(size, doubt * size);
    if (n > 0)
        return factor > 1 ? multiple(n, ranks, arena) : fraction(n, ranks, arena);
    n = whole(size * size, 2 * doubt * size * size);
    if (n > 0 && ranks_group_of(ranks, n))
        return (struct factor_meaning){
            arena_format(arena, "%ssqrt(%.0f)", factor > 1 ? "" : "1/", n),
            "Likely: a norm or a scale that uses the size of a shard, not of the whole."};
    n = whole(size / (size - 1), doubt * size / ((size - 1) * (size - 1)));
    if (n == 0 || (n > 16 && !ranks_group_of(ranks, n) && exp2(round(log2(n))) != n))
        return (struct factor_meaning){0};
    return (struct factor_meaning){
        arena_format(arena, "%s for n = %.0f", factor > 1 ? "n/(n-1)" : "(n-1)/n", n),
        arena_format(arena, "Likely: %s, or a count that is off by one.",
                     arena_format(arena,
                                  factor > 1 ? "%.0f terms where one fewer belong"
                                             : "one of %.0f like terms is missing",
                                  n))};
}

int factor_digits(double factor)
{
    double offset = fabs(factor - 1);
    return offset >= 0.01 || offset == 0 ? 4 : (int)fmin(2 - floor(log10(offset)), 15);
}
