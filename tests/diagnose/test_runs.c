/* Cases that need particular values, several tensors or several tests. */
#include "framework/diagnose/diagnose.h"
#include "framework/results/picture.h"
#include "framework/tensor/element.h"
#include "tests/diagnose/made_up.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(runs, .init = start, .fini = finish);

Test(runs, a_few_elements_are_too_few_to_tell)
{
    add_scaled("x", 2, 8);
    expect("unexplained", "too few");
}

Test(runs, constant_data_has_no_factor)
{
    for (size_t i = 0; i < COUNT; i++)
        b[i] = 512;
    add_scaled("x", COUNT, 0.5);
    expect("unexplained", "offset of -256");
}

Test(runs, a_factor_is_found_at_the_ends_of_the_range)
{
    for (size_t i = 0; i < COUNT; i++)
        b[i] *= 1e307;
    add_scaled("huge", COUNT, 2);
    for (size_t i = 0; i < COUNT; i++)
        b[i] = b[i] * 1e-308 * 1e-308;
    add_scaled("tiny", COUNT, 2);
    expect("scale", "2 tensors are 2.000 ×");
}

Test(runs, a_factor_is_named_after_the_mesh_and_lent_to_a_scalar)
{
    cr_assert(hardware_set(&runs[1]->hardware, "dp", "4", NULL));
    add_scaled("out", COUNT, 1);
    add_scaled("w.grad", COUNT, 4);
    add_scaled("gain.grad", 1, 4);
    expect("scale", "Gradients are 4.000 × the baseline; out matches.");
    cr_expect(strstr(figures_find(&test->diagnosis.evidence, "equals")->text, "dp = 4"));
    cr_expect(strcmp(diagnosis_name(&test->tensors.items[2].diagnosis), "scale") == 0);
    cr_expect(!test->tensors.items[0].diagnosis.kind && !test->tensors.items[0].picture);
}

static void add_layers(const char *scaled_part, int first_scaled)
{
    static const char *const parts[] = {"norm.weight", "norm.bias", "mlp.weight", "mlp.bias"};
    for (int layer = 0; layer < 8; layer++)
        for (size_t p = 0; p < COUNT_OF(parts); p++)
            add_scaled(arena_format(&runs[0]->arena, "blocks.%d.%s", layer, parts[p]), 64,
                       strstr(parts[p], scaled_part) && layer >= first_scaled ? 3 : 1);
}

Test(runs, the_failing_tensors_share_a_name)
{
    add_layers("norm.weight", 0);
    expect("scale", "8 tensors named *norm*weight* are 3.000 ×");
}

Test(runs, the_failing_tensors_share_their_layers)
{
    add_layers("", 2);
    expect("scale", "from layer 2 on");
    size_t pictures = 0;
    for (size_t i = 0; i < test->tensors.count; i++)
        pictures += test->tensors.items[i].picture != NULL;
    cr_expect(pictures == PICTURES_PER_TEST);
}

Test(runs, the_first_to_diverge_is_the_first_beyond_rounding)
{
    runs[0]->ordered = true;
    add_scaled("embedding", COUNT, 1 + 0x1p-52);
    c[5] = NAN;
    add("attention", COUNT);
    add_scaled("loss", 1, NAN);
    expect("non-finite", "First to diverge is attention");
}

Test(runs, a_copied_shard_is_no_permutation)
{
    memcpy(c + COUNT / 2, b, sizeof b / 2);
    add_side(0, "x", PARITY_F64, (struct shape){2, {32, 32}}, b);
    add_side(1, "x", PARITY_F64, (struct shape){2, {32, 32}}, c);
    expect("unexplained", "in rows 16-31 (part 1 of 2) alone");
}

Test(runs, a_shuffle_is_known_by_its_values)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i * 389 % COUNT];
    add("x", COUNT);
    expect("permuted", "another order");
}

Test(runs, a_shuffle_is_known_under_noise_too)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i * 389 % COUNT] * (1 + 1e-12 * b[i]);
    add("x", COUNT);
    expect("permuted", "another order");
}

