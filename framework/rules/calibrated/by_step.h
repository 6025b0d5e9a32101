/* A run of steps is judged as a whole in each step, since its noise changes from one to the next.
 */
#ifndef FRAMEWORK_RULES_CALIBRATED_BY_STEP_H
#define FRAMEWORK_RULES_CALIBRATED_BY_STEP_H

#include "framework/results/steps.h"
#include "framework/rules/calibrated/noise_test.h"
#include "framework/rules/calibrated/whole_run.h"

/* The most that a run of a measured test shows, in the tensor's step or in those nearby. */
double by_step_noise(const struct trial *trial, const struct noise_test *test, size_t run);

/* Sets each run's widening to that over its own noise. No run's depends on another's, so more
 * evidence lowers no limit. */
void by_step_widen(const struct trial *trial, struct noise_test *test);

/* The first step in which the evidence differs from the baseline: only there is it sure to show
 * nothing but rounding. All tensors, if there is no such step. */
struct step_range by_step_first_noisy(const struct evidence *evidence,
                                      const struct test_result *test);

/* Fails what many tensors share, if it lasts. In a step whose noise would let zeros pass, the
 * tensors that have noise are skipped instead. Bit k of `suspects` is cleared unless run k
 * excuses the candidate lastingly, and set in `excusers` if it excuses a shared excess. */
bool by_step_judge(const struct evidence *evidence, struct test_result *test, unsigned *suspects,
                   unsigned *excusers, parity_error *error);

#endif
