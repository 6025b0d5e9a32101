/* The subcommands of numparity, one file each. A process runs one of them once, so each keeps the
 * values of its flags in a static variable. */
#ifndef RUNNER_COMMAND_COMMANDS_H
#define RUNNER_COMMAND_COMMANDS_H

#include "runner/cli/dispatch.h"

extern struct command_line command_compare, command_run, command_inspect, command_digest,
    command_report, command_tune, command_audit, command_explain, command_hardware;

#endif
