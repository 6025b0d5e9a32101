#include "framework/measure/pair/config.h"

#include "framework/measure/kernels/kernels.h"

#include <float.h>
#include <math.h>

/* Covers the prefilter's two roundings: of the difference, and of what it is held against. */
static const double PREFILTER_MARGIN = 1 - 0x1p-22;

static float float_below(double value)
{
    union {
        float value;
        uint32_t bits;
    } rounded = {value < FLT_MAX ? (float)value : FLT_MAX};
    rounded.bits -= rounded.value > value;
    return rounded.value;
}

static bool can_prefilter(parity_dtype dtype, struct allowance allowance)
{
    bool rtol_fits = allowance.rtol == 0 || (allowance.rtol > FLT_MIN && allowance.rtol < FLT_MAX);
    return (rtol_fits || allowance.atol == INFINITY) &&
           (dtype == PARITY_F32 || dtype == PARITY_BF16 || dtype == PARITY_F16);
}

bool allowance_check(struct allowance allowance, parity_error *error)
{
    return (allowance.atol >= 0 && allowance.rtol >= 0) ||
           fail(error, PARITY_BAD_ARGUMENT, "atol and rtol must be 0 or more, not %g and %g",
                allowance.atol, allowance.rtol);
}

struct pass_config pass_config_for(parity_dtype baseline, parity_dtype candidate,
                                   struct allowance allowance)
{
    struct pass_config config = {
        .baseline = baseline, .candidate = candidate, .kernels = statistics_kernels()};
    const struct dtype_info *b = dtype_info(baseline), *c = dtype_info(candidate);
    config.prefilters =
        config.kernels->prefilter && baseline == candidate && can_prefilter(baseline, allowance);
    config.integers = !b->fraction_bits && !c->fraction_bits;
    config.tolerance.atol = allowance.atol;
    config.tolerance.rtol = fmin(allowance.rtol, DBL_MAX); /* infinity times a zero would be NaN */
    if (config.integers && allowance.by_ulp)
        config.tolerance = (struct tolerance){.atol = (double)allowance.max_ulp};
    if (config.integers)
        return config;
    bool baseline_is_narrower =
        !c->fraction_bits || (b->fraction_bits && b->fraction_bits < c->fraction_bits);
    config.grid = grid_of(baseline_is_narrower ? b->component : c->component);
    config.by_ulp = allowance.by_ulp;
    config.max_ulp = allowance.max_ulp;
    return config;
}

struct prefilter_limits prefilter_limits_for(const struct pass_config *config,
                                             const struct metrics *seen)
{
    double atol = config->tolerance.atol * PREFILTER_MARGIN,
           rtol = config->tolerance.rtol * PREFILTER_MARGIN;
    double ratio = seen->max_rel.value, excess = seen->max_excess.value;
    /* Until the first mismatch, any mismatch would also be a new greatest excess. */
    struct prefilter_limits limits = {.counting = seen->mismatched && !config->by_ulp,
                                      .atol = float_below(atol),
                                      .rtol = float_below(rtol),
                                      .most_steps = (uint32_t)seen->max_ulp,
                                      .ratio = NAN,
                                      .excess_atol = NAN,
                                      .tolerance = config->tolerance,
                                      .exact_distance = seen->max_abs.value,
                                      .exact_ratio = ratio < INFINITY ? ratio : NAN,
                                      .exact_excess =
                                          excess < INFINITY && atol < INFINITY ? excess : NAN};
    /* Only the difference is rounded here, and one below half of b is exact. */
    if (ratio < INFINITY)
        limits.ratio = float_below(ratio < 0.5 ? ratio : ratio * (1 - 0x1p-24));
    /* Without rtol, a new excess is a new greatest difference, which the prefilter finds exactly.
     */
    if (excess < INFINITY && atol < INFINITY && rtol > 0) {
        limits.excess_atol = float_below(excess * atol);
        limits.excess_rtol = float_below(excess * rtol);
    }
    return limits;
}
