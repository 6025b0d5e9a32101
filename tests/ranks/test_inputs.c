#include "fixtures/run/state.h"
#include "framework/tensor/element.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <math.h>
#include <string.h>

static struct arena arena;
static struct layout layout;
static struct parity_run run;

static void start(void)
{
    cr_assert(layout_parse("n=-3,m=4,x=1e-3,f=ON,t=bfloat16,c=b", &arena, &layout, NULL));
    run_state_init(&run, &layout, 0, 7);
}

static void end(void)
{
    run_state_free(&run);
    arena_free(&arena);
}

TestSuite(inputs, .init = start, .fini = end);

/* Recorded runs outlive versions and machines, so these must never change. */
Test(inputs, keep_their_bits)
{
    cr_expect_eq(parity_bits(&run, "x", 5), UINT64_C(0x95a46f932c395004));
    cr_expect_eq(parity_uniform(&run, "x", 5), 0x1.71f3345eb1d7dp-1);
    cr_expect_eq(parity_normal(&run, "x", 5), -0x1.c96f07c842605p-3);
    fesetround(FE_UPWARD);
    cr_expect_eq(parity_normal(&run, "x", 5), -0x1.c96f07c842605p-3);
    cr_expect_eq(fegetround(), FE_UPWARD);
}

Test(inputs, depend_on_seed_name_and_index)
{
    uint64_t value = parity_bits(&run, "x", 5);
    cr_expect_neq(parity_bits(&run, "y", 5), value);
    cr_expect_neq(parity_bits(&run, "x", 4), value);
    cr_expect_neq(parity_bits(&run, "x", 5 + (UINT64_C(1) << 40)), value);
    run.seed += UINT64_C(1) << 40;
    cr_expect_neq(parity_bits(&run, "x", 5), value);
}

Test(inputs, fills_equal_single_values_from_any_start)
{
    enum { COUNT = 601 };
    const parity_dtype dtypes[] = {PARITY_F64, PARITY_F32, PARITY_BF16, PARITY_F8_E4M3};
    for (size_t d = 0; d < COUNT_OF(dtypes); d++) {
        double normal[COUNT], uniform[COUNT];
        parity_dtype dtype = dtypes[d];
        cr_assert_eq(parity_fill_normal(&run, "x", d, normal, COUNT, dtype, 1, 0.3), PARITY_OK);
        cr_assert_eq(parity_fill_uniform(&run, "x", d, uniform, COUNT, dtype, -1, 2), PARITY_OK);
        int wrong = 0;
        for (size_t i = 0; i < COUNT; i++) {
            wrong += element_load(normal, dtype, i) !=
                     element_round(1 + 0.3 * parity_normal(&run, "x", d + i), dtype);
            wrong += element_load(uniform, dtype, i) !=
                     element_round(-1 + 3 * parity_uniform(&run, "x", d + i), dtype);
        }
        cr_expect_eq(wrong, 0);
    }
    int whole[1];
    cr_expect_eq(parity_fill_normal(&run, "x", 0, whole, 1, PARITY_I32, 0, 1), PARITY_BAD_ARGUMENT);
}

/* Chi-squared over 64 cells of equal probability: mean 63, deviation 11. Neighbours come from
 * one block, so they are tested as pairs too. */
Test(inputs, normals_are_normal_and_independent)
{
    enum { COUNT = 1 << 20, CELLS = 64 };
    double *x = parity_alloc(&run, COUNT, sizeof *x), single[CELLS] = {0}, paired[CELLS] = {0};
    parity_fill_normal(&run, "x", 0, x, COUNT, PARITY_F64, 0, 1);
    int beyond_four = 0, previous = 0;
    for (size_t i = 0; i < COUNT; i++) {
        int cell = (int)(CELLS * erfc(x[i] * M_SQRT1_2) / 2);
        single[cell]++;
        paired[previous / 8 * 8 + cell / 8] += (double)(i % 2);
        previous = cell;
        beyond_four += fabs(x[i]) > 4;
    }
    double expected = (double)COUNT / CELLS, single_score = 0, paired_score = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        single_score += pow(single[cell] - expected, 2) / expected;
        paired_score += pow(paired[cell] - expected / 2, 2) / (expected / 2);
    }
    cr_expect(single_score < 110 && paired_score < 110, "%g %g", single_score, paired_score);
    cr_expect(beyond_four > 35 && beyond_four < 100, "%d, where 66 are expected", beyond_four);
}

Test(inputs, settings_have_types_and_fallbacks)
{
    cr_expect_eq(parity_setting_int(&run, "n", 0), -3);
    cr_expect_eq(parity_setting_size(&run, "m", 0), 4);
    cr_expect_eq(parity_setting_size(&run, "absent", 9), 9);
    cr_expect_eq(run.settings_read, 3);
    cr_expect_eq(parity_setting_real(&run, "x", 0), 1e-3);
    cr_expect(parity_setting_flag(&run, "f", false));
    cr_expect_eq(parity_setting_dtype(&run, "t", PARITY_F32), PARITY_BF16);
    cr_expect_eq(parity_setting_choice(&run, "c", (const char *[]){"a", "b", NULL}), 1);
    cr_expect_eq(parity_run_status(&run), PARITY_OK);

    cr_expect_eq(parity_setting_size(&run, "n", 5), 5);
    parity_fail(&run, "a later error");
    cr_expect_eq(parity_run_status(&run), PARITY_BAD_LAYOUT);
    cr_expect(strstr(run.error.message, "n=-3 is not valid"));
}

Test(inputs, allocations_are_aligned_and_failures_stick)
{
    const char *block = parity_alloc(&run, 3, 1);
    cr_expect((uintptr_t)block % 64 == 0 && !block[2]);
    cr_expect_not_null(parity_alloc(&run, 0, 4));
    cr_expect_null(parity_alloc(&run, SIZE_MAX / 2, 4));
    cr_expect_eq(parity_run_status(&run), PARITY_NO_MEMORY);
}

Test(inputs, a_rank_can_ask_for_anothers_share)
{
    cr_assert(layout_parse("dp=2,tp=3", &arena, &layout, NULL));
    run.rank = 4;
    cr_expect(parity_axis_size(&run, "tp") == 3 && parity_axis_index(&run, "tp") == 1);
    parity_range own = parity_split(&run, "tp", 7), first = parity_split_at(&run, "tp", 7, 0);
    cr_expect(own.first == 3 && own.count == 2 && first.first == 0 && first.count == 3);
    cr_expect_eq(run.axes_used, 1U << AXIS_TP);
    cr_expect_eq(parity_world_size(&run), 6);
    cr_expect(run.axes_used == 1U << AXIS_TP && run.doubts == DOUBT_GLOBAL_RANK);
    cr_expect_eq(parity_split_at(&run, "tp", 7, 3).count, 0);
    cr_expect_eq(parity_run_status(&run), PARITY_BAD_ARGUMENT);
}
