/* A command may link {out} to a file elsewhere, which the other side can then write too. */
#ifndef RUNNER_CASES_LINKED_OUTPUT_H
#define RUNNER_CASES_LINKED_OUTPUT_H

#include "framework/results/results.h"

/* Changes if any file at or below the path is replaced or written to. 0 if there is none. */
uint64_t output_stamp(const char *path);

/* Takes the verdict away if both sides are the same files, or if the baseline's no longer have
 * the stamp that they had when its command ended. */
void output_check_apart(const char *baseline, uint64_t stamp, const char *candidate,
                        struct test_result *result);

#endif
