#include "tests/device/controls.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <math.h>

Test(emulator, a_sum_by_float_atomics_varies)
{
    static float x[4096];
    struct seeded random = seeded_start(1);
    for (size_t i = 0; i < 4096; i++)
        x[i] = (float)seeded_normal(&random);
    float first = control_float_atomics(x, 4096);
    int different = 0;
    for (int run = 0; run < 20; run++) {
        float sum = control_float_atomics(x, 4096);
        cr_assert_lt(fabsf(sum - first), 0.01F);
        different += sum != first;
    }
    cr_expect_gt(different, 0);
}

Test(emulator, a_missing_barrier_shows)
{
    int wrong = 0;
    for (int run = 0; run < 10; run++) {
        cr_assert_eq(control_shared_sum(true), 64 * 65 / 2);
        wrong += control_shared_sum(false) != 64 * 65 / 2;
    }
    cr_expect_gt(wrong, 0);
}

Test(emulator, a_thread_that_never_comes_fails_the_launch)
{
    cr_expect_not(control_finishes_without_one_thread(false));
    cr_expect_not(control_finishes_without_one_thread(true));
    cr_expect_eq(control_shared_sum(true), 64 * 65 / 2);
}
