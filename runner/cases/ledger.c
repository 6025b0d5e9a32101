#include "runner/cases/ledger.h"

#include "framework/base/clock.h"
#include "framework/base/number.h"
#include "framework/diagnose/diagnose.h"

#include <string.h>

static const char INTERRUPTED[] = "interrupted";

static void describe(const struct ledger *ledger, size_t index, struct test_result *result)
{
    const struct planned_case *planned = &ledger->plan->cases.items[index];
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
    result->seed = ledger->options->seed;
    result->has_seed = true;
}

bool ledger_open(struct ledger *ledger, const char *name, const struct plan *plan,
                 const struct run_options *options, parity_error *error)
{
    *ledger = (struct ledger){.plan = plan, .options = options, .started = clock_seconds()};
    ledger->progress = progress_line_start(&ledger->line, stderr);
    reporting_start(&ledger->results, name);
    ledger->results.part = plan->part;
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct test_result *result = test_result_create(plan->cases.items[i].id, error);
        if (!result || !results_add(&ledger->results, result, error))
            return false;
        test_result_set_error(result, "not-run", "not run: the runner stopped before this case");
        describe(ledger, i, result);
    }
    return reports_write(&options->reporting.paths, &ledger->results, error);
}

void ledger_mark_running(struct ledger *ledger, size_t index)
{
    test_result_set_error(ledger->results.tests.items[index], INTERRUPTED,
                          "the runner was killed while this case ran");
    ledger->latest_started = index;
    ledger->changed = true;
}

void ledger_note_memory(struct ledger *ledger, size_t index, uint64_t held, uint64_t available)
{
    test_result_set_error(ledger->results.tests.items[index], INTERRUPTED,
                          "the runner was killed while this case ran; its processes had reached %s "
                          "of memory, of %s available at the start",
                          number_bytes(held).text, number_bytes(available).text);
    ledger->changed = true;
}

static void print(struct ledger *ledger, const struct test_result *result)
{
    struct terminal terminal = reporting_terminal(&ledger->options->reporting);
    progress_line_clear(&ledger->line);
    terminal_print_test(&terminal, result);
    (void)fflush(stdout);
}

void ledger_settle(struct ledger *ledger, size_t index, struct test_result *result)
{
    if (result->status == VERDICT_SKIP && run_options_require(ledger->options, result->error_kind))
        test_result_set_error(result, result->error_kind, "--require %s: %s", result->error_kind,
                              result->message);
    describe(ledger, index, result);
    test_result_free(ledger->results.tests.items[index]);
    ledger->results.tests.items[index] = result;
    ledger->done++;
    ledger->changed = true;
    print(ledger, result);
}

void ledger_interrupt(struct ledger *ledger, int stop_signal)
{
    for (size_t i = 0; i < ledger->results.tests.count; i++) {
        struct test_result *result = ledger->results.tests.items[i];
        if (!result->error_kind || strcmp(result->error_kind, INTERRUPTED) != 0)
            continue;
        test_result_set_error(result, INTERRUPTED,
                              "the runner was stopped while this case ran (%s)",
                              strsignal(stop_signal));
        print(ledger, result);
    }
}

void ledger_tick(struct ledger *ledger)
{
    enum { REST_PER_WRITE = 9 };
    if (ledger->progress.report)
        ledger->progress.report(ledger->progress.context,
                                ledger->plan->cases.items[ledger->latest_started].id, ledger->done,
                                ledger->plan->cases.count);
    double start = clock_seconds();
    if (!ledger->changed || start < ledger->next_write)
        return;
    ledger->results.seconds = start - ledger->started;
    /* A failure may pass, as a full disk does; if not, the final write reports it. */
    (void)reports_write(&ledger->options->reporting.paths, &ledger->results, NULL);
    ledger->changed = false;
    ledger->next_write = start + (1 + REST_PER_WRITE) * (clock_seconds() - start);
}

int ledger_finish(struct ledger *ledger)
{
    progress_line_clear(&ledger->line);
    ledger->results.seconds = clock_seconds() - ledger->started;
    diagnose_layouts(&ledger->results);
    return reporting_finish(&ledger->options->reporting, &ledger->results);
}

void ledger_close(struct ledger *ledger)
{
    results_free(&ledger->results);
}
