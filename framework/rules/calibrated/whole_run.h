/* What no single tensor shows: a small excess, or a small bias, that most of them share. */
#ifndef FRAMEWORK_RULES_CALIBRATED_WHOLE_RUN_H
#define FRAMEWORK_RULES_CALIBRATED_WHOLE_RUN_H

#include "framework/results/results.h"
#include "framework/rules/calibrated/noise.h"

/* What whole_run_judge needs of a tensor, for its result's `memo`. NULL without memory.
 * `excuse` is NULL unless the tensor's pass rests on a doubtful noise run. */
const struct tensor_noise_summary *
tensor_noise_summary_create(const struct evidence *evidence, const struct difference_stats *stats,
                            const struct noise_settings *settings, const char *excuse,
                            struct arena *arena);

/* Fails tensors that passed, if the run as a whole is off. Evidence that shows no noise, or that
 * holds an outlier, is an error. */
bool whole_run_judge(const struct evidence *evidence, struct test_result *test,
                     parity_error *error);

#endif
