#include "runner/cases/parity_job.h"

#include "framework/base/number.h"
#include "runner/api/compare_runs.h"
#include "runner/cases/golden.h"
#include "runner/cases/noise_runs.h"
#include "runner/cases/repeats.h"

#include <string.h>

static const char INVARIANT_RULE[] = "bitwise: {}";

static bool add_test_policy(const struct job *job, struct test_result *result)
{
    const struct group *group = job->planned->group;
    const parity_test *test = group->test;
    struct policy *policy = job->judging->policy;
    parity_error error;
    if ((!test->workload || judging_align_by_flags_alone(job->judging, &error)) &&
        (!test->invariant || policy_add_test(policy, INVARIANT_RULE, group->origin, &error)) &&
        (!test->policy || policy_add_test(policy, test->policy, group->origin, &error)))
        return true;
    return fail_test(result, ERROR_INPUT, "%s", error.message);
}

static struct launch launch_of(const struct job *job)
{
    const struct group *group = job->planned->group;
    return (struct launch){.test = group->key,
                           .folder = job->folder,
                           .seed = job->seed,
                           .timeout = job->timeout,
                           .needs = group->needs};
}

/* Threads that both sides get from .params are not what the test is about. */
static bool varies_threads(const struct group *group, const struct layout *layout)
{
    const char *threads = layout_setting(layout, "threads");
    uint64_t count;
    return threads && number_parse_count(threads, &count) && count > 1 &&
           !layout_setting(&group->params, "threads");
}

/* A rank is no worker of Criterion's, whose macros abort there with these words alone. */
static bool run_side(const struct launch *launch, struct test_result *result)
{
    if (launch_run(launch, result))
        return true;
    if (!launch->command && result->message && result->output &&
        strstr(result->output, "message down the event pipe"))
        test_result_set_error(result, ERROR_WORKLOAD,
                              "%s\nCriterion's assertions, skips and logs do not work in a "
                              "workload; call parity_fail, give the test a .skip, or print",
                              result->message);
    return false;
}

void parity_job_baseline(const struct job *job, struct test_result *result)
{
    const struct group *group = job->planned->group;
    const parity_test *test = group->test;
    struct launch launch = launch_of(job);
    launch.side = "the baseline";
    launch.is_baseline = true;
    launch.command = test->baseline_command ? test->baseline_command : test->command;
    launch.layout = &group->baseline;
    launch.may_go_unread = &group->params;
    launch.may_idle_gpus = true;
    launch.tests_threads = varies_threads(group, launch.layout);
    /* The policy is read here too, so that a mistake in it shows before anything has run. */
    bool is_stored = test->golden && !job->options->update_golden;
    if (!add_test_policy(job, result) || (!is_stored && !run_side(&launch, result)) ||
        !noise_runs_make(job, &launch, result))
        return;
    parity_error error;
    if (!test->golden || is_stored || golden_update(job, result, &error))
        result->status = VERDICT_PASS;
    else
        test_result_set_error(result, ERROR_SYSTEM, "%s", error.message);
}

static void judge_runs(const struct job *job, struct run *baseline, struct run *candidate,
                       const struct evidence *evidence, struct test_result *result)
{
    /* A weak pass that --strict fails is not the mismatch that a test expects. */
    job->judging->strict &= !job->planned->group->test->expect_failure;
    struct run_comparison comparison = {.baseline = baseline,
                                        .candidate = candidate,
                                        .evidence = evidence,
                                        .judging = job->judging,
                                        .of_one_program = !job->planned->command};
    parity_error error;
    if (!compare_runs(&comparison, result, &error))
        test_result_set_error(result, ERROR_INPUT, "%s", error.message);
    else if (job->options->repeats > 1)
        repeats_hash_tensors(result, baseline, candidate);
}

/* Returns the baseline's path, or NULL if the result is an error already. */
static const char *judge_against_baseline(const struct job *job, struct run *candidate,
                                          struct evidence *evidence, struct test_result *result)
{
    bool is_stored = job->planned->group->test->golden;
    const char *path = is_stored ? golden_choose(job, candidate, result) : job->baseline_folder;
    if (!path)
        return NULL;
    if (is_stored) {
        result->baseline_source = path;
        test_note(result, "the baseline is %s", path);
    }
    parity_error error;
    struct run *baseline = input_open(&job->options->judging.inputs, path, SIDE_BASELINE, &error);
    if (baseline && (!is_stored || golden_check_seed(job, baseline, result, &error)) &&
        noise_runs_open(job, baseline, evidence, &error))
        judge_runs(job, baseline, candidate, evidence, result);
    else
        test_result_set_error(result, ERROR_INPUT, "%s", error.message);
    run_free(baseline);
    return path;
}

