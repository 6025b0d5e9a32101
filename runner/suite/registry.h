/* The program's PARITY_TESTs. They register themselves before main(), so that a rank finds its
 * workload without the cost of starting Criterion. */
#ifndef RUNNER_SUITE_REGISTRY_H
#define RUNNER_SUITE_REGISTRY_H

#include "fixtures/launch/launch.h"

#include <numparity/test.h>

/* In the order of declaration. Fails if a test could not be registered. */
bool registry_tests(const parity_test **tests, size_t *count, parity_error *error);

/* Without this call the program ends with an error, since none of its tests can have run. */
void registry_mark_read(void);

workload_lookup registry_find_workload;

/* NULL unless this process is a rank whose set-up has begun. */
parity_run *registry_current_run(void);

#endif
