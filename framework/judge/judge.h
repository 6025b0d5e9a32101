/* Turns two runs and a policy into a verdict. */
#ifndef FRAMEWORK_JUDGE_JUDGE_H
#define FRAMEWORK_JUDGE_JUDGE_H

#include "framework/base/progress.h"
#include "framework/policy/policy.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

struct comparison {
    const struct run *baseline, *candidate;
    const struct policy *policy;
    const struct evidence *evidence;        /* for `calibrated`; may be NULL */
    const struct hardware *stated_hardware; /* --hardware, over the candidate's; may be NULL */
    bool strict;                            /* a weak pass fails */
    bool verdicts_only;                     /* spend no pass on explaining them */
    struct results_part *part; /* judge only this share, and set its total; may be NULL */
    struct progress progress;  /* in elements of the whole run */
};

/* Fills in a test that has its name: status, message, tensors, diagnosis, hardware, warnings.
 * What prevents a verdict (an unreadable file, no tensors) becomes the status VERDICT_ERROR. */
void judge(const struct comparison *given, struct test_result *test);

#endif
