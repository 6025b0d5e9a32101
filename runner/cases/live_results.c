#include "runner/cases/live_results.h"

#include "framework/base/clock.h"
#include "framework/base/number.h"
#include "framework/diagnose/diagnose.h"

#include <string.h>

static const char INTERRUPTED[] = "interrupted";

static void describe(const struct live_results *live, size_t index, struct test_result *result)
{
    const struct planned_case *planned = &live->plan->cases.items[index];
    result->name = planned->id;
    result->suite = planned->suite;
    result->test = planned->test;
    result->repeat = planned->repeat;
    result->file = planned->file;
    result->line = planned->line;
    if (!planned->group)
        return;
    result->layout = *planned->layout_text ? planned->layout_text : NULL;
    result->params = *planned->group->params.text ? planned->group->params.text : NULL;
    result->seed = live->options->seed;
    result->has_seed = true;
}

static bool write_drafts(const struct live_results *live, parity_error *error)
{
    struct report_paths drafts = report_paths_for_drafts(&live->options->reporting.paths);
    return reports_write(&drafts, &live->results, error);
}

bool live_results_open(struct live_results *live, const char *name, const struct plan *plan,
                       const struct run_options *options, parity_error *error)
{
    *live = (struct live_results){.plan = plan, .options = options, .started = clock_seconds()};
    live->progress = progress_line_start(&live->line, stderr);
    reporting_start(&live->results, name);
    live->results.part = plan->part;
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct test_result *result = test_result_create(plan->cases.items[i].id, error);
        if (!result || !results_add(&live->results, result, error))
            return false;
        test_result_set_error(result, "not-run", "not run: the runner stopped before this case");
        describe(live, i, result);
    }
    return write_drafts(live, error);
}

void live_results_mark_running(struct live_results *live, size_t index)
{
    test_result_set_error(live->results.tests.items[index], INTERRUPTED,
                          "the runner was killed while this case ran");
    live->latest_started = index;
    live->changed = true;
}

void live_results_note_memory(struct live_results *live, size_t index, uint64_t held,
                              uint64_t available)
{
    test_result_set_error(live->results.tests.items[index], INTERRUPTED,
                          "the runner was killed while this case ran; its processes had reached %s "
                          "of memory, of %s available at the start",
                          number_bytes(held).text, number_bytes(available).text);
    live->changed = true;
}

static void print(struct live_results *live, const struct test_result *result)
{
    struct terminal terminal = reporting_terminal(&live->options->reporting);
    progress_line_clear(&live->line);
    terminal_print_test(&terminal, result);
    (void)fflush(stdout);
}

void live_results_settle(struct live_results *live, size_t index, struct test_result *result)
{
    if (result->status == VERDICT_SKIP && run_options_require(live->options, result->error_kind))
        test_result_set_error(result, result->error_kind, "--require %s: %s", result->error_kind,
                              result->message);
    describe(live, index, result);
    test_result_free(live->results.tests.items[index]);
    live->results.tests.items[index] = result;
    live->done++;
    live->changed = true;
    print(live, result);
}

void live_results_interrupt(struct live_results *live, int stop_signal)
{
    for (size_t i = 0; i < live->results.tests.count; i++) {
        struct test_result *result = live->results.tests.items[i];
        if (!result->error_kind || strcmp(result->error_kind, INTERRUPTED) != 0)
            continue;
        test_result_set_error(result, INTERRUPTED,
                              "the runner was stopped while this case ran (%s)",
                              strsignal(stop_signal));
        print(live, result);
    }
}

void live_results_tick(struct live_results *live)
{
    enum { REST_PER_WRITE = 9 };
    if (live->progress.report)
        live->progress.report(live->progress.context,
                              live->plan->cases.items[live->latest_started].id, live->done,
                              live->plan->cases.count);
    double start = clock_seconds();
    if (!live->changed || start < live->next_write)
        return;
    live->results.seconds = start - live->started;
    /* A failure may pass, as a full disk does; if not, the final write reports it. */
    (void)write_drafts(live, NULL);
    live->changed = false;
    live->next_write = start + (1 + REST_PER_WRITE) * (clock_seconds() - start);
}

int live_results_finish(struct live_results *live)
{
    progress_line_clear(&live->line);
    live->results.seconds = clock_seconds() - live->started;
    diagnose_layouts(&live->results);
    return reporting_finish(&live->options->reporting, &live->results);
}

void live_results_close(struct live_results *live)
{
    results_free(&live->results);
}
