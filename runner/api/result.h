/* What a parity_result holds. */
#ifndef RUNNER_API_RESULT_H
#define RUNNER_API_RESULT_H

#include "reports/caveats.h"

#include <numparity/compare.h>
#include <pthread.h>
#include <time.h>

struct parity_result {
    struct results results; /* one test, and the warnings about the policy */
    time_t started;
    bool lacks_machine; /* only a report will need this machine's facts */
    int gpu;            /* among those facts, or DEVICE_HOST */

    /* Made when they are first asked for. */
    pthread_mutex_t lock;
    char *text;
    struct caveats caveats;
    bool has_caveats;
};

/* Its test has that name, and no verdict yet. */
parity_result *result_create(const char *name, parity_error *error);

static inline struct test_result *result_test(const parity_result *result)
{
    return result->results.tests.items[0];
}

#endif
