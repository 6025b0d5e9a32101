#include "framework/measure/pair/block.h"
#include "framework/tensor/convert.h"

#include <math.h>
#include <string.h>

/* real + rest + i * imaginary. `rest` is what a double drops of a 64-bit integer. */
struct value {
    double real, rest, imaginary;
};

/* One side of a block. */
struct side {
    const char *stored;
    const struct dtype_info *info;
    double loaded[2 * BLOCK];
};

static __int128 integer_at(const struct side *side, size_t i)
{
    if (side->info->size < sizeof(uint64_t))
        return (int64_t)side->loaded[i];
    uint64_t bits;
    memcpy(&bits, side->stored + i * sizeof bits, sizeof bits);
    return side->info->kind == DTYPE_SIGNED ? (__int128)(int64_t)bits : (__int128)bits;
}

static struct value value_at(const struct side *side, size_t i)
{
    if (side->info->kind == DTYPE_COMPLEX)
        return (struct value){.real = side->loaded[2 * i], .imaginary = side->loaded[2 * i + 1]};
    struct value value = {.real = side->loaded[i]};
    if (side->info->kind != DTYPE_FLOAT)
        value.rest = (double)(int64_t)(integer_at(side, i) - (__int128)value.real);
    return value;
}

static enum finiteness finiteness_of(struct value value)
{
    if (isnan(value.real) || isnan(value.imaginary))
        return IS_NAN;
    return isinf(value.real) || isinf(value.imaginary) ? IS_INFINITE : IS_FINITE;
}

static double modulus(struct value value)
{
    return value.imaginary == 0 ? fabs(value.real) : hypot(value.real, value.imaginary);
}

static struct value scaled(struct value value, double factor)
{
    return (struct value){value.real * factor, value.rest * factor, value.imaginary * factor};
}

static struct value minus(struct value c, struct value b)
{
    return (struct value){.real = (c.real - b.real) + (c.rest - b.rest),
                          .imaginary = c.imaginary - b.imaginary};
}

/* Adds 2^exponent times the real part of x * conj(y). */
static void add_product(struct wide *sum, struct value x, struct value y, int exponent)
{
    struct wide product = wide_product(x.real, y.real);
    if (x.imaginary != 0)
        wide_add(&product, wide_product(x.imaginary, y.imaginary));
    product.exponent += exponent;
    wide_add(sum, product);
}

static uint64_t integer_steps(__int128 b, __int128 c)
{
    __int128 apart = c > b ? c - b : b - c;
    return apart > UINT64_MAX ? UINT64_MAX : (uint64_t)apart;
}

static uint64_t float_steps(const struct grid *grid, struct value b, struct value c)
{
    uint64_t real = steps_between(grid, b.real, c.real);
    uint64_t imaginary = steps_between(grid, b.imaginary, c.imaginary);
    return real > imaginary ? real : imaginary;
}

struct pair {
    struct value b, c;
    uint64_t index, steps;
    bool is_complex;
};

static void note_extreme(const struct pair *pair, double value, struct extreme *extreme)
{
    if (value > extreme->value)
        *extreme =
            (struct extreme){value, pair->index, pair->is_complex ? modulus(pair->b) : pair->b.real,
                             pair->is_complex ? modulus(pair->c) : pair->c.real};
}

static void note_finite(const struct pass_config *config, const struct pair *pair,
                        struct tally *tally, struct sums *sums)
{
    struct metrics *metrics = &tally->metrics;
    struct value d = minus(pair->c, pair->b);
    double size = modulus(pair->b), distance = modulus(d), unit = 1;
    metrics->baseline_max = fmax(metrics->baseline_max, size);
    if (isinf(distance) || (isinf(size) && distance > 1)) {
        unit = 4; /* in which no difference or modulus of finite values overflows */
        d = minus(scaled(pair->c, 1 / unit), scaled(pair->b, 1 / unit));
        size = modulus(scaled(pair->b, 1 / unit));
        distance = modulus(d);
    }
    double allowed = config->tolerance.atol / unit +
                     (config->tolerance.rtol > 0 ? config->tolerance.rtol * size : 0);
    bool mismatched = config->by_ulp ? pair->steps > config->max_ulp : distance > allowed;
    tally_mismatches(tally, mismatched, pair->index);
    metrics->max_ulp = pair->steps > metrics->max_ulp ? pair->steps : metrics->max_ulp;
    note_extreme(pair, distance * unit, &metrics->max_abs);
    note_extreme(pair, distance / size, &metrics->max_rel);
    note_extreme(pair, distance / allowed, &metrics->max_excess);
    add_product(&sums->baseline, pair->b, pair->b, 0);
    add_product(&sums->cross, pair->c, pair->b, 0);
    add_product(&sums->difference, d, d, unit == 1 ? 0 : 4);
}

/* Returns whether the two differ in value or in the sign of a zero. */
static bool note_pair(const struct pass_config *config, const struct side *baseline,
                      const struct side *candidate, size_t i, uint64_t index, struct tally *tally,
                      struct sums *sums)
{
    struct value b = value_at(baseline, i), c = value_at(candidate, i);
    if (finiteness_of(b) != IS_FINITE || finiteness_of(c) != IS_FINITE)
        return tally_non_finite(tally, index, finiteness_of(b), finiteness_of(c),
                                b.real == c.real && b.imaginary == c.imaginary);
    struct pair pair = {
        .b = b,
        .c = c,
        .index = index,
        .steps = config->integers ? integer_steps(integer_at(baseline, i), integer_at(candidate, i))
                                  : float_steps(&config->grid, b, c),
        .is_complex =
            baseline->info->kind == DTYPE_COMPLEX || candidate->info->kind == DTYPE_COMPLEX,
    };
    note_finite(config, &pair, tally, sums);
    return memcmp(&b, &c, sizeof b) != 0;
}

struct sums block_measure_slowly(const struct pass_config *config, const struct block *block,
                                 struct tally *tally)
{
    struct side baseline = {.stored = block->baseline, .info = dtype_info(config->baseline)};
    struct side candidate = {.stored = block->candidate, .info = dtype_info(config->candidate)};
    elements_load(baseline.loaded, block->baseline, config->baseline, block->count);
    elements_load(candidate.loaded, block->candidate, config->candidate, block->count);
    struct sums sums = {0};
    size_t size = baseline.info->size;
    for (size_t i = 0; i < block->count; i++) {
        bool differs = note_pair(config, &baseline, &candidate, i, block->first + i, tally, &sums);
        if (config->baseline == config->candidate)
            differs = memcmp(block->baseline + i * size, block->candidate + i * size, size) != 0;
        tally->metrics.differing += differs;
    }
    tally->metrics.elements += block->count;
    return sums;
}
