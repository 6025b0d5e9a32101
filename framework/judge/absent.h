/* Masked and non-finite values, which are settled before a rule sees the others. */
#ifndef FRAMEWORK_JUDGE_ABSENT_H
#define FRAMEWORK_JUDGE_ABSENT_H

#include "framework/rules/rule.h"

/* Each fails the result, and returns false, unless the trial's metrics show the same places. */
bool absent_masks_agree(const struct trial *trial, struct tensor_result *result);
bool absent_non_finite_agree(const struct trial *trial, struct tensor_result *result);

/* A pass is weak if the masks leave nothing. */
void absent_weaken_pass(const struct metrics *metrics, struct tensor_result *result);

#endif
