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

enum { DEFAULT_TIMEOUT = 300 };

#define RUN_DEFAULTS .seeds = 1, .repeats = 1, .jobs = 1, .timeout = DEFAULT_TIMEOUT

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

/* A case's runs are numbered from 0, with the repeats of one seed together. */
static inline uint64_t run_options_seed(const struct run_options *options, size_t run)
{
    return options->seed + run / options->repeats;
}

/* `start`, and then the flags that it needs to give the same verdict again. In the arena. */
const char *run_options_repeat(const char *start, const struct run_options *options, uint64_t seed,
                               struct arena *arena);

#endif
