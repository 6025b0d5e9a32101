#include "tests/judge/judging.h"

#include <criterion/criterion.h>

static const double baseline[] = {3, 4}, candidate[] = {3, 4.5}; /* a relative norm of 0.1 */

static const char FILE_TEXT[] =
    "version: 1\n"
    "rules:\n"
    "  - norm: {bound: 0.01}\n"
    "  - match: 'layers.*.grad'\n"
    "    norm: {bound: 0.02}\n"
    "  - {test: other/*, bitwise: {}}\n"
    "  - {test: suite/test, match: z, bitwise: {}}\n"
    "overrides:\n"
    "  - when: {gpu: ['*A6000*', H100], ranks: '>=2'}\n"
    "    norm: {bound: 0.125}\n"
    "    reason: a ring over PCIe\n"
    "    expires: 9999-12-31\n"
    "  - {match: old, norm: {bound: 0.5}, reason: r, expires: 2020-02-29}\n";

Test(selection, the_last_match_wins)
{
    static const struct {
        struct setup setup;
        const char *source;
    } cases[] = {
        {{0}, "policy.yaml:3"},
        {{.name = "layers.0.mlp.grad"}, "policy.yaml:4"},
        {{.name = "layers.0.mlp.grads"}, "policy.yaml:3"},
        {{.name = "z"}, "policy.yaml:7"},
        {{.name = "old"}, "policy.yaml:3"},
        {{.name = "z", .test_policy = "ulp: {max: 1}"}, "suite.c:21"},
        {{.test_policy = "[bitwise, {match: y, ulp: {max: 1}}]"}, "suite.c:21#2"},
        {{.test_policy = "bitwise", .hardware = {"gpu=RTX A6000", "ranks=2"}}, "policy.yaml:9"},
        {{.hardware = {"gpu=RTX A6000 | H100", "ranks=2"}}, "policy.yaml:9"},
        {{.hardware = {"gpu=RTX A6000 | T4", "ranks=2"}}, "policy.yaml:3"},
        {{.hardware = {"gpu=H100", "ranks=1"}}, "policy.yaml:3"},
        {{.hardware = {"ranks=2"}}, "policy.yaml:3"},
        {{.rule_flag = "bitwise", .hardware = {"gpu=H100", "ranks=2"}}, "--rule"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct setup setup = cases[i].setup;
        setup.file = FILE_TEXT;
        cr_expect_str_eq(judge_tensor(setup, baseline, candidate, 2)->rule->source, cases[i].source,
                         "case %zu", i);
    }
}

Test(selection, an_override_that_cannot_apply_says_why)
{
    struct setup setup = {.file = FILE_TEXT, .name = "old", .hardware = {"ranks=2"}};
    const struct test_result *test = judge_values(setup, baseline, candidate, 2);
    cr_expect_eq(test->status, VERDICT_FAIL);
    cr_expect(any_line_mentions(&test->warnings, "policy.yaml:13 expired on 2020-02-29"));
    cr_expect(any_line_mentions(&test->notes, "gpu is unknown"));
}

Test(selection, only_a_pass_that_needs_its_override_is_loosened)
{
    struct setup setup = {
        .file = FILE_TEXT, .test_policy = "bitwise", .hardware = {"gpu=H100", "ranks=2"}};
    const struct tensor_result *result = judge_tensor(setup, baseline, candidate, 2);
    cr_expect(result->status == VERDICT_PASS && result->loosened);
    cr_expect_str_eq(result->rule->replaces, "bitwise (suite.c:21)");
    cr_expect_str_eq(result->rule->reason, "a ring over PCIe");
    cr_expect_not(judge_tensor(setup, baseline, baseline, 2)->loosened);

    setup = (struct setup){.test_policy = "fixed: {atol: 0.4}", .rule_flag = "fixed: {atol: 0.6}"};
    cr_expect(judge_tensor(setup, baseline, candidate, 2)->loosened);
    setup.rule_flag = "ignore: {reason: busy}";
    cr_expect(judge_tensor(setup, baseline, candidate, 2)->loosened);
    setup = (struct setup){.candidate_dtype = PARITY_BF16, .cast = true};
    cr_expect(judge_tensor(setup, baseline, baseline, 2)->loosened);
}

Test(selection, a_tests_own_entry_that_matches_nothing_is_warned_of)
{
    struct setup setup = {.test_policy = "{match: los, bitwise: {}}", .name = "loss"};
    const struct test_result *test = judge_values(setup, baseline, baseline, 2);
    cr_expect(any_line_mentions(&test->warnings, "suite.c:21: 'los' matched no tensor"));
    cr_expect(any_line_mentions(&test->warnings, "'loss'"));
}
