/* Renders results. A report knows nothing else, so a stored result renders the same again. */
#ifndef REPORTS_REPORTS_H
#define REPORTS_REPORTS_H

#include "framework/base/files.h"
#include "framework/results/results.h"

#include <stdio.h>
#include <time.h>

enum report_kind { REPORT_JUNIT, REPORT_JSON, REPORT_HTML, REPORT_MARKDOWN, REPORT_KINDS };

file_writer junit_write, html_write, markdown_write;

extern const struct report_format {
    const char *flag;
    file_writer *write; /* whose context is the results */
} report_formats[REPORT_KINDS];

/* Each is NULL unless that report is wanted. */
struct report_paths {
    const char *of[REPORT_KINDS];
};

/* Replaces each file atomically. One that cannot be written does not stop the others, and the
 * file that it would have replaced is removed, so that it cannot pass for this run's. */
bool reports_write(const struct report_paths *paths, const struct results *results,
                   parity_error *error);

/* Where to write reports that later ones will replace: a stream gets only the last. */
struct report_paths report_paths_for_drafts(const struct report_paths *paths);

/* Gives results their name, their time and this host. */
void reports_stamp(struct results *results, const char *name, time_t started);

/* Fails if the path holds a file that is neither empty nor a report of this kind. */
bool report_may_replace(const char *path, enum report_kind kind, parity_error *error);

/* Whether the file starts as a report of this kind does. */
bool report_is_of_kind(const char *path, enum report_kind kind);

/* Whether it is the JSON of a job that judged something, which merging could not bring back. */
bool report_is_a_jobs_results(const char *path);

struct terminal {
    FILE *stream;
    bool colour;
    bool verbose;             /* list every tensor */
    const char *full_listing; /* a report that lists what does not fit the screen, or NULL */
};

/* Colour only on a TTY, and not with NO_COLOR or TERM=dumb. */
struct terminal terminal_for(FILE *stream);

/* One line for a pass; one screen, cause first, for anything else. */
void terminal_print_test(const struct terminal *terminal, const struct test_result *test);

/* Warnings, overrides that were applied, and the totals. */
void terminal_print_summary(const struct terminal *terminal, const struct results *results);

/* Appends text from a file or a rank so that it cannot control the terminal. Later lines are
 * indented, so that none passes for a verdict. */
void terminal_append_safe(struct text *text, const char *untrusted);

#endif
