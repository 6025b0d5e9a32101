/* Makes one set of results from those of many jobs and machines. */
#ifndef FRAMEWORK_RESULTS_MERGE_H
#define FRAMEWORK_RESULTS_MERGE_H

#include "framework/results/results.h"

/* Gives a comparison its verdict and its cause anew, from the tensors of all its parts. */
typedef void cause_finder(struct test_result *test);

/* Moves the jobs' tests into `merged`, which starts empty. The caller still frees the jobs. */
bool results_merge(struct results *jobs, size_t count, cause_finder *find_cause,
                   struct results *merged, parity_error *error);

/* Its steps. The parts of a comparison become one test, and work that lacks a part gains an
 * error. */
bool results_join_parts(struct results *jobs, size_t count, cause_finder *find_cause,
                        parity_error *error);

/* If a test was run more than once, names each job's machine by the facts that tell it apart.
 * Where none does, the first job gains a warning. */
bool results_name_machines(struct results *jobs, size_t count, parity_error *error);

#endif
