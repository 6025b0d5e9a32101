/* The narrow types that only checkpoints hold. Their codes' values are held against PyTorch's in
 * tests/e2e/test_trainers.py. */
#include "framework/measure/steps.h"
#include "framework/tensor/element.h"

#include <criterion/criterion.h>
#include <math.h>

static const parity_dtype small[] = {PARITY_F8_E4M3FNUZ, PARITY_F8_E5M2FNUZ, PARITY_F8_E8M0,
                                     PARITY_F4_E2M1};

static double value_of(uint64_t code, parity_dtype dtype)
{
    return element_load(&code, dtype, 0);
}

Test(small_floats, neighbours_are_one_step_apart_and_share_what_lies_between)
{
    for (size_t i = 0; i < sizeof small / sizeof *small; i++) {
        struct grid grid = grid_of(small[i]);
        for (uint64_t code = 0; code < dtype_last_code(dtype_info(small[i])); code++) {
            double low = value_of(code, small[i]), high = value_of(code + 1, small[i]);
            double middle = (low + high) / 2;
            cr_assert_eq(steps_between(&grid, low, high), 1);
            cr_assert(element_round(nextafter(middle, 0), small[i]) == low);
            cr_assert(element_round(nextafter(middle, INFINITY), small[i]) == high);
            cr_assert(element_round(middle, small[i]) ==
                      (code % 2 || small[i] == PARITY_F8_E8M0 ? high : low));
        }
    }
}

Test(small_floats, what_they_cannot_hold)
{
    cr_expect(element_round(-240, PARITY_F8_E4M3FNUZ) == -240);
    cr_expect(isnan(element_round(248, PARITY_F8_E4M3FNUZ)));
    cr_expect(isnan(element_round(-INFINITY, PARITY_F8_E5M2FNUZ)));
    cr_expect(element_round(-1e-30, PARITY_F8_E5M2FNUZ) == 0);
    cr_expect(element_round(-100, PARITY_F4_E2M1) == -6);
    cr_expect(element_round(0, PARITY_F8_E8M0) == 0x1p-127);
    cr_expect(isnan(element_round(NAN, PARITY_F8_E8M0)));
}
