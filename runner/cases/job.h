/* A job is one side of a parity case, or one ordinary test, in a forked process: whatever it
 * does, the scheduler lives to report it. */
#ifndef RUNNER_CASES_JOB_H
#define RUNNER_CASES_JOB_H

#include "runner/cases/plan.h"
#include "runner/cases/run_options.h"

#include <limits.h>
#include <sys/types.h>

struct job {
    const struct planned_case *planned; /* for a baseline, a case of its group */
    size_t case_count;                  /* for a baseline: its cases, from that one on */
    const struct run_options *options;
    struct judging *judging; /* the job's own copy, once it runs */
    job_function *function;
    char folder[PATH_MAX]; /* does not exist when the job starts */
    char baseline_folder[PATH_MAX];
    const char *baseline_unchecked; /* see test_result's `unchecked` */
    double timeout;
    uint64_t seed;

    pid_t pid;
    double started;
    char result_path[PATH_MAX + 8];
    parity_error *last_words; /* shared with the process, for when it cannot write a file */
};

bool job_start(struct job *job, parity_error *error);

/* The result of a job that has ended with this wait status. If it left none, an error that says
 * why. NULL only without memory. */
struct test_result *job_collect(struct job *job, int wait_status, parity_error *error);

/* Part of job_collect. On its own, for a job that was killed and will not be collected. */
void job_release(struct job *job);

#endif