Test(runs, another_draw_from_one_distribution_is_no_shuffle)
{
    struct seeded random = seeded_start(2);
    double bb = 0, cc = 0;
    for (size_t i = 0; i < COUNT; i++) {
        c[i] = seeded_normal(&random);
        bb += b[i] * b[i];
        cc += c[i] * c[i];
    }
    for (size_t i = 0; i < COUNT; i++)
        c[i] *= sqrt(bb / cc);
    add("x", COUNT);
    expect("unexplained", "unrelated");
}

Test(runs, a_sign_that_tips_over_is_no_outlier)
{
    for (size_t i = 0; i < COUNT; i++)
        b[i] = c[i] = copysign(1, b[i]);
    c[100] = -c[100];
    add("update", COUNT);
    expect("unexplained", "");
}

Test(runs, ordinary_elements_that_jump_in_several_tensors_are_no_outliers)
{
    c[100] += 0.25;
    add("first", COUNT);
    add("second", COUNT);
    expect("unexplained", "at a threshold");
}

static void add_as_f32(const char *name)
{
    float narrow[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        narrow[0][i] = (float)b[i];
        narrow[1][i] = (float)c[i];
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, name, PARITY_F32, (struct shape){1, {COUNT}}, narrow[side]);
}

Test(runs, a_weight_whose_update_changes_sign_is_no_outlier)
{
    c[5] *= 1 + 1e-7;
    c[100] += 0.1037;
    add_as_f32("weight");
    expect("unexplained", "at a threshold");
}

Test(runs, a_slight_jump_without_noise_to_tip_it_is_an_outlier)
{
    c[100] += 0.1037;
    add_as_f32("weight");
    expect("outlier", "[100]");
}

Test(runs, a_jump_in_narrow_noise_that_only_resembles_a_flip_is_no_outlier)
{
    rule = "norm: {k: 0.001, dtype: bf16}";
    for (size_t i = 0; i < COUNT; i++)
        c[i] += 0.04 * sin((double)i);
    b[100] = 2.5;
    c[100] = 5.35;
    add_as_f32("gradient");
    expect("unexplained", "at a threshold");
}

static void add_in_bf16_noise(double baseline, double candidate)
{
    uint16_t sides[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        element_store(sides[0], PARITY_BF16, i, i == 100 ? baseline : b[i]);
        element_store(sides[1], PARITY_BF16, i,
                      i == 100 ? candidate : b[i] + 0.005 * sin((double)i));
    }
    for (size_t side = 0; side < 2; side++)
        add_side(side, "gradient", PARITY_BF16, (struct shape){1, {COUNT}}, sides[side]);
}

Test(runs, a_flip_in_the_fraction_may_be_chance_in_narrow_noise)
{
    add_in_bf16_noise(1.25, 1.75);
    expect("unexplained", "as if bit 6");
}

Test(runs, a_flip_of_the_sign_is_not)
{
    add_in_bf16_noise(1.25, -1.25);
    expect("outlier", "as if bit 15");
}

Test(runs, the_rounded_factor_of_one_attention_head_is_no_shard)
{
    rule = "norm: {k: 0.001, dtype: bf16}";
    for (size_t i = 0; i < 384; i++)
        c[i] *= (i < 352 ? 1 : 1.034) + 0.002 * sin((double)i);
    add("query.bias.exp_avg_sq", 384);
    expect("rounding", "rounding");
}

Test(runs, cancellation_against_an_exact_baseline_is_no_narrow_format)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = (float)(b[i] + 5000) - 5000;
    add_as_f32("centred");
    expect("unexplained", "of the norm");
}

Test(runs, cancellation_on_both_sides_is_no_tf32)
{
    for (size_t i = 0; i < COUNT; i++) {
        c[i] = (float)(b[i] / 3 + 2500) + (float)(b[i] * 2 / 3 + 2600) - 5100;
        b[i] = (float)(b[i] + 10000) - 10000;
    }
    add_as_f32("centred");
    expect("unexplained", "of the norm");
}

