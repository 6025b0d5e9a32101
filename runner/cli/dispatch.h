#ifndef RUNNER_CLI_DISPATCH_H
#define RUNNER_CLI_DISPATCH_H

#include "runner/cli/reporting.h"

/* Parses the line, answers --help, and otherwise runs it. A mistake or a failure is printed, and
 * put in the reports. Returns the exit status. */
int command_dispatch(struct command_line *line, int argc, char **argv);

/* For a line that no command takes: puts the error in the reports that it names, and returns 2. */
int command_refuse(int argc, char **argv, bool reads_results, const parity_error *error);

void print_version(void);

#endif
