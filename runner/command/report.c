#include "framework/diagnose/diagnose.h"
#include "framework/judge/summary.h"
#include "framework/results/json.h"
#include "framework/results/merge.h"
#include "runner/command/commands.h"

#include <stdint.h>
#include <stdlib.h>

static struct reporting_options options;

static void conclude_joined(struct test_result *test)
{
    summarize(test);
    if (test->status == VERDICT_FAIL)
        diagnose_joined(test);
}

static bool read_and_merge(const struct strings *paths, struct results *merged, parity_error *error)
{
    struct results *jobs = calloc(paths->count, sizeof *jobs);
    if (!jobs)
        return fail_no_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = results_read_json(paths->items[i], &jobs[i], error);
    ok = ok && results_merge(jobs, paths->count, conclude_joined, merged, error);
    for (size_t i = 0; i < paths->count; i++)
        results_free(&jobs[i]);
    free(jobs);
    return ok;
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    struct results results = {0};
    bool ok = reporting_mark_not_run(&options, "report", error) &&
              read_and_merge(&line->operands, &results, error);
    struct terminal terminal = reporting_terminal(&options);
    for (size_t i = 0; ok && i < results.tests.count; i++)
        terminal_print_test(&terminal, results.tests.items[i]);
    if (ok)
        *status = reporting_finish(&options, &results);
    results_free(&results);
    return ok;
}

static const struct flag_group groups[] = {{reporting_flags, &options}, {0}};

struct command_line command_report = {
    .program = "numparity report",
    .usage = "RESULTS.json... [FLAGS]",
    .about = "Merges what --json wrote in any number of jobs and machines, and renders it.\n"
             "The exit status is the verdict on all of it; a missing part of a --shard is 2.",
    .example = "numparity report a100.json h100.json --html parity.html --markdown summary.md",
    .groups = groups,
    .reads_results = true,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reporting = &options,
    .run = run,
};
