/* What a diagnosis says is true of the data. */
#include "framework/tensor/element.h"
#include "tests/diagnose/made_up.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(claims, .init = start, .fini = finish);

Test(claims, a_slight_error_in_each_column_may_be_that_of_its_mean)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] += 1e-9 * b[i % 32];
    add_matrix("centred");
    expect("unexplained", "is added to every row");
}

Test(claims, a_tensor_that_holds_another_is_named)
{
    add("layers.0.w", 512);
    add_side(0, "layers.1.w", PARITY_F64, (struct shape){1, {512}}, b + 512);
    add_side(1, "layers.1.w", PARITY_F64, (struct shape){1, {512}}, b);
    expect("other-tensor", "equals the baseline's layers.0.w.");
}

Test(claims, one_that_holds_only_most_of_another_is_not)
{
    add("layers.0.w", 512);
    c[100] = -c[100];
    add_side(0, "layers.1.w", PARITY_F64, (struct shape){1, {512}}, b + 512);
    add_side(1, "layers.1.w", PARITY_F64, (struct shape){1, {512}}, c);
    expect("unexplained", "unrelated");
}

Test(claims, a_scalar_is_off_by_the_number_of_ranks)
{
    cr_assert(hardware_set(&runs[1]->hardware, "ranks", "6", NULL));
    b[0] = 3;
    add_scaled("loss", 1, 6);
    expect("scale", "a mean over 6 ranks");
}

Test(claims, a_run_without_ranks_is_told_of_none)
{
    add_scaled("loss", 1, 9);
    expect("scale", "9.000 ×");
    expect_no("rank");
}

Test(claims, a_counter_that_is_one_ahead_is_not_doubled)
{
    b[0] = 1;
    add_scaled("step", 1, 2);
    expect("unexplained", "too few");
}

Test(claims, a_run_without_shards_is_told_of_none)
{
    for (size_t i = 0; i < COUNT / 4; i++)
        c[i] *= 2;
    add_matrix("w");
    expect("shard-scale", "rows 0-7 (part 0 of 4); the rest agrees");
    expect_no("shard");
    expect_no("rank");
}

Test(claims, the_rest_is_not_said_to_agree_if_it_does_not)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = i < COUNT / 4 ? 2 * b[i] : b[i] + 0.01 * b[i * 389 % COUNT];
    add_matrix("w");
    expect("shard-scale", "of the norm unexplained");
}

Test(claims, a_difference_that_is_everywhere_is_not_in_one_place_alone)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] += b[i * 389 % COUNT] * (i / 32 == 9 ? 1 : 1e-13);
    add_matrix("w");
    expect("unexplained", "mostly in row 9; elsewhere");
}

Test(claims, rows_that_only_resemble_others_are_not_permuted)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[(i + 32) % COUNT] + 0.05 * b[i * 389 % COUNT];
    add_matrix("w");
    expect("unexplained", "unrelated");
}

Test(claims, one_error_in_rows_that_are_all_alike_is_no_bias)
{
    for (size_t i = 0; i < COUNT; i++) {
        b[i] = b[i % 32];
        c[i] = b[i] * (1 + 0.01 * sin((double)(i % 32)));
    }
    add_matrix("y");
    cr_assert(run_finish(runs[0], NULL) && run_finish(runs[1], NULL) &&
              (test = judge_runs(runs[0], runs[1], rule)));
    cr_expect_neq(test->diagnosis.kind, DIAGNOSIS_OFFSET);
}

static void add_widened(const char *name, double factor, double jitter)
{
    float narrow[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        narrow[0][i] = (float)element_round(b[i], PARITY_BF16);
        narrow[1][i] =
            (float)(factor * element_round(b[i] + jitter * b[i * 389 % COUNT], PARITY_BF16));
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, name, PARITY_F32, (struct shape){1, {COUNT}}, narrow[side]);
}

