/* What the product through cuBLAS proves, and what it redoes. */
#include "framework/reduce/cuda/cublas.h"
#include "tests/kernels/problems.h"
#include "tests/kernels/trial.h"

#include <stdlib.h>

enum { SIDE = 40, OUTPUTS = SIDE * SIDE, DEPTH = 128, NOT_COUNTED = 0x3b3b3b3b };

static struct trial trial;
static struct buffer a, b; /* both have k along their rows */

static void set_up(void)
{
    need_gpu();
    trial = (struct trial){.random = seeded_start(0), .options = PARITY_CUDA_OPTIONS()};
    a = trial_terms(&trial, PARITY_F32, (size_t)SIDE * DEPTH);
    b = trial_terms(&trial, PARITY_F32, (size_t)SIDE * DEPTH);
}

static void tear_down(void)
{
    trial_end(&trial);
}

TestSuite(cublas, .init = set_up, .fini = tear_down);

static void need_cublas(void)
{
    if (cublas_handle())
        return;
    cr_assert_not(is_emulated());
    cr_skip_test("cuBLAS cannot be loaded, or does not start with this CUDA driver");
}

/* Checks the product, and returns the count of doubts that it leaves in the workspace. */
static unsigned multiply(void)
{
    upload(a);
    upload(b);
    struct buffer c = trial_buffer(&trial, PARITY_F32, OUTPUTS);
    trial_workspace(&trial, parity_cuda_gemm_workspace(PARITY_F32, SIDE, SIDE, DEPTH));
    trial_succeeds(&trial,
                   parity_cuda_gemm(c.gpu, c.dtype, 0, (parity_matrix){a.gpu, a.dtype, 0, false},
                                    (parity_matrix){b.gpu, b.dtype, 0, true}, SIDE, SIDE, DEPTH,
                                    &trial.options, &trial.error));
    download(c);
    for (size_t at = 0; at < OUTPUTS; at++) {
        struct exact exact;
        exact_begin(&exact);
        for (size_t i = 0; i < DEPTH; i++)
            exact_add(&exact, value_at(a, at / SIDE * DEPTH + i),
                      value_at(b, at % SIDE * DEPTH + i));
        exact_check(&exact, &trial, c, at);
    }
    return doubts_in(trial.options.workspace);
}

Test(cublas, proves_nearly_all_results_and_those_of_zero_rows)
{
    need_cublas();
    for (size_t i = 0; i < (size_t)DEPTH * SIDE / 2; i++)
        ((float *)a.host)[i] = 0;
    cr_expect_lt(multiply(), 8);
}

Test(cublas, gives_a_sum_of_zeros_its_sign)
{
    need_cublas();
    for (size_t i = 0; i < (size_t)DEPTH * 2; i++) {
        ((float *)a.host)[i] = -0.0F;
        ((float *)b.host)[i] = i == DEPTH - 1 ? -1 : 1;
    }
    cr_expect_geq(multiply(), 4);
}

/* The sum is just above a tie, through many terms of 7/8 of a step. An estimate that drops them all
 * is off by 84% of its bound. */
static void expect_doubts_near_a_tie(float root, float last)
{
    const float second = last ? root : 0;
    const float left[] = {1, second, root * 0x1p-12F, -0x1p-24F};
    const float right[] = {1, second, root * 0x1p-12F, 0x3p-23F};
    need_cublas();
    for (size_t i = 0; i < (size_t)DEPTH * 8; i++) {
        size_t place = i % DEPTH;
        bool is_last = place == DEPTH - 1;
        ((float *)a.host)[i] = place < 4 ? left[place] : is_last ? last : 0x1p-27F;
        ((float *)b.host)[i] = place < 4 ? right[place] : is_last ? -last : 0x7p-28F;
    }
    unsigned doubts = multiply();
    cr_expect(doubts >= 64 && doubts < 80, "%u doubts", doubts);
}

Test(cublas, keeps_no_estimate_that_rounding_errors_have_carried_over_a_tie)
{
    expect_doubts_near_a_tie(1, 0);
}

Test(cublas, nor_if_the_large_terms_cancel)
{
    expect_doubts_near_a_tie(0x1p-6F, 1);
}

Test(cublas, hands_a_panel_with_too_many_doubts_to_the_other_kernel)
{
    need_cublas();
    for (size_t i = 0; i < a.count; i += 2) {
        ((float *)a.host)[i + 1] = -((float *)a.host)[i];
        ((float *)b.host)[i + 1] = ((float *)b.host)[i];
    }
    cr_expect_eq(multiply(), OUTPUTS);
}

static void ask_for_emulation(void)
{
    setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
    setenv("CUBLAS_EMULATION_STRATEGY", "eager", 1);
    setenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "16", 1);
    need_cublas();
}

Test(cublas, does_not_emulate_whatever_the_environment_says)
{
    ask_for_emulation();
    cr_expect_lt(multiply(), 8, "the bits are right, but cuBLAS emulates in its pedantic mode");
}

Test(cublas, gives_the_right_bits_even_if_it_emulates)
{
    ask_for_emulation();
    unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
    unsigned doubts = multiply();
    cr_expect(doubts == OUTPUTS || !is_emulated());
}

Test(cublas, may_be_missing)
{
    setenv("NUMPARITY_CUBLAS_LIBRARY", "/nonexistent", 1);
    cr_expect_eq(multiply(), NOT_COUNTED);
}

Test(cublas, needs_a_bounded_workspace)
{
    for (size_t m = 1; m < 1 << 30; m *= 7)
        for (size_t n = 1; n < 1 << 30; n *= 4)
            for (size_t k = 1; k < 1 << 19; k += k / 2 + 1)
                if (parity_cuda_gemm_workspace(PARITY_F32, m, n, k) > (size_t)1228 << 20)
                    cr_assert_fail("%zu x %zu x %zu", m, n, k);
    cr_expect_eq(parity_cuda_gemm_workspace(PARITY_F64, SIDE, SIDE, SIDE), 0);
}
