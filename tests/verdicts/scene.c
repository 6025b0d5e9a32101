#include "tests/verdicts/scene.h"

#include <criterion/criterion.h>
#include <stdlib.h>

void *scene_alloc(struct scene *scene, size_t count, size_t size)
{
    void *memory = arena_alloc(&scene->arena, count + 1, size);
    if (!memory)
        abort();
    return memory;
}

struct run *scene_run(struct scene *scene, const struct side *side)
{
    static const int32_t step = 7;
    struct run *run = run_create("scene", NULL);
    bool ok = run && run_add_buffer(run, "step", PARITY_I32, &(struct shape){0}, &step, NULL);
    if (ok && !side->absent)
        shards_store(scene, side, run);
    if (!ok || !run_finish(run, NULL))
        abort();
    return run;
}

struct test_result *scene_judge(const char *policy_text, struct comparison comparison)
{
    parity_error error;
    struct policy *policy = policy_create(&error);
    if (!policy || !policy_add_test(policy, policy_text, "scene", &error))
        cr_assert_fail("%s: %s", policy_text, error.message);
    struct test_result *test = test_result_create("scene", NULL);
    comparison.policy = policy;
    judge(&comparison, test);
    policy_free(policy);
    if (test->tensors.count != 2)
        cr_assert_fail("%s: %zu tensors were judged", policy_text, test->tensors.count);
    return test;
}