Test(runs, values_of_one_size_in_a_narrow_format_have_lost_precision)
{
    for (size_t i = 0; i < COUNT; i++) {
        b[i] = 1.5 + b[i] / 10;
        c[i] = round(b[i] * 128) / 128;
    }
    add_as_f32("gain");
    expect("precision", "bf16");
}

Test(runs, a_transpose_is_found_across_shapes)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i % 16 * 64 + i / 16];
    add_side(0, "x", PARITY_F64, (struct shape){2, {16, 64}}, b);
    add_side(1, "x", PARITY_F64, (struct shape){2, {64, 16}}, c);
    expect("transposed", "[64, 16]");
}

Test(runs, a_shard_in_place_of_the_whole_is_a_shape)
{
    add_side(0, "x", PARITY_F64, (struct shape){2, {16, 64}}, b);
    add_side(1, "x", PARITY_F64, (struct shape){2, {16, 16}}, c);
    expect("shape", "one of 4 parts along dimension 1");
}

Test(runs, a_missing_tensor_comes_before_any_value)
{
    add_scaled("a", COUNT, 2);
    add_side(0, "b", PARITY_F64, (struct shape){0}, b);
    expect("missing", "lacks");
}

Test(runs, subnormals_are_flushed)
{
    b[7] = 0x1p-1030;
    c[7] = 0;
    add("x", COUNT);
    expect("flushed", "least normal f64");
}

Test(runs, a_zero_of_the_other_sign_is_rounding)
{
    b[7] = 0;
    c[7] = -0.0;
    add("x", COUNT);
    expect("rounding", "signs of zeros");
}

Test(runs, complex_numbers_have_a_last_dimension_of_two)
{
    c[21] = 100;
    add_side(0, "x", PARITY_C128, (struct shape){1, {COUNT / 2}}, b);
    add_side(1, "x", PARITY_C128, (struct shape){1, {COUNT / 2}}, c);
    expect("outlier", "[10, 1]");
}

/* `layouts` ends with NULL; a leading '!' marks those that fail. */
static void expect_layouts(const char *const *layouts, const char *sentence)
{
    struct results results = {0};
    for (; *layouts; layouts++) {
        struct test_result *one = test_result_create(*layouts, NULL);
        cr_assert(one && results_add(&results, one, NULL));
        one->status = **layouts == '!' ? VERDICT_FAIL : VERDICT_PASS;
        one->layout = *layouts + (**layouts == '!');
        one->diagnosis.text = "Wrong.";
    }
    diagnose_layouts(&results);
    diagnose_layouts(&results);
    cr_expect_str_eq(results.tests.items[0]->diagnosis.text, sentence);
    results_free(&results);
}

Test(layouts, the_failing_ones_are_told_from_the_others)
{
    expect_layouts((const char *[]){"!dp=2,tp=2", "tp=2", "!dp=4", "dp=1,pp=2", NULL},
                   "Wrong.\nThe test fails only with dp.");
    expect_layouts((const char *[]){"!dp=8", "dp=2", "!dp=4", NULL},
                   "Wrong.\nThe test fails only with dp >= 4.");
    expect_layouts((const char *[]){"!dp=2,tp=2", "dp=2", "tp=2", NULL},
                   "Wrong.\nThe test fails only with both dp and tp.");
    expect_layouts((const char *[]){"!env.X='0,1'", "env.X='0,2'", NULL},
                   "Wrong.\nThe test fails only with env.X='0,1'.");
    expect_layouts((const char *[]){"!dp=2", "!tp=2", NULL},
                   "Wrong.\nThe test fails with all 2 layouts.");
    expect_layouts((const char *[]){"!dp=2", "!tp=2", "pp=2", NULL},
                   "Wrong.\nThe test fails with 2 of 3 layouts.");
    expect_layouts((const char *[]){"!dp=2", NULL}, "Wrong.");
}
