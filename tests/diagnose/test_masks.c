/* The diagnosis of tensors with masks or fill values. */
#include "tests/diagnose/made_up.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

TestSuite(masks, .init = start, .fini = finish);

static void add_causal(double fill)
{
    for (size_t i = 0; i < COUNT; i++)
        if (i % 32 > i / 32)
            b[i] = c[i] = fill;
    add_matrix("scores");
}

Test(masks, fill_values_do_not_hide_a_factor)
{
    for (size_t i = 0; i < COUNT; i++)
        c[i] = 2 * b[i];
    add_causal(-FLT_MAX);
    expect("scale", "2.000 ×");
}

Test(masks, a_stated_mask_is_left_out_of_the_sums_and_the_picture)
{
    rule = "{bitwise: {}, mask: 7}";
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i] + 0.5;
    add_causal(7);
    expect("unexplained", "offset of 0.5");
    const struct picture *picture = test->tensors.items[0].picture;
    uint64_t counted = 0;
    for (size_t i = 0; i < picture->histogram.count; i++)
        counted += picture->histogram.items[i].count;
    cr_expect_eq(counted, 32 * 33 / 2);
}

Test(masks, a_transpose_is_found_between_masked_elements)
{
    rule = "{bitwise: {}, mask: nan}";
    for (size_t i = 0; i < COUNT; i++)
        b[i] = i / 32 > 27 || i % 32 > 27 ? NAN : b[i];
    for (size_t i = 0; i < COUNT; i++)
        c[i] = b[i % 32 * 32 + i / 32];
    add_matrix("scores");
    expect("transposed", "transposed");
}

Test(masks, one_that_only_one_side_has_is_named)
{
    rule = "{bitwise: {}, mask: 7}";
    c[33] = 7;
    b[33] = 7.0000001;
    add_causal(7);
    expect("mask", "1 of 1,024 elements is masked on one side alone. The first, [1, 1], is 7 where "
                   "the baseline has 7.0000001.");
}

Test(masks, a_fill_value_that_one_side_lacks_is_named_under_any_rule)
{
    for (size_t i = 0; i < COUNT; i += 33)
        c[i] = -1e9;
    add_causal(-1e9);
    expect("mask", "32 of 1,024 elements are far larger than the rest on one side alone");
}

Test(masks, a_candidate_of_zeros_is_zeroed)
{
    rule = "{bitwise: {}, mask: -1e9}";
    b[5] = -1e9;
    add_scaled("scores", COUNT, 0);
    expect("zeroed", "every element,");
}
