/* The one way from open runs to a verdict, for the command, for suites and for parity_compare. */
#ifndef RUNNER_API_COMPARE_RUNS_H
#define RUNNER_API_COMPARE_RUNS_H

#include "framework/base/progress.h"
#include "runner/api/judging.h"

/* Lining up changes the runs, and those of the evidence. */
struct run_comparison {
    struct run *baseline, *candidate;
    const struct evidence *evidence;
    struct judging *judging;
    bool is_case;              /* of a suite: a policy's `align` leaves a recording alone */
    bool of_one_program;       /* which names both sides, so no way to line them up is proposed */
    struct results_part *part; /* judge only this share; may be NULL */
    struct progress progress;
};

/* Fills in a test that has its name. False if judging could not start. */
bool compare_runs(const struct run_comparison *comparison, struct test_result *test,
                  parity_error *error);

#endif
