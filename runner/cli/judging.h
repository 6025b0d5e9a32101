/* The flags that say how to judge, shared by suites and subcommands. */
#ifndef RUNNER_CLI_JUDGING_H
#define RUNNER_CLI_JUDGING_H

#include "runner/api/judging.h"
#include "runner/cli/inputs.h"

struct judging_options {
    struct judging_request request;
    struct input_options inputs; /* filled by opening_flags and align_flags */
};

extern const struct flag judging_flags[];
extern const struct flag rule_flags[]; /* those of them that choose a rule */

/* Free it whether or not this succeeds. Its hash covers the flags, but for paths and --hardware.
 * The options' inputs borrow the policy's descriptions of files. */
bool judging_load(struct judging_options *options, struct judging *judging, parity_error *error);

/* For a command that needs its policy only to describe the files. */
struct run *judging_open_run(struct judging_options options, const char *path, parity_error *error);

/* The values of --test-policy. */
bool judging_add_test_policies(const struct strings *texts, struct policy *policy,
                               parity_error *error);

#endif
