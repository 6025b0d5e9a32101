/* A pattern that noise could have made gets no bug's kind. */
#include "framework/tensor/element.h"
#include "tests/diagnose/made_up.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(chance, .init = start, .fini = finish);

/* Row 11 holds a 100th of the norm. It gets the factor, and the others get the noise. */
static void add_with_small_row(double factor, double noise)
{
    uint16_t sides[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        double value = i / 32 == 11 ? b[i] / 18 : b[i];
        element_store(sides[0], PARITY_BF16, i, value);
        element_store(sides[1], PARITY_BF16, i,
                      i / 32 == 11 ? factor * value : value + noise * b[i * 389 % COUNT]);
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, "exp_avg", PARITY_BF16, (struct shape){2, {32, 32}}, sides[side]);
}

Test(chance, a_small_row_that_noise_may_have_switched_off_is_not_lost)
{
    add_with_small_row(0, 0.018);
    expect("rounding", "");
}

Test(chance, the_same_row_among_quiet_ones_is)
{
    add_with_small_row(0, 0.002);
    expect("zeroed", "row 11");
}

Test(chance, a_stretch_that_holds_less_than_the_noise_has_no_factor_of_its_own)
{
    rule = "norm: {k: 0.001, dtype: bf16}";
    for (size_t i = 0; i < COUNT; i++) {
        b[i] *= i < COUNT / 4 ? 0.05 : 1;
        c[i] = i < COUNT / 4 ? 1.2 * b[i] : b[i] + 0.012 * sin((double)(i * i));
    }
    add("exp_avg", COUNT);
    expect("rounding", "");
}

Test(chance, a_stretch_that_is_only_roughly_scaled_is_no_shard)
{
    for (size_t i = COUNT / 2; i < COUNT; i++)
        c[i] = 1.01 * b[i] + 0.0007 * b[i * 389 % COUNT];
    add_matrix("scores");
    expect("unexplained", "");
}

/* Each is off by that share of its norm, in no pattern. */
static void add_noisy(size_t count, double noise)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i] + noise * b[i * 389 % COUNT];
    for (size_t i = 0; i < count; i++)
        add_matrix(arena_format(&runs[0]->arena, "noisy.%zu", i));
}

static void add_scaled_part(size_t elements, double factor)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = i < elements ? factor * b[i] : b[i];
    add_matrix("pattern");
}

static void expect_of_pattern(const char *kind)
{
    cr_assert(run_finish(runs[0], NULL) && run_finish(runs[1], NULL) &&
              (test = judge_runs(runs[0], runs[1], rule)));
    const struct tensor_result *tensor = test->tensors.items;
    while (strcmp(tensor->name, "pattern") != 0)
        tensor++;
    cr_expect_str_eq(diagnosis_name(&tensor->diagnosis), kind, "%s", tensor->diagnosis.text);
}

Test(chance, one_pattern_among_many_tensors_that_differ_as_much_may_be_chance)
{
    add_scaled_part(COUNT / 4, 1.25);
    add_noisy(8, 0.1);
    expect_of_pattern("unexplained");
}

Test(chance, one_that_is_far_larger_is_not)
{
    add_scaled_part(COUNT / 4, 3);
    add_noisy(8, 0.1);
    expect_of_pattern("shard-scale");
}

Test(chance, nor_is_one_in_the_first_tensor_to_diverge)
{
    runs[0]->ordered = runs[1]->ordered = true;
    add_scaled_part(COUNT / 4, 1.25);
    add_noisy(8, 0.1);
    expect_of_pattern("shard-scale");
}

Test(chance, unless_the_rounding_before_it_reaches_as_far)
{
    runs[0]->ordered = runs[1]->ordered = true;
    rule = "norm: {k: 0.001, dtype: bf16}";
    add_noisy(8, 0.015);
    add_scaled_part(COUNT, 1.02);
    expect_of_pattern("unexplained");
}

Test(chance, three_other_defects_hide_no_pattern)
{
    add_scaled_part(COUNT / 4, 0);
    add_noisy(3, 0.5);
    expect_of_pattern("zeroed");
}

Test(chance, nor_does_noise_that_the_rule_has_passed)
{
    rule = "norm: {bound: 0.11}";
    add_scaled_part(COUNT, 0.75);
    add_noisy(8, 0.1);
    expect_of_pattern("scale");
}

/* As in Adam's second moments, after a sample was dropped. */
Test(chance, a_factor_that_is_a_little_above_the_other_differences_may_be_chance)
{
    add_scaled_part(COUNT, 0.75);
    add_noisy(8, 0.1);
    expect_of_pattern("unexplained");
}

Test(chance, the_same_factor_in_four_tensors_is_not)
{
    add_scaled_part(COUNT, 0.75);
    for (size_t i = 0; i < 3; i++)
        add_matrix(arena_format(&runs[0]->arena, "alike.%zu", i));
    add_noisy(8, 0.1);
    expect_of_pattern("scale");
}

Test(chance, a_factor_that_stands_out_of_8_tensors_may_be_chance_among_800)
{
    add_scaled_part(COUNT, 1.6);
    add_noisy(800, 0.1);
    expect_of_pattern("unexplained");
}

Test(chance, it_does_stand_out_of_8)
{
    add_scaled_part(COUNT, 1.6);
    add_noisy(8, 0.1);
    expect_of_pattern("scale");
}

/* As when gradients are clipped by a norm that the noisy tensors have moved. */
Test(chance, a_slight_factor_on_most_tensors_may_follow_from_the_others)
{
    add_scaled_part(COUNT, 1.001);
    for (size_t i = 0; i < 23; i++)
        add_matrix(arena_format(&runs[0]->arena, "alike.%zu", i));
    add_noisy(4, 0.01);
    expect_of_pattern("unexplained");
}
