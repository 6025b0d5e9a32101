#include "framework/base/isa.h"
#include "framework/tensor/element.h"
#include "tests/measure/buffers.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST = 4200 };
enum style {
    NOISE,
    NEIGHBOURS,
    DOUBLED,
    ZEROED,
    AT_THE_TOLERANCE,
    SPECIALS,
    ANY_BITS,
    NEGATED,
    STYLES
};

struct sample {
    struct buffers buffers;
    char baseline[8 * MOST + 1], candidate[8 * MOST + 1];
};

static void put_bits(char *data, parity_dtype dtype, size_t i, uint64_t bits)
{
    memcpy(data + i * parity_dtype_size(dtype), &bits, parity_dtype_size(dtype));
}

/* `steps` on from the nearest element. */
static void put(char *data, parity_dtype dtype, size_t i, double value, uint64_t steps)
{
    uint64_t bits = 0;
    if (dtype_epsilon(dtype) > 0)
        element_store(&bits, dtype, 0, value);
    else if (fabs(value) < 0x1p63)
        bits = (uint64_t)(int64_t)value;
    put_bits(data, dtype, i, bits + steps);
}

static double pick(struct seeded *random, const double *values, size_t count)
{
    return values[seeded_below(random, count)];
}

static double special(struct seeded *random)
{
    static const double values[] = {0, NAN, INFINITY, FLT_MAX, DBL_MAX, FLT_TRUE_MIN, DBL_TRUE_MIN};
    return copysign(pick(random, values, COUNT_OF(values)), seeded_normal(random));
}

static double candidate_for(double b, enum style style, const struct allowance *allowance,
                            struct seeded *random)
{
    switch (style) {
    case NOISE:
        return b + b * seeded_normal(random) / 128;
    case DOUBLED:
        return 2 * b;
    case NEGATED:
        return seeded_below(random, 500) ? 3 * b : -b;
    case ZEROED:
        return seeded_below(random, 2000) ? 0 : -b * 0x1p-30;
    case AT_THE_TOLERANCE:
        return seeded_below(random, 500) ? b : b - (allowance->atol + allowance->rtol * fabs(b));
    case SPECIALS:
        return seeded_below(random, 900) ? b : special(random);
    default:
        return b;
    }
}

static double magnitude_for(parity_dtype dtype, struct seeded *random)
{
    const struct dtype_info *info = dtype_info(dtype);
    int top = info->exponent_bits ? 1 << (info->exponent_bits - 1) : 8 * (int)info->size - 1;
    double choices[] = {1, 1, ldexp(1, top - 2), info->exponent_bits ? ldexp(1, -top - 1) : 30};
    return pick(random, choices, COUNT_OF(choices));
}

static void draw(struct sample *sample, parity_dtype b_dtype, parity_dtype c_dtype,
                 enum style style, struct seeded *random)
{
    static const double tolerances[] = {0, 0, 1e-42, 1.3e-6, 0x1p-7, 0.016, 1, 1.1, 1e39};
    double magnitude = magnitude_for(b_dtype, random);
    char *baseline = sample->baseline + 1, *candidate = sample->candidate + 1;
    struct allowance allowance = {.atol =
                                      magnitude * pick(random, tolerances, COUNT_OF(tolerances)),
                                  .rtol = pick(random, tolerances, COUNT_OF(tolerances)),
                                  .by_ulp = seeded_below(random, 5) == 0,
                                  .max_ulp = seeded_below(random, 3)};
    size_t count = seeded_below(random, seeded_below(random, 4) ? MOST : 20);
    sample->buffers =
        (struct buffers){baseline, candidate, b_dtype, c_dtype, count, {.allowance = allowance}};
    for (size_t i = 0; i < count; i++) {
        bool odd = style == SPECIALS && seeded_below(random, 900) == 0;
        put(baseline, b_dtype, i, odd ? special(random) : magnitude * seeded_normal(random), 0);
        double c = candidate_for(element_load(baseline, b_dtype, i), style, &allowance, random);
        put(candidate, c_dtype, i, c, style == NEIGHBOURS ? seeded_below(random, 3) : 0);
        if (style == ANY_BITS) {
            put_bits(baseline, b_dtype, i, seeded_bits(random));
            put_bits(candidate, c_dtype, i, seeded_bits(random));
        }
    }
}