/* Both runs may be wrong alike: with unequal replicas, a gap or NaN. */
static bool runs_differ(const struct tensor_result *tensor)
{
    if (tensor->metrics)
        return tensor->metrics->differing > 0;
    return tensor->dtype != tensor->candidate_dtype || tensor->candidate_shape;
}

/* Two runs of one layout have only one way to differ, whatever the difference looks like. */
static void diagnose_nondeterminism(struct test_result *result)
{
    for (size_t i = 0; i < result->tensors.count; i++) {
        struct tensor_result *tensor = &result->tensors.items[i];
        if (tensor->status != VERDICT_FAIL || tensor->weak || !runs_differ(tensor))
            continue;
        tensor->diagnosis = (struct diagnosis){
            .kind = DIAGNOSIS_NONDETERMINISTIC,
            .text = "Two runs with the same layout and seed differ.",
            .hint = "Likely: atomics, a race, uninitialised memory or an unseeded generator."};
        result->diagnosis = tensor->diagnosis;
    }
}

static void hold_to_expectation(const parity_test *test, struct test_result *result)
{
    const char *kind = result->diagnosis.kind ? diagnosis_name(&result->diagnosis) : "none";
    result->expected_failure = test->expect_failure;
    if (result->status == VERDICT_PASS) {
        result->status = VERDICT_FAIL;
        result->message =
            "it passed, but is expected to fail; remove .expect_failure if it is mended";
    } else if (result->status == VERDICT_FAIL) {
        if (!test->expect_diagnosis || strcmp(kind, test->expect_diagnosis) == 0)
            result->status = VERDICT_PASS;
        else
            result->message =
                arena_format(&result->arena, "it failed as `%s`, not as the expected `%s`", kind,
                             test->expect_diagnosis);
    }
}

/* The scheduler keeps both folders of a case that failed, and under --keep of any. */
static void note_kept_runs(const struct job *job, const char *baseline,
                           const struct evidence *evidence, struct test_result *result)
{
    const parity_test *test = job->planned->group->test;
    const char *const policies[] = {test->invariant ? INVARIANT_RULE : NULL, test->policy};
    struct text command = {0};
    text_append_shell_word(&command, "", baseline);
    text_append_shell_word(&command, " ", job->folder);
    if (test->workload || job->options->judging.request.policy_path)
        text_append_shell_word(&command, " --test ", job->planned->id);
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        if (!policies[i])
            continue;
        text_append_shell_word(&command, " --test-policy ", policies[i]);
    }
    noise_runs_append_flags(&command, evidence);
    flags_append_given(&command, judging_flags, &job->options->judging);
    inputs_append_given(&command, &job->options->judging.inputs);
    test_note(result, "both runs are kept: numparity compare %s", text_string(&command));
    text_free(&command);
}

static void warn_if_only_rerun(const struct planned_case *planned, struct test_result *result)
{
    const parity_test *test = planned->group->test;
    if (result->status == VERDICT_PASS && test->invariant != PARITY_SAME_ON_RERUN &&
        !test->golden &&
        (!test->baseline_command || strings_equal(test->baseline_command, planned->command)) &&
        layout_equal(&planned->layout, &planned->group->baseline))
        test_warn(result,
                  "this %s is the baseline's own, so the pass shows only that a rerun agrees",
                  test->baseline_command ? "command" : "layout");
}

void parity_job_candidate(const struct job *job, struct test_result *result)
{
    const struct planned_case *planned = job->planned;
    struct launch launch = launch_of(job);
    launch.side = *planned->layout_text ? planned->layout_text : "the candidate";
    launch.command = planned->command;
    launch.layout = &planned->layout;
    launch.tests_threads = varies_threads(planned->group, launch.layout) ||
                           (planned->group->test->invariant == PARITY_SAME_FOR_ANY_THREADS &&
                            !layout_setting(launch.layout, "threads"));
    result->unchecked = job->baseline_unchecked;
    if (!add_test_policy(job, result) || !run_side(&launch, result))
        return;
    parity_error error;
    struct run *candidate =
        input_open(&job->options->judging.inputs, job->folder, SIDE_CANDIDATE, &error);
    if (!candidate) {
        test_result_set_error(result, ERROR_INPUT, "%s", error.message);
        return;
    }
    struct evidence evidence = {0};
    const char *baseline = judge_against_baseline(job, candidate, &evidence, result);
    run_free(candidate);
    warn_if_only_rerun(planned, result);
    if (planned->group->test->invariant == PARITY_SAME_ON_RERUN)
        diagnose_nondeterminism(result);
    if (planned->group->test->expect_failure)
        hold_to_expectation(planned->group->test, result);
    if (run_options_keep(job->options, result->status))
        note_kept_runs(job, baseline, &evidence, result);
    evidence_free(&evidence);
}
