#include "runner/suite/ordinary.h"

#include "framework/base/files.h"
#include "runner/cases/job.h"
#include "runner/cases/supervisor.h"
#include "runner/suite/close_channel.h"
#include "runner/suite/listener.h"

#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>
#include <fcntl.h>
#include <numparity/suite.h>
#include <string.h>
#include <unistd.h>

enum { OUTPUT_KEPT = 8192 };

static int capture_output(const struct job *job, parity_error *error)
{
    char path[sizeof job->folder + 8];
    (void)snprintf(path, sizeof path, "%s/output", job->folder);
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0 && dup2(file, STDOUT_FILENO) >= 0 && dup2(file, STDERR_FILENO) >= 0)
        return file;
    error_set_errno(error, PARITY_SYSTEM_ERROR, "cannot write %s", path);
    return -1;
}

static const char *end_of_output(int file, struct arena *arena)
{
    char tail[OUTPUT_KEPT];
    (void)fflush(NULL);
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t got = pread(file, tail, sizeof tail, size > OUTPUT_KEPT ? size - OUTPUT_KEPT : 0);
    for (ssize_t i = 0; i < got; i++)
        if (!tail[i])
            tail[i] = '?';
    return got > 0 ? arena_substring(arena, tail, (size_t)got) : NULL;
}

static int never_equal(void *a, void *b)
{
    (void)a, (void)b;
    return 1;
}

static void run_alone(const struct job *job)
{
    struct criterion_test test = *(const struct criterion_test *)job->planned->ordinary_test;
    struct criterion_suite_set suite = {
        .suite = *(const struct criterion_suite *)job->planned->ordinary_suite,
        .tests = new_ordered_set(never_equal, NULL)};
    struct criterion_test_set set = {.suites = new_ordered_set(never_equal, NULL), .tests = 1};
    test.data->timeout = job->timeout;
    insert_ordered_set(suite.tests, &test, sizeof test);
    insert_ordered_set(set.suites, &suite, sizeof suite);
    criterion_options.jobs = 1;
    criterion_options.measure_time = true;
    (void)criterion_run_all_tests(&set);
    /* Criterion removes its socket on a thread that the job would not wait for. */
    supervisor_remove_leftovers(getpid());
}

static void run_ordinary(const struct job *job, struct test_result *result)
{
    parity_error error;
    int output = -1;
    if (!folder_create(job->folder, &error) || !close_channel_open(job, &error) ||
        (output = capture_output(job, &error)) < 0) {
        test_result_set_error(result, ERROR_SYSTEM, "%s", error.message);
        return;
    }
    listener_start(result, job->timeout);
    run_alone(job);
    bool asserted = listener_finish();
    close_channel_collect(job, asserted, result);
    result->output = end_of_output(output, &result->arena);
}

static bool add_test(struct plan *plan, const struct criterion_suite *suite,
                     const struct criterion_test *test, parity_error *error)
{
    if (test->data->description && strcmp(test->data->description, PARITY_STAND_IN_) == 0)
        return true;
    bool disabled = test->data->disabled || (suite->data && suite->data->disabled);
    double suite_timeout = suite->data ? suite->data->timeout : 0;
    struct planned_case planned = {
        .id = arena_format(&plan->arena, "%s/%s", test->category, test->name),
        .suite = test->category,
        .test = test->name,
        .file = test->data->file_,
        .line = test->data->line_,
        .timeout = test->data->timeout > 0 ? test->data->timeout : suite_timeout,
        .skip = disabled ? "it is disabled" : NULL,
        .run = disabled ? NULL : run_ordinary,
        .ordinary_test = test,
        .ordinary_suite = suite,
    };
    return plan_add_case(plan, &planned, error);
}

static bool add_suite(struct plan *plan, const struct criterion_suite_set *suite,
                      parity_error *error)
{
    FOREACH_SET(const struct criterion_test *test, suite->tests)
    {
        if (!add_test(plan, &suite->suite, test, error))
            return false;
    }
    return true;
}

bool ordinary_plan(struct plan *plan, const struct criterion_test_set *set, parity_error *error)
{
    FOREACH_SET(const struct criterion_suite_set *suite, set->suites)
    {
        if (suite->tests && !add_suite(plan, suite, error))
            return false;
    }
    return true;
}
