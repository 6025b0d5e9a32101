#ifndef RUNNER_CLI_REPORT_PATHS_H
#define RUNNER_CLI_REPORT_PATHS_H

#include "runner/cli/reporting.h"

/* Fails if a report would replace another of this run, a file that may be an input, or anything
 * but an empty file or a report of its kind. Clears each such path, so that the rest can carry the
 * error. */
bool report_paths_drop_clashes(struct report_paths *paths, const struct command_line *line,
                               parity_error *error);

#endif
