#include "runner/suite/listener.h"

#include "fixtures/launch/launch.h"
#include "framework/base/text.h"

#include <criterion/logging.h>
#include <criterion/options.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { GRACE_SECONDS = 10, MOST_FAILURE_BYTES = 16384, MOST_LINE_BYTES = 2000 };

/* Criterion's callbacks carry no context, and a job runs one test. */
static struct {
    struct test_result *result;
    double timeout;
    struct text failures, trouble;
    enum error_kind error_kind;
    bool failed, passed, skipped, asserted;
} state;

static void arm_backstop(void)
{
    alarm((unsigned)fmin(state.timeout, 1e8) + GRACE_SECONDS);
}

static void add_failure_line(const char *label, const char *separator, const char *line)
{
    if (state.failures.length < MOST_FAILURE_BYTES)
        text_format(&state.failures, "%s%s%s%.*s", state.failures.length ? "\n" : "", label,
                    separator, MOST_LINE_BYTES, line ? line : "");
}

/* Keeps the first reason why there is no verdict. */
PRINTF_LIKE(2, 3) static void set_trouble(enum error_kind kind, const char *format, ...)
{
    if (state.error_kind)
        return;
    state.error_kind = kind;
    TEXT_FORMAT_ARGUMENTS(&state.trouble, format);
}

static void on_pre_init(struct criterion_suite *suite, struct criterion_test *test)
{
    (void)suite, (void)test;
    arm_backstop();
}

static void on_assert(struct criterion_assert_stats *stats)
{
    char place[512];
    (void)snprintf(place, sizeof place, "%s:%u", stats->file, stats->line);
    if (!stats->passed)
        add_failure_line(place, ": ",
                         stats->message && *stats->message ? stats->message : "failed");
}

static void on_assert_part(struct criterion_assert_stats *stats, const char *repr,
                           const char *message)
{
    if (!stats->passed)
        add_failure_line(repr ? repr : "", message ? ": " : "", message);
}

static void on_assert_formatted(struct criterion_assert_stats *stats, const char *formatted)
{
    on_assert_part(stats, "", formatted);
}

static void on_assert_value(struct criterion_assert_stats *stats, struct cr_log_assert_param *value)
{
    on_assert_part(stats, value->name, value->kind == CR_LOG_PARAM_STR ? value->data : "(bytes)");
}

static void on_assert_values(struct criterion_assert_stats *stats, struct cr_log_assert_param *a,
                             struct cr_log_assert_param *b)
{
    on_assert_value(stats, a);
    on_assert_value(stats, b);
}

static void on_theory_fail(struct criterion_theory_stats *stats)
{
    add_failure_line("the theory fails for", " ", stats->formatted_args);
}

static void on_abort(struct criterion_test_stats *stats, const char *message)
{
    (void)stats;
    set_trouble(ERROR_CRASH, "the test was aborted: %s", message);
}

static void on_fixture_death(struct criterion_test_stats *stats)
{
    (void)stats;
    set_trouble(ERROR_CRASH, "the test crashed or exited in its .init or .fini");
}

static void on_message(enum criterion_severity severity, const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    if (severity == CR_LOG_WARNING)
        lines_add(&state.result->warnings, &state.result->arena, "%s", message);
    if (severity == CR_LOG_ERROR) {
        state.failed = true;
        add_failure_line("cr_log_error", ": ", message);
    }
}

/* Criterion passes a test that calls exit(0), and one whose worker fails on its way out, as it
 * does after a leak. It gives the first no duration, and the second its exit code. A test that
 * skips after a failure has no duration either, and has its verdict. */
static void check_ending(const struct criterion_test_stats *stats)
{
    const struct criterion_test_extra_data *expected = stats->test->data;
    if (stats->timed_out)
        set_trouble(ERROR_TIMEOUT, "the test did not end within %g s", state.timeout);
    else if (stats->crashed || (stats->signal && stats->signal != expected->signal))
        set_trouble(launch_signal_is_a_kill(stats->signal) ? ERROR_KILLED : ERROR_CRASH,
                    "the test ended by signal %d (%s)", stats->signal, strsignal(stats->signal));
    else if (stats->exit_code && stats->exit_code != expected->exit_code)
        set_trouble(ERROR_EXIT, "the test's process exited with status %d", stats->exit_code);
    else if (stats->elapsed_time == 0 && !stats->failed_asserts && !expected->signal &&
             !expected->exit_code)
        set_trouble(ERROR_EXIT, "the test called exit(0) before its end; return from it instead");
    else if (stats->test_status == CR_STATUS_FAILED && !stats->failed_asserts)
        add_failure_line("the test did not end by its .signal or .exit_code", "", NULL);
}

static void on_post_all(struct criterion_global_stats *all)
{
    for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next) {
        for (const struct criterion_test_stats *test = suite->tests; test; test = test->next) {
            state.asserted |= test->passed_asserts > 0;
            state.failed |= test->test_status == CR_STATUS_FAILED || test->failed_asserts > 0;
            state.passed |= test->test_status == CR_STATUS_PASSED;
            if (test->test_status != CR_STATUS_SKIPPED) {
                check_ending(test);
                continue;
            }
            state.skipped = true;
            state.result->message = arena_string(&state.result->arena, test->message);
        }
    }
}

void listener_start(struct test_result *result, double timeout)
{
    static struct criterion_logger logger = {
        .log_pre_init = on_pre_init,
        .log_assert = on_assert,
        .log_assert_sub = on_assert_part,
        .log_assert_formatted = on_assert_formatted,
        .log_assert_param = on_assert_value,
        .log_assert_param_eq = on_assert_values,
        .log_theory_fail = on_theory_fail,
        .log_test_abort = on_abort,
        .log_other_crash = on_fixture_death,
        .log_abnormal_exit = on_fixture_death,
        .log_message = on_message,
        .log_post_all = on_post_all,
    };
    state.result = result;
    state.timeout = timeout;
    criterion_options.logger = &logger;
    arm_backstop();
}

bool listener_finish(void)
{
    struct test_result *result = state.result;
    const char *failures = text_string(&state.failures);
    alarm(0);
    if (!state.failed && !state.passed && !state.skipped)
        set_trouble(ERROR_EMPTY, "Criterion ran nothing; does the test have any parameters?");
    if (state.error_kind) {
        test_result_set_error(result, state.error_kind, "%s%s%s", text_string(&state.trouble),
                              *failures ? "\n" : "", failures);
    } else if (state.failed || state.passed) {
        result->status = state.failed ? VERDICT_FAIL : VERDICT_PASS;
        result->message = state.failed ? arena_string(&result->arena, failures) : NULL;
    } else {
        result->status = VERDICT_SKIP;
    }
    text_free(&state.failures);
    text_free(&state.trouble);
    return state.asserted;
}
