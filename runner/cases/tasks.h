/* The jobs that a plan needs, and what becomes of their results. Starts no process. */
#ifndef RUNNER_CASES_TASKS_H
#define RUNNER_CASES_TASKS_H

#include "runner/cases/job.h"
#include "runner/cases/live_results.h"

/* One run of a case, or of the baseline of a group of cases. */
struct task {
    enum { TASK_WAITING, TASK_RUNNING, TASK_DONE } stage;
    size_t case_index; /* for a baseline, of the group's first case */
    size_t run;        /* see run_options_seed */
    bool is_baseline;
    struct task *baseline;      /* that it waits for; NULL if none */
    struct test_result *result; /* of the attempt before, or of a baseline that is done */
    size_t users;               /* of a baseline: cases not yet settled */
    bool keep;                  /* a baseline that a failed case needs */
    uint64_t stamp;             /* of what a baseline's command wrote */
};

struct tasks {
    struct task *items;
    size_t count;
    struct live_results *live;
    const char *run_folder;
};

bool tasks_create(struct tasks *tasks, struct live_results *live, const char *run_folder,
                  parity_error *error);

const struct planned_case *task_case(const struct tasks *tasks, const struct task *task);

/* The result of a task that is ready and cannot run: it is refused or skipped, or its baseline
 * did not end well. False if the task needs a job. */
bool task_answer_at_once(const struct tasks *tasks, const struct task *task,
                         struct test_result *result);

/* Fills in all but the judging. */
void task_describe_job(const struct tasks *tasks, const struct task *task, struct job *job);

/* Takes over the result. The task waits again if it may be repeated, and is done otherwise. */
void task_conclude(struct tasks *tasks, struct task *task, struct test_result *result);

/* Removes every recorded run that no failed case needs. */
void tasks_free(struct tasks *tasks);

#endif
