/* The results of a plan as they stand. Every case has one from the start, and the reports on
 * disk follow closely, so they are whole and true whenever the runner is killed. */
#ifndef RUNNER_CASES_LIVE_RESULTS_H
#define RUNNER_CASES_LIVE_RESULTS_H

#include "reports/progress_line.h"
#include "runner/cases/plan.h"
#include "runner/cases/run_options.h"

/* The runs of a case that have ended, until its last one does. */
struct ended_runs {
    struct test_result **by_run;
    size_t count, expected;
};

struct live_results {
    const struct plan *plan;
    const struct run_options *options;
    struct results results; /* one test for each case, in the plan's order */
    struct progress_line line;
    struct progress progress;
    struct ended_runs *ended; /* for each case */
    size_t run_count;         /* of all cases */
    size_t done, latest_started;
    double started, next_write;
    bool changed;
};

/* Writes the reports with every case as "not run". Free the results even if this fails. */
bool live_results_open(struct live_results *live, const char *name, const struct plan *plan,
                       const struct run_options *options, parity_error *error);

/* Until it is settled, the case reads as an error: killed while it ran. */
void live_results_mark_running(struct live_results *live, size_t index);

/* Adds to that error what the case holds, for when a whole container is killed for its memory. */
void live_results_note_memory(struct live_results *live, size_t index, uint64_t held,
                              uint64_t available);

/* Takes over the final result of one run. After the case's last, it prints the worst. */
void live_results_settle(struct live_results *live, size_t index, size_t run,
                         struct test_result *result);

/* Settles the cases that are running as cut short by this signal. */
void live_results_interrupt(struct live_results *live, int stop_signal);

/* Shows progress, and writes the reports if they are behind. Writing takes at most a tenth of
 * the time, so that a plan's cost stays linear in its cases. */
void live_results_tick(struct live_results *live);

/* Prints the summary, writes the final reports, and returns the exit status. */
int live_results_finish(struct live_results *live);

#endif
