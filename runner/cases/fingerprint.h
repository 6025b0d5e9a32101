/* What shows that the parts of a sharded suite belong together. */
#ifndef RUNNER_CASES_FINGERPRINT_H
#define RUNNER_CASES_FINGERPRINT_H

#include "runner/cases/plan.h"
#include "runner/cases/run_options.h"

/* For a plan that is a part. It does not cover the program, which each machine builds itself. */
struct fingerprint plan_fingerprint(const struct plan *plan, const struct run_options *options,
                                    const struct judging *judging);

#endif
