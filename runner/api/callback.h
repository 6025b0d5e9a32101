/* Passes the engine's progress to a caller's function, and its answer back. */
#ifndef RUNNER_API_CALLBACK_H
#define RUNNER_API_CALLBACK_H

#include "framework/base/progress.h"

#include <numparity/compare.h>

/* Starts with only its options. */
struct callback {
    const parity_compare_options *options;
    uint64_t done, total;
    double next_call; /* in clock_seconds */
    bool cancelled;
};

/* Makes the first call. */
struct progress callback_start(struct callback *callback);

#endif
