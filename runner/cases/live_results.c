#include "runner/cases/live_results.h"

#include "framework/base/clock.h"
#include "framework/base/number.h"
#include "framework/diagnose/diagnose.h"
#include "runner/cases/spread.h"

#include <string.h>

static void describe(const struct live_results *live, size_t index, size_t run,
                     struct test_result *result)
{
    uint64_t seed = run_options_seed(live->options, run);
    const struct planned_case *planned = &live->plan->cases.items[index];
    result->name = planned->id;
    result->suite = planned->suite;
    result->test = planned->test;
    result->repeat = run_options_repeat(planned->repeat_start, live->options, seed, &result->arena);
    result->file = planned->file;
    result->line = planned->line;
    if (!planned->group)
        return;
    result->layout = *planned->layout_text ? planned->layout_text : NULL;
    result->params = *planned->group->params.text ? planned->group->params.text : NULL;
    result->seed = seed;
    result->has_seed = true;
}

static bool write_drafts(const struct live_results *live, parity_error *error)
{
    struct report_paths drafts = report_paths_for_drafts(&live->options->reporting.paths);
    return reports_write(&drafts, &live->results, error);
}

/* An ordinary test takes no seed, and a stored baseline is of one. */
static size_t count_runs(const struct planned_case *planned, const struct run_options *options)
{
    bool takes_seeds = planned->group && !planned->group->test->golden;
    return planned->run ? options->repeats * (takes_seeds ? options->seeds : 1) : 1;
}

static bool make_room_for_runs(struct live_results *live, parity_error *error)
{
    struct arena *arena = &live->results.arena;
    live->ended = arena_alloc(arena, live->plan->cases.count, sizeof *live->ended);
    for (size_t i = 0; live->ended && i < live->plan->cases.count; i++) {
        struct ended_runs *ended = &live->ended[i];
        ended->expected = count_runs(&live->plan->cases.items[i], live->options);
        ended->by_run = arena_alloc(arena, ended->expected, sizeof(struct test_result *));
        live->run_count += ended->expected;
    }
    return !arena->failed || fail_no_memory(error);
}

bool live_results_open(struct live_results *live, const char *name, const struct plan *plan,
                       const struct run_options *options, parity_error *error)
{
    *live = (struct live_results){.plan = plan, .options = options, .started = clock_seconds()};
    live->progress = progress_line_start(&live->line, stderr);
    reports_stamp(&live->results, name, time(NULL));
    live->results.part = plan->part;
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct test_result *result = test_result_create(plan->cases.items[i].id, error);
        if (!result || !results_add(&live->results, result, error))
            return false;
        test_result_set_error(result, ERROR_NOT_RUN,
                              "not run: the runner stopped before this case");
        describe(live, i, 0, result);
    }
    return make_room_for_runs(live, error) && write_drafts(live, error);
}

void live_results_mark_running(struct live_results *live, size_t index)
{
    test_result_set_error(live->results.tests.items[index], ERROR_INTERRUPTED,
                          "the runner was killed while this case ran");
    live->latest_started = index;
    live->changed = true;
}

void live_results_note_memory(struct live_results *live, size_t index, uint64_t held,
                              uint64_t available)
{
    test_result_set_error(live->results.tests.items[index], ERROR_INTERRUPTED,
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

/* Pictures would take most of the file, and no report shows these. */
static void set_aside(struct live_results *live, struct ended_runs *ended)
{
    for (size_t run = 0; run < ended->expected; run++) {
        struct test_result *result = ended->by_run[run];
        for (size_t i = 0; result && i < result->tensors.count; i++)
            result->tensors.items[i].picture = NULL;
        if (result)
            live->results.arena.failed |= !ARRAY_APPEND(&live->results.other_runs, result);
    }
    ended->expected = 0;
}

void live_results_settle(struct live_results *live, size_t index, size_t run,
                         struct test_result *result)
{
    if (result->status == VERDICT_SKIP && run_options_require(live->options, result))
        test_result_set_error(result, result->error_kind, "--require %s: %s",
                              error_kind_name(result), result->message);
    describe(live, index, run, result);
    struct ended_runs *ended = &live->ended[index];
    ended->by_run[run] = result;
    live->done++;
    if (++ended->count < ended->expected)
        return;
    size_t worst = ended->count > 1
                       ? spread_summarise(ended->by_run, ended->count, live->options->repeats)
                       : 0;
    test_result_free(live->results.tests.items[index]);
    live->results.tests.items[index] = ended->by_run[worst];
    ended->by_run[worst] = NULL;
    set_aside(live, ended);
    live->changed = true;
    print(live, live->results.tests.items[index]);
}

void live_results_interrupt(struct live_results *live, int stop_signal)
{
    for (size_t i = 0; i < live->results.tests.count; i++) {
        struct test_result *result = live->results.tests.items[i];
        if (result->error_kind != ERROR_INTERRUPTED)
            continue;
        test_result_set_error(result, ERROR_INTERRUPTED,
                              "the runner was stopped while this case ran (%s)",
                              strsignal(stop_signal));
        print(live, result);
    }
}

void live_results_tick(struct live_results *live)
{
    enum { REST_PER_WRITE = 9 };
    live->progress.report(live->progress.context, live->plan->cases.items[live->latest_started].id,
                          live->done, live->run_count);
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
    for (size_t i = 0; i < live->plan->cases.count; i++)
        set_aside(live, &live->ended[i]); /* those of a case that was cut short */
    diagnose_layouts(&live->results);
    return reporting_finish(&live->options->reporting, &live->results);
}
