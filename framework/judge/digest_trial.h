/* A pair of digests on its way to a verdict. */
#ifndef FRAMEWORK_JUDGE_DIGEST_TRIAL_H
#define FRAMEWORK_JUDGE_DIGEST_TRIAL_H

#include "framework/judge/digests.h"
#include "framework/measure/digest/estimator.h"

/* Among a result's details: a few large values carry its norm. */
#define DIGESTS_CARRIED_KEY "carried_by_few"

struct digest_trial {
    struct trial trial;
    struct estimator estimator;
    const struct digest *baseline, *candidate;
    struct digest_distance distance;
    struct tensor_result *result;
};

/* Leaves the tensor without a verdict, and returns true. */
bool leave_undecided(struct digest_trial *digests, const char *format, ...) PRINTF_LIKE(2, 3);

/* False, and no verdict, if a digest may hold as data what the masks leave out. */
bool digests_have_masks(struct digest_trial *digests);

/* For a rule that `takes_estimates`. */
bool judge_by_estimates(struct digest_trial *digests, parity_error *error);

/* For any other rule, and for integers that must be equal. */
bool judge_by_bounds(struct digest_trial *digests, parity_error *error);

#endif
