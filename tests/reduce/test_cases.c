/* Sums whose answers are known by hand, and that plain arithmetic gets wrong. */
#include "framework/reduce/sums/buffers.h"
#include "tests/reduce/trial.h"

#include <cblas.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

static double sum_as(parity_dtype dtype, const double *terms, size_t n)
{
    uint64_t stored[512], sum = 0;
    cr_assert_eq(parity_convert(stored, dtype, terms, PARITY_F64, n, NULL), PARITY_OK);
    cr_assert_eq(parity_sum(&sum, dtype, stored, dtype, n, NULL), PARITY_OK);
    return element_load(&sum, dtype, 0);
}

static uint64_t bits(double value)
{
    return bits_at(&value, PARITY_F64, 0);
}

Test(cases, small_terms_are_not_swallowed)
{
    double ones[512];
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    cr_expect_eq(sum_as(PARITY_BF16, ones, 512), 512);
    cr_expect_eq(sum_as(PARITY_BF16, (double[]){256, 1, 1, 1}, 4), 260);
    cr_expect_eq(sum_as(PARITY_F16, (double[]){2048, 1, 1, 1}, 4), 2052);
    cr_expect_eq(parity_sum_f32((float[]){0x1p24F, 1, 1}, 3), 16777218);
    const float a = 1 + 0x1p-12F;
    cr_expect_eq(parity_dot_f32((float[]){a, -1}, (float[]){a, 1 + 0x1p-11F}, 2), 0x1p-24F);
}

Test(cases, nothing_overflows_or_underflows_on_the_way)
{
    cr_expect_eq(parity_sum_f64((double[]){DBL_MAX, DBL_MAX, -DBL_MAX}, 3), DBL_MAX);
    cr_expect_eq(parity_sum_f64((double[]){DBL_MAX, 0x1p970}, 2), INFINITY);
    cr_expect_eq(parity_sum_f64((double[]){DBL_MAX, 0x1p970, -DBL_TRUE_MIN}, 3), DBL_MAX);
    cr_expect_eq(parity_dot_f64((double[]){1e300, 1e300, 1}, (double[]){1e300, -1e300, 3}, 3), 3);
    double half[] = {0x1p-537, DBL_TRUE_MIN}, other_half[] = {0x1p-538, DBL_TRUE_MIN};
    cr_expect_eq(parity_dot_f64(half, other_half, 1), 0);
    cr_expect_eq(parity_dot_f64(half, other_half, 2), DBL_TRUE_MIN);
    double norm;
    parity_norm2(&norm, PARITY_F64, (double[]){0x3p1000, 0x4p1000}, PARITY_F64, 2, NULL);
    cr_expect_eq(norm, 0x5p1000);
}

Test(cases, zeros_and_nans_have_fixed_bits)
{
    cr_expect_eq(bits(parity_sum_f64(NULL, 0)), bits(0.0));
    cr_expect_eq(bits(parity_sum_f64((double[]){-0.0, -0.0}, 2)), bits(-0.0));
    cr_expect_eq(bits(parity_sum_f64((double[]){-0.0, 1, -1}, 3)), bits(0.0));
    cr_expect_eq(bits(parity_dot_f64((double[]){-1e-200}, (double[]){1e-200}, 1)), bits(-0.0));
    const uint64_t quiet = UINT64_C(0x7ff8000000000000);
    cr_expect_eq(bits(parity_sum_f64((double[]){-nan("7")}, 1)), quiet);
    cr_expect_eq(bits(parity_sum_f64((double[]){INFINITY, -INFINITY}, 2)), quiet);
    cr_expect_eq(bits(parity_dot_f64((double[]){0}, (double[]){INFINITY}, 1)), quiet);
    uint64_t low_payload[32] = {UINT64_C(0xfff0000000000001)}, sum;
    parity_sum(&sum, PARITY_F64, low_payload, PARITY_F64, COUNT_OF(low_payload), NULL);
    cr_expect_eq(sum, quiet);
}

Test(cases, buffers_of_8_bit_floats_are_summed_too)
{
    const uint8_t sixteen[20] = {0x58}, one[20] = {0x38};
    uint8_t sum[20];
    sum_buffers(sum, PARITY_F8_E4M3, (const void *[]){sixteen, one, one}, 3, PARITY_F8_E4M3, 20);
    cr_expect_eq(element_load(sum, PARITY_F8_E4M3, 0), 18);
}

Test(cases, the_callers_environment_is_left_as_found)
{
    static volatile double terms[] = {1, 0x1p-70, 0x1p-200, 3, 5, 7};
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    double sum = parity_sum_f64((const double *)terms, COUNT_OF(terms));
    int flags = fetestexcept(FE_ALL_EXCEPT);
    double above_one = terms[0] + terms[1];
    cr_expect(above_one > 1);
    fesetenv(FE_DFL_ENV);
    cr_expect_eq(sum, 16);
    cr_expect_eq(flags, FE_DIVBYZERO);
}

static void check_on_tainted_threads(struct trial *trial)
{
    enum { SIDE = 160, COUNT = SIDE * SIDE };
    const enum data kinds[] = {DATA_TINY, DATA_NORMAL, DATA_MASKED, DATA_TIES};
    trial->data = kinds[trial->number % COUNT_OF(kinds)];
    trial->dtype = trial->out_dtype = PARITY_F32;
    parity_matrix a = {.data = trial_input(trial, COUNT), .dtype = PARITY_F32};
    trial->data = trial->data == DATA_TINY ? DATA_NORMAL : trial->data;
    parity_matrix b = {.data = trial_input(trial, COUNT), .dtype = PARITY_F32, .transposed = true};
    void *c = trial_output(trial, COUNT);
    CALL(trial, parity_gemm(c, PARITY_F32, 0, a, b, SIDE, SIDE, SIDE, NULL));
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t dot = 0;
        CALL(trial, parity_dot(&dot, PARITY_F32, trial_at(trial, a.data, i / SIDE * SIDE),
                               trial_at(trial, b.data, i % SIDE * SIDE), PARITY_F32, SIDE, NULL));
        trial_check(trial, "c", c, i, dot);
    }
}

/* OpenBLAS starts the threads that it lacks on request, and they inherit the environment. */
Test(cases, openblas_threads_may_flush_and_round_down)
{
    if (openblas_get_parallel() != OPENBLAS_THREAD)
        cr_skip_test("this OpenBLAS starts no threads of its own");
    trial_before_call(&(struct trial){.number = 4});
    openblas_set_num_threads(openblas_get_num_procs() + 3);
    trial_after_call(PARITY_OK);
    trials_run(4, check_on_tainted_threads);
}
