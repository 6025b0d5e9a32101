#include "tests/judge/judging.h"

#include "framework/tensor/element.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct test_result *last;

static struct policy *policy_of(struct setup setup)
{
    parity_error error = {0};
    struct policy *policy = policy_create(&error);
    struct policy_flags flags = {.rules = {&setup.rule_flag, setup.rule_flag != NULL, 1},
                                 .cast = setup.cast};
    struct text file = {0};
    text_append(&file, setup.file ? setup.file : "version: 1");
    bool ok =
        policy && policy_add_flags(policy, &flags, &error) &&
        (!setup.test_policy || policy_add_test(policy, setup.test_policy, "suite.c:21", &error)) &&
        policy_add_file_text(policy, "ci/policy.yaml", &file, &error);
    text_free(&file);
    cr_assert(ok, "%s", error.message);
    return policy;
}

const struct test_result *judge_runs(struct setup setup, struct run *baseline,
                                     struct run *candidate)
{
    struct policy *policy = policy_of(setup);
    for (size_t i = 0; i < COUNT_OF(setup.hardware) && setup.hardware[i]; i++)
        cr_assert(hardware_assign(&candidate->hardware, setup.hardware[i], NULL));
    test_result_free(last);
    last = test_result_create("suite/test/dp=2", NULL);
    cr_assert(last && run_finish(baseline, NULL) && run_finish(candidate, NULL));
    judge(
        &(struct comparison){
            .baseline = baseline, .candidate = candidate, .policy = policy, .strict = setup.strict},
        last);
    policy_free(policy);
    run_free(baseline);
    run_free(candidate);
    return last;
}

static struct run *run_of(const char *name, parity_dtype dtype, const double *values, size_t count)
{
    struct run *run = run_create("memory", NULL);
    void *data = run ? arena_alloc(&run->arena, count + 1, parity_dtype_size(dtype)) : NULL;
    if (!data)
        abort();
    for (size_t i = 0; i < count; i++)
        if (dtype == PARITY_I32)
            ((int32_t *)data)[i] = (int32_t)values[i];
        else
            element_store(data, dtype, i, values[i]);
    cr_assert(run_add_buffer(run, name, dtype, &(struct shape){1, {count}}, data, NULL));
    return run;
}

const struct test_result *judge_values(struct setup setup, const double *baseline,
                                       const double *candidate, size_t count)
{
    const char *name = setup.name ? setup.name : "y";
    parity_dtype dtype = setup.dtype ? setup.dtype : PARITY_F32;
    return judge_runs(
        setup, run_of(name, dtype, baseline, count),
        run_of(name, setup.candidate_dtype ? setup.candidate_dtype : dtype, candidate, count));
}

const struct tensor_result *judge_tensor(struct setup setup, const double *baseline,
                                         const double *candidate, size_t count)
{
    const struct test_result *test = judge_values(setup, baseline, candidate, count);
    cr_assert_eq(test->tensors.count, 1);
    return test->tensors.items;
}

bool mentions(const char *text, const char *part)
{
    return text && strstr(text, part);
}

bool any_line_mentions(const struct strings *lines, const char *part)
{
    for (size_t i = 0; i < lines->count; i++)
        if (mentions(lines->items[i], part))
            return true;
    return false;
}
