#ifndef RUNNER_CLI_DISPATCH_H
#define RUNNER_CLI_DISPATCH_H

#include "runner/cli/reporting.h"

/* Parses the line, answers --help and mistakes, and otherwise returns run(line, context).
 * `reporting` is NULL for a front end that writes no reports. */
int command_dispatch(struct command_line *line, int argc, char **argv,
                     const struct reporting_options *reporting,
                     int (*run)(const struct command_line *line, void *context), void *context);

/* For a line that no command takes: puts the error in the reports that it names, and returns 2. */
int command_refuse(int argc, char **argv, bool reads_results, const parity_error *error);

/* Returns the exit status. */
int print_version(void);

#endif
