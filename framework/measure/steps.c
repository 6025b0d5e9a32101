#include "framework/measure/steps.h"

#include "framework/base/float_bits.h"

#include <float.h>
#include <math.h>
#include <string.h>

struct grid grid_of(parity_dtype dtype)
{
    const struct dtype_info *info = dtype_info(dtype);
    bool is_power = dtype == PARITY_F8_E8M0; /* with no fraction, no zero and no subnormals */
    int fraction_bits = is_power ? 0 : info->fraction_bits;
    int dropped = DBL_MANT_DIG - 1 - fraction_bits;
    return (struct grid){
        .dropped_bits = dropped,
        .rebias = (uint64_t)(DBL_MAX_EXP - 1 - info->bias) << fraction_bits,
        .least_normal = ldexp(1, !is_power - info->bias),
        .subnormal_bias = is_power ? 1 : ldexp(1, 1 - info->bias + dropped),
        .last = dtype_last_code(info),
    };
}

static uint64_t number_of(const struct grid *grid, double magnitude)
{
    uint64_t bits = bits_of(magnitude);
    if (grid->dropped_bits == 0)
        return bits;
    if (magnitude < grid->least_normal)
        return bits_of(magnitude + grid->subnormal_bias) - bits_of(grid->subnormal_bias);
    uint64_t below_half = (UINT64_C(1) << (grid->dropped_bits - 1)) - 1;
    uint64_t odd = (bits >> grid->dropped_bits) & 1;
    return ((bits + below_half + odd) >> grid->dropped_bits) - grid->rebias;
}

uint64_t steps_between(const struct grid *grid, double b, double c)
{
    if (b == c)
        return 0;
    uint64_t from = number_of(grid, fabs(b)), to = number_of(grid, fabs(c));
    if (from > grid->last || to > grid->last)
        return UINT64_MAX;
    if ((b < 0) != (c < 0))
        return from + to;
    return from > to ? from - to : to - from;
}