static bool near(double x, double truth, double slack)
{
    return x == truth || (isnan(x) && isnan(truth)) ||
           fabs(x - truth) <= 1e-13 * (fabs(truth) + slack) + DBL_TRUE_MIN;
}

/* Norms and the scale are rounded sums. Everything else has the oracle's bits, but for a far
 * difference of 64-bit integers, which is rounded twice. */
static bool agrees(struct metrics got, const struct metrics *truth, bool long_integers)
{
    if (!near(got.rel_norm, truth->rel_norm, 0) ||
        !near(got.scale, truth->scale, truth->rel_norm) ||
        !near(got.baseline_norm, truth->baseline_norm, 0) ||
        !near(got.difference_norm, truth->difference_norm, 0))
        return false;
    if (long_integers && near(got.max_abs.value, truth->max_abs.value, 0) &&
        near(got.max_rel.value, truth->max_rel.value, 0) &&
        near(got.max_excess.value, truth->max_excess.value, 0)) {
        got.max_excess = truth->max_excess;
        got.max_abs = truth->max_abs;
        got.max_rel = truth->max_rel;
    }
    got.rel_norm = truth->rel_norm;
    got.scale = truth->scale;
    got.baseline_norm = truth->baseline_norm;
    got.difference_norm = truth->difference_norm;
    return memcmp(&got, truth, sizeof got) == 0;
}

static void check(parity_dtype b_dtype, parity_dtype c_dtype, enum style style, uint64_t stream)
{
    static struct sample sample;
    struct seeded random = seeded_start(stream);
    draw(&sample, b_dtype, c_dtype, style, &random);
    struct metrics truth = buffers_oracle(&sample.buffers);
    isa_force(ISA_SCALAR);
    struct metrics scalar = buffers_measure(&sample.buffers);
    isa_force(ISA_AVX2);
    struct metrics vector = buffers_measure(&sample.buffers);
    isa_force(ISA_AVX512);
    struct metrics best = buffers_measure(&sample.buffers);
    bool long_integers = b_dtype == PARITY_I64 || b_dtype == PARITY_U64 || c_dtype == PARITY_I64 ||
                         c_dtype == PARITY_U64;
    bool right = agrees(scalar, &truth, long_integers);
    bool same = !memcmp(&scalar, &vector, sizeof vector) && !memcmp(&scalar, &best, sizeof best);
    cr_expect(right && same, "%s against %s, style %d, stream %llu: %s", parity_dtype_name(c_dtype),
              parity_dtype_name(b_dtype), style, (unsigned long long)stream,
              right ? "the ISAs differ" : "not the oracle's figures");
}

Test(measure, floats_agree_with_the_oracle_on_every_isa)
{
    uint64_t stream = 0;
    for (parity_dtype dtype = PARITY_F64; dtype <= PARITY_F8_E5M2; dtype++)
        for (int round = 0; round < (dtype <= PARITY_BF16 ? 184 : 24); round++)
            check(dtype, dtype, round % STYLES, stream++);
}

Test(measure, every_pair_of_real_dtypes_agrees_with_the_oracle_on_every_isa)
{
    uint64_t stream = 1000000;
    for (parity_dtype b = PARITY_F64; b <= PARITY_BOOL; b++)
        for (parity_dtype c = PARITY_F64; c <= PARITY_BOOL; c++)
            for (int round = 0; round < (b == c ? STYLES : 2); round++, stream++)
                check(b, c, stream % STYLES, stream);
}
