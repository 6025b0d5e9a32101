/* Finds the jobs that did different parts of the same work. */
#ifndef FRAMEWORK_RESULTS_PART_GROUP_H
#define FRAMEWORK_RESULTS_PART_GROUP_H

#include "framework/results/results.h"

struct part_group {
    struct results **jobs; /* by part; the caller gives room for all */
    size_t count;
};

/* The one test of a job that compared files, or NULL. */
struct test_result *comparison_of(const struct results *job);

/* Gathers the first job, and one job for each other part that fits it. Passes over jobs whose
 * part.index is 0. */
void part_group_gather(struct part_group *group, struct results *jobs, size_t count);

/* Why one of the jobs would complete the group but for its fingerprint, or NULL if none would. */
const char *part_group_explain_misfit(const struct part_group *group, const struct results *jobs,
                                      size_t count, struct arena *arena);

#endif
