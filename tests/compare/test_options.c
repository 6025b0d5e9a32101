#include "framework/base/threads.h"
#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

#include <fenv.h>
#include <math.h>

enum { COUNT = 1000 };

static float baseline[COUNT], candidate[COUNT]; /* a thousandth apart */

static void fill(void)
{
    for (int i = 0; i < COUNT; i++) {
        baseline[i] = 2 + sinf((float)i);
        candidate[i] = 1.001F * baseline[i];
    }
}

TestSuite(options, .init = fill);

static parity_result *compare(const parity_compare_options *options)
{
    return parity_compare_views(ROW(baseline, COUNT), ROW(candidate, COUNT), options, &error);
}

#define STATUS(...) status_of(compare(OPTIONS(__VA_ARGS__)))

Test(options, each_way_to_choose_a_rule_counts)
{
    const char *loose = "norm: {bound: 0.01}";
    cr_expect_eq(status_of(compare(NULL)), 1);
    cr_expect_eq(STATUS(.policy = loose), 0);
    cr_expect_eq(STATUS(.policy_file = scratch_text("policy.yaml", loose)), 0);
    cr_expect_eq(STATUS(.policy = loose, .rules = LIST("bitwise")), 1);
    cr_expect_eq(STATUS(.rtol = "0.002"), 0);
    cr_expect_eq(STATUS(.atol = "0.004", .rtol = "0"), 0);
    cr_expect_eq(STATUS(.atol = "100"), 0);
    cr_expect_eq(STATUS(.atol = "100", .strict = true), 1);
    cr_expect_eq(STATUS(.policy = "{match: y, norm: {bound: 0.01}}", .name = "y"), 0);
    cr_expect_eq(STATUS(.policy = "{test: a/b, norm: {bound: 0.01}}", .test = "a/b"), 0);
    cr_expect_eq(STATUS(.policy = "{test: a/b, norm: {bound: 0.01}}", .test = "a/c"), 1);
    expect_refusal(compare(OPTIONS(.policy = "nrom")), "did you mean 'norm'");
}

Test(options, masks_leave_elements_out)
{
    baseline[1] = candidate[1] = NAN;
    cr_expect_eq(STATUS(.rtol = "0.002"), 1);
    cr_expect_eq(STATUS(.rtol = "0.002", .masks = LIST("nan", "-9999")), 0);
    expect_refusal(compare(OPTIONS(.masks = LIST("nan", "none"))), "--mask: a mask is a number");
}

Test(options, dtypes_may_differ_only_with_a_cast)
{
    const parity_view wide = PARITY_VIEW(.data = &(double){2}, .dtype = PARITY_F64);
    for (int cast = 0; cast < 2; cast++)
        cr_expect_eq(status_of(parity_compare_views(&wide, F32(baseline, .ndim = 0),
                                                    OPTIONS(.cast = cast), &error)),
                     !cast);
}

Test(options, overrides_see_this_machine_under_the_stated_facts)
{
    const char *here = "{when: {arch: '*'}, norm: {bound: 0.01}, reason: r}";
    const char *there = "{when: {arch: vax}, norm: {bound: 0.01}, reason: r}";
    cr_expect_eq(STATUS(.policy = here), 0);
    cr_expect_eq(STATUS(.policy = there), 1);
    cr_expect_eq(STATUS(.policy = there, .hardware = LIST("arch=vax")), 0);
}

Test(options, an_unused_entry_of_a_shared_file_gets_no_warning)
{
    const char *path = scratch_text("policy.yaml", "{match: other, bitwise: {}}");
    parity_result *alone = compare(OPTIONS(.policy_file = path));
    parity_result *shared = compare(OPTIONS(.policy_file = path, .test = "one/of_many"));
    expect_words(parity_result_warning(alone, 0), "'other' matched no tensor");
    cr_expect_null(parity_result_warning(shared, 0));
    parity_result_destroy(alone);
    parity_result_destroy(shared);
}

Test(options, evidence_chooses_calibrated)
{
    static float noisy[COUNT];
    for (int i = 0; i < COUNT; i++)
        noisy[i] = nextafterf(baseline[i], i % 2 ? 9 : 0);
    parity_set *noise = set_with(NULL, ROW(noisy, COUNT)),
               *own = set_with(NULL, ROW(candidate, COUNT));
    parity_result *result = compare(OPTIONS(.noise = (const parity_set *[]){noise, NULL}));
    expect_words(parity_result_string(result, 0, "rule.kind"), "calibrated");
    cr_expect_eq(status_of(result), 1);
    expect_refusal(compare(OPTIONS(.noise = (const parity_set *[]){noise, own, NULL})),
                   "its own evidence");
    expect_refusal(compare(OPTIONS(.compute = PARITY_BF16)), "does nothing alone");
    parity_set_destroy(noise);
    parity_set_destroy(own);
}

static bool answer(void *context, uint64_t done, uint64_t total)
{
    cr_expect(done <= total && total == COUNT);
    return *(bool *)context;
}

Test(options, a_cancelled_comparison_has_no_verdict)
{
    cr_expect_eq(STATUS(.rtol = "0.002", .progress = answer, .context = &(bool){true}), 0);
    parity_result *result =
        compare(OPTIONS(.rtol = "0.002", .progress = answer, .context = &(bool){false}));
    expect_words(parity_result_text(result), "cancelled");
    cr_expect_eq(status_of(result), 2);
}

static bool cancel_second_call(void *context, uint64_t done, uint64_t total)
{
    cr_expect_lt(done, total);
    return ++*(int *)context < 2;
}

Test(options, cancelling_stops_work_that_would_take_hours)
{
    const parity_view *endless =
        F32(baseline, .ndim = 2, .shape = {(size_t)1 << 34, COUNT}, .strides = {0, 1});
    int calls = 0;
    parity_result *result = parity_compare_views(
        endless, endless, OPTIONS(.progress = cancel_second_call, .context = &calls), &error);
    expect_words(parity_result_text(result), "cancelled");
    cr_expect(status_of(result) == 2 && calls == 2);
}

Test(options, the_limit_on_threads_ends_with_the_call)
{
    threads_force(4);
    cr_expect_eq(STATUS(.threads = 1), 1);
    cr_expect_eq(threads_available(), 4);
    threads_limit(2);
    cr_expect_eq(threads_available(), 2);
    expect_refusal(compare(OPTIONS(.threads = -1)), ".threads");
}

Test(options, older_and_newer_callers_are_told_apart)
{
    struct {
        parity_compare_options known;
        size_t added;
    } newer = {{.size_ = sizeof newer, .policy = "norm: {bound: 0.01}", .rules = LIST("bitwise")},
               0};
    cr_expect_eq(status_of(compare(&newer.known)), 1);
    newer.added = 1;
    expect_refusal(compare(&newer.known), "upgrade the library");
    newer.known.size_ = offsetof(parity_compare_options, rules);
    cr_expect_eq(status_of(compare(&newer.known)), 0);
}

Test(options, the_floating_point_environment_changes_nothing_and_stays)
{
    const parity_compare_options *options = OPTIONS(.policy = "norm: {bound: 0.0001}");
    parity_result *plain = compare(options);
    const char *text = parity_result_text(plain);
    cr_assert(fesetround(FE_DOWNWARD) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0);
    parity_result *down = compare(options);
    const char *other = parity_result_text(down);
    cr_expect(fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
    cr_expect_str_eq(other, text);
    for (const char **key = LIST("limit", "measured"); *key; key++)
        cr_expect_eq(parity_result_number(down, 0, *key), parity_result_number(plain, 0, *key));
    parity_result_destroy(plain);
    parity_result_destroy(down);
}
