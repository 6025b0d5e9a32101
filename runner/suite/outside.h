/* A suite under mpirun, srun or torchrun: rank 0 runs the plan, and the others lend it ranks. */
#ifndef RUNNER_SUITE_OUTSIDE_H
#define RUNNER_SUITE_OUTSIDE_H

#include "fixtures/world/world.h"
#include "runner/cases/execute.h"

struct outside {
    struct world_options world;
    const char *launcher; /* as --launcher names it */
    char **argv;
    bool detected;
    parity_error error; /* if the launcher's variables make no sense */
};

extern const struct flag outside_flags[];

/* Looks for a launcher. Ranks other than 0 lose their standard output, so that help and lists
 * appear once. */
void outside_detect(struct outside *outside, int argc, char **argv);

/* Whether this is a rank other than 0, which must write no report. */
bool outside_is_follower(const struct outside *outside);

/* As plan_execute, in the launcher's world if there is one. Fails on a bad launcher or flag. */
bool outside_execute(const char *name, const struct plan *plan, struct run_options *options,
                     struct outside *outside, int *status, parity_error *error);

#endif
