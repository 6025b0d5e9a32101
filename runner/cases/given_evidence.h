/* The evidence that the flags of `numparity run` give, as files or as commands. */
#ifndef RUNNER_CASES_GIVEN_EVIDENCE_H
#define RUNNER_CASES_GIVEN_EVIDENCE_H

#include "runner/cli/calibration.h"

struct given_evidence {
    struct calibration_options files;
    const char *reference_command;
    struct strings noise_commands;
};

/* For the commands. The files have calibration_flags. */
extern const struct flag evidence_command_flags[];

/* Whether there is a reference or a noise run. */
bool given_evidence_shows_noise(const struct given_evidence *given);

/* Refuses what can be seen to be wrong before any command runs. */
bool given_evidence_check(const struct given_evidence *given, parity_error *error);

#endif
