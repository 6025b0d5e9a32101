#ifndef RUNNER_CASES_EXECUTE_H
#define RUNNER_CASES_EXECUTE_H

#include "runner/cases/plan.h"
#include "runner/cases/run_options.h"

/* Runs the plan under a supervisor, reports, and returns the exit status. */
int plan_execute(const char *name, const struct plan *plan, struct run_options *options);

#endif
