/* How a front end starts and ends: its reports, its last words and its exit status. */
#ifndef RUNNER_CLI_REPORTING_H
#define RUNNER_CLI_REPORTING_H

#include "reports/page.h"
#include "reports/reports.h"
#include "runner/cli/flags.h"

struct reporting_options {
    struct report_paths paths;
    bool verbose;
};

extern const struct flag reporting_flags[];

/* Fails if a report would replace another of this run, a file that may be an input, or anything
 * but an empty file or a report of its kind. Clears each such path, so that the rest can carry the
 * error. */
bool report_paths_drop_clashes(struct report_paths *paths, const struct command_line *line,
                               parity_error *error);

/* Call it first. A standard stream that is closed stays unusable, but its number is taken, so that
 * no file opened later receives what is printed. A write beyond `ulimit -f` fails, and does not
 * kill. */
void reporting_guard_streams(void);

struct terminal reporting_terminal(const struct reporting_options *options);

/* Replaces the reports with one that says "did not finish", so that an earlier run's cannot pass
 * for this one's, and a path that cannot be written shows before the work is done. */
bool reporting_mark_not_run(const struct reporting_options *options, const char *name,
                            parity_error *error);

/* Prints and frees the page. Fails if it is not whole. */
bool reporting_print(struct page *page, parity_error *error);

/* Prints the summary, writes the reports, and returns the exit status. */
int reporting_finish(const struct reporting_options *options, const struct results *results);

/* Prints the error, puts it in the reports unless `options` is NULL, and returns 2. */
int reporting_give_up(const struct reporting_options *options, const char *name,
                      const parity_error *error);

/* `status`, or 2 if standard output could not be written. */
int reporting_flush(int status);

#endif
