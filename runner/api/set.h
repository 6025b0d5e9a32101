/* What a parity_set holds. */
#ifndef RUNNER_API_SET_H
#define RUNNER_API_SET_H

#include "framework/tensor/run.h"

#include <numparity/compare.h>

struct parity_set {
    struct run *run;      /* has a format if it was opened; otherwise it is never finished */
    int gpu;              /* that holds a tensor of it, or DEVICE_HOST */
    parity_error failure; /* the first */
};

/* Takes over the run. NULL stands for one that could not be made, and leaves the error as it is. */
parity_set *set_of(struct run *run, parity_error *error);

/* Gives the set's first failure, if it had one. Takes NULL, which is a failure too. */
parity_status set_status(const parity_set *set, parity_error *error);

/* Says in the set's failure which addition it is about. */
void set_name_failure(parity_set *set, const char *name);

/* A finished run for one comparison, which may change it. Free it before the set. */
struct run *set_borrow_run(const parity_set *set, parity_error *error);

/* A finished run of one tensor. `name` may be NULL, and so may `gpu`. */
struct run *run_from_view(const char *label, const char *name, const parity_view *view, int *gpu,
                          parity_error *error);

#endif
