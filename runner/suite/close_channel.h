/* Between a job and the Criterion worker in which parity_assert_close runs. A worker never runs
 * main(), so the flags reach it through the environment; its results come back as files. */
#ifndef RUNNER_SUITE_CLOSE_CHANNEL_H
#define RUNNER_SUITE_CLOSE_CHANNEL_H

#include "runner/cases/job.h"

/* In the job, before Criterion starts. */
bool close_channel_open(const struct job *job, parity_error *error);

/* In the job, afterwards: adds each comparison to the test's result. `asserted` says whether
 * any assertion of the test passed. */
void close_channel_collect(const struct job *job, bool asserted, struct test_result *result);

/* In the worker: the suite's judging flags. Empty under any other main(). */
bool close_channel_options(struct judging_options *options, parity_error *error);

/* In the worker. Only the first thousand results of each status are kept. */
bool close_channel_send(struct test_result *comparison, parity_error *error);

#endif
