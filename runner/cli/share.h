/* --shard K/N: this job's part of some work. */
#ifndef RUNNER_CLI_SHARE_H
#define RUNNER_CLI_SHARE_H

#include "framework/results/results.h"

/* Sets the part's index and count. */
bool shard_parse(const char *text, struct results_part *part, parity_error *error);

#endif
