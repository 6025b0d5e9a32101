/* What the two sides' files and memory say about the worth of a pass. */
#ifndef FRAMEWORK_JUDGE_ORIGINS_H
#define FRAMEWORK_JUDGE_ORIGINS_H

#include "framework/judge/judge.h"

/* Warns of data that is on both sides, of files that are open for writing, of unequal numbers of
 * replica files, and of tensors that are compared as bytes. */
bool origins_warn(const struct run *baseline, const struct run *candidate, struct test_result *test,
                  parity_error *error);

/* After judging. False if one of the run's files has changed since it was opened. */
bool origins_unchanged(const struct run *run, parity_error *error);

#endif
