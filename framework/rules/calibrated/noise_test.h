/* Sets one tensor of a run against the limits that some evidence gives. */
#ifndef FRAMEWORK_RULES_CALIBRATED_NOISE_TEST_H
#define FRAMEWORK_RULES_CALIBRATED_NOISE_TEST_H

#include "framework/rules/calibrated/noise.h"
#include "framework/rules/rule.h"

/* The caller fills in the first four, and zeros the rest. */
struct noise_test {
    const struct trial *trial;
    const struct evidence *evidence;
    struct operand runs[1 + MOST_SUBJECTS]; /* the baseline, the evidence and the run under test */
    struct noise_settings settings;

    struct difference_stats stats; /* without its bands, once the test is over */
    struct noise noise;
    bool doubted[EVIDENCE_MOST_RUNS]; /* the others might fail this run; it errs towards yes */
};

/* Gives the result the criterion that is nearest to its limit, or furthest beyond. */
bool noise_test_run(struct noise_test *test, struct tensor_result *result, parity_error *error);

#endif
