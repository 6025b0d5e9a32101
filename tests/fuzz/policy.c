/* Reads the input as a policy file and as a test's own policy, and judges two small runs by it. */
#include "framework/align/align.h"
#include "framework/judge/judge.h"
#include "tests/fuzz/fuzz.h"

static struct run *small_run(bool differs)
{
    static const char *const names[] = {"embed.weight", "layers.1.mlp.grad", "module.loss"};
    static const char *const facts[] = {"gpu=RTX A6000", "ranks=2", "cuda=12.4", "sm=86",
                                        "tf32=on"};
    static const float same[] = {1, -2, 0, 4e-3F, 5, 6}, other[] = {1, -2, 0, 4.1e-3F, 5, 7};
    struct run *run = run_create("fuzz", NULL);
    REQUIRE(run);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        REQUIRE(run_add_buffer(run, names[i], PARITY_F32, &(struct shape){2, {2, 3}},
                               i == 1 && differs ? other : same, NULL));
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        REQUIRE(hardware_assign(&run->hardware, facts[i], NULL));
    REQUIRE(run_finish(run, NULL));
    return run;
}

static void judge_by(struct policy *policy)
{
    struct results results = {0};
    struct compared_runs runs = {.baseline = small_run(false), .candidate = small_run(true)};
    struct test_result *test = test_result_create("decoder/gradients/dp=2", NULL);
    REQUIRE(test && results_add(&results, test, NULL));
    parity_error error = {0};
    if (align_runs(policy_alignment(policy), &runs, test, &error)) {
        judge(&(struct comparison){.baseline = runs.baseline,
                                   .candidate = runs.candidate,
                                   .policy = policy,
                                   .verdicts_only = true},
              test);
        REQUIRE(policy_warn_unused(policy, &results, NULL));
        fuzz_render(&results);
    } else {
        fuzz_refused(&error);
    }
    results_free(&results);
    run_free(runs.baseline);
    run_free(runs.candidate);
}

static bool try_policy(const struct text *input, bool as_file)
{
    parity_error error = {0};
    struct policy *policy = policy_create(NULL);
    REQUIRE(policy);
    bool ok = as_file ? policy_add_file_text(policy, "policy.yaml", input, &error)
                      : policy_add_test(policy, text_string(input), "suite.c:1", &error);
    if (ok)
        judge_by(policy);
    policy_free(policy);
    return ok || fuzz_refused(&error);
}

bool fuzz_policy(const struct text *input)
{
    return try_policy(input, true) || try_policy(input, false);
}
