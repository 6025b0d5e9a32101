/* The flags that give `calibrated` its evidence. */
#ifndef RUNNER_CLI_CALIBRATION_H
#define RUNNER_CLI_CALIBRATION_H

#include "runner/api/judging.h"
#include "runner/cli/inputs.h"

struct calibration_options {
    const char *reference, *compute, *initial;
    struct strings noise;
    bool perturbed;
};

extern const struct flag calibration_flags[];

/* Opens the runs, which are yet to be lined up, and lets them choose the rule of the policy, if
 * there is one. Free the evidence whether or not this succeeds. */
bool calibration_open(const struct calibration_options *options, const struct input_options *inputs,
                      struct policy *policy, struct evidence *evidence, parity_error *error);

#endif