Test(claims, under_autocast_a_full_tensor_has_the_noise_of_the_short_ones)
{
    float sums[2][COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sums[0][i] = sums[1][i] = (float)b[i];
    sums[1][100] = (float)(b[100] + 0x1p-9);
    for (size_t side = 0; side < 2; side++)
        add_side(side, "bias.grad", PARITY_F32, (struct shape){1, {COUNT}}, sums[side]);
    add_widened("weight.grad", 1, 0.002);
    expect("rounding", "2 tensors differ as rounding would");
}

Test(claims, a_factor_on_short_values_is_no_lost_precision)
{
    add_widened("weight.grad", 1.03, 0.002);
    expect("unexplained", "the best factor, 1.030");
}

Test(claims, one_row_that_is_only_roughly_scaled_is_no_shard)
{
    for (size_t i = 64; i < 96; i++)
        c[i] *= 1.015 + 1e-4 * b[i + 32];
    add_matrix("second_moment");
    expect("unexplained", "in row 2 alone");
}

Test(claims, a_pattern_of_names_covers_no_tensor_that_matches)
{
    static const char *const names[] = {"a.grad", "b.grad", "c.grad", "x", "y", "z"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_scaled(names[i], COUNT, i < 2 ? 2 : 1);
    expect("scale", "2 tensors are 2.000 ×");
}

Test(claims, a_factor_is_claimed_only_for_the_tensors_that_have_it)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_scaled(names[i], COUNT, i < 3 ? 2 : 5);
    expect("scale", "4 tensors differ, and 3 of them are 2.000 ×");
}

Test(claims, a_stretch_that_is_no_further_off_than_the_rest_has_no_factor_of_its_own)
{
    uint16_t sides[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        element_store(sides[0], PARITY_BF16, i, b[i]);
        element_store(sides[1], PARITY_BF16, i,
                      i < COUNT / 4 ? 1.03 * b[i] : b[i] + 0.03 * b[(i + 101) % COUNT]);
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, "y", PARITY_BF16, (struct shape){1, {COUNT}}, sides[side]);
    expect("rounding", "");
}

/* The candidate has the weights of an f16 checkpoint, and the baseline has moved them. */
static void add_untrained(double mean, double spread, double (*update)(double normal))
{
    float sides[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        sides[1][i] = (float)element_round(mean + spread * b[i], PARITY_F16);
        sides[0][i] = sides[1][i] + (float)update(b[(i + 101) % COUNT]);
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, "weight", PARITY_F32, (struct shape){1, {COUNT}}, sides[side]);
}

static double steps_of_adam(double normal)
{
    return 3e-4 * tanh(3 * normal);
}

/* Even within half a step of the values from 0.5 to 1. */
static double undone_cast(double normal)
{
    return 0x1p-12 * erf(normal / sqrt(2));
}

Test(claims, weights_of_a_narrow_checkpoint_that_never_trained_have_lost_no_bits)
{
    add_untrained(0, 0.1, steps_of_adam);
    expect("unexplained", "");
}

Test(claims, nor_have_a_norms_weights_that_moved_by_less_than_a_step)
{
    add_untrained(0.75, 0.05, steps_of_adam);
    expect("unexplained", "");
}

Test(claims, a_cast_of_such_weights_has)
{
    add_untrained(0.75, 0.05, undone_cast);
    expect("precision", "About 10 bits");
}

/* The baseline is b in f32, and the candidate is c. */
static void add_stored_as(parity_dtype dtype)
{
    float sides[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        element_store(sides[0], PARITY_F32, i, b[i]);
        element_store(sides[1], dtype, i, c[i]);
    }
    add_side(0, "y", PARITY_F32, (struct shape){1, {COUNT}}, sides[0]);
    add_side(1, "y", dtype, (struct shape){1, {COUNT}}, sides[1]);
}

Test(claims, a_cast_alone_is_no_other_order_of_sums)
{
    rule = "{norm: {bound: 1e-5}, cast: true}";
    add_stored_as(PARITY_BF16);
    expect("rounding", "the same values, cast to bf16");
}

Test(claims, a_cast_of_other_values_is_no_cast_alone)
{
    rule = "{norm: {bound: 1e-5}, cast: true}";
    for (size_t i = 0; i < COUNT; i++)
        c[i] += 0.002 * b[i * 389 % COUNT];
    add_stored_as(PARITY_BF16);
    expect("rounding", "sums in another order");
}

Test(claims, a_fine_factor_is_named_and_may_be_a_rounded_divisor)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = 1.0001 * b[i] + 1e-6 * b[i * 389 % COUNT];
    add_stored_as(PARITY_F32);
    expect("unexplained", "is 1.00010 × the baseline");
    cr_expect(strstr(test->diagnosis.hint, "rounding of a divisor"));
}

Test(claims, the_factor_of_a_clipped_gradient_is_no_bug)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = 1.00002 * b[i];
    add_stored_as(PARITY_F32);
    expect("rounding", "a shared factor");
}
