/* Runs a plan's jobs, as many at once as --jobs, memory and the GPUs allow. */
#ifndef RUNNER_CASES_SCHEDULER_H
#define RUNNER_CASES_SCHEDULER_H

#include "runner/cases/live_results.h"

/* Call it in a process without threads. On SIGINT, SIGTERM, SIGHUP or SIGQUIT it stops the jobs
 * and returns, with the results saying which were cut short. False only without memory. */
bool scheduler_run(struct live_results *live, struct judging *judging, const char *run_folder,
                   parity_error *error);

#endif
