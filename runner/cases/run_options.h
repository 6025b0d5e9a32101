/* The flags of a front end that starts processes: suites and `numparity run`. */
#ifndef RUNNER_CASES_RUN_OPTIONS_H
#define RUNNER_CASES_RUN_OPTIONS_H

#include "runner/cases/given_evidence.h"
#include "runner/cli/judging.h"
#include "runner/cli/reporting.h"

struct run_options {
    struct judging_options judging;
    struct reporting_options reporting;
    struct given_evidence evidence; /* a suite has none */
    uint64_t seed, seeds, repeats, jobs, retries;
    double timeout;
    struct strings required;
    const char *run_dir, *golden_dir;
    bool update_golden, keep;
};

extern const struct flag run_flags[], golden_flags[];

struct run_options run_options_default(void);
bool run_options_check(const struct run_options *options, parity_error *error);

/* --run-dir, or else the folder for temporary files. */
const char *run_options_parent_folder(const struct run_options *options);

/* Whether a case that ended so leaves its runs behind. */
static inline bool run_options_keep(const struct run_options *options, enum verdict status)
{
    return status == VERDICT_FAIL || (options->keep && status == VERDICT_PASS);
}

/* Whether --require turns a skip of this kind into an error. */
bool run_options_require(const struct run_options *options, const struct test_result *skipped);

/* Appends the flags that a command needs to give the same verdict again. */
void run_options_append_repeat(struct text *command, const struct run_options *options,
                               uint64_t seed);

#endif
