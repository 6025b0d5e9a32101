/* Plants faults in a baseline, to see which of them a policy catches. */
#ifndef FRAMEWORK_AUDIT_AUDIT_H
#define FRAMEWORK_AUDIT_AUDIT_H

#include "framework/audit/faults.h"
#include "framework/judge/judge.h"

/* Harmless: the fault changes nothing in that tensor, as a scale does to zeros. */
enum finding { FAULT_HARMLESS, FAULT_CAUGHT, FAULT_MISSED };

/* Starts as {0}. Tensors are in the baseline's order throughout. */
struct audit {
    const struct run *baseline;
    struct test_result *control; /* the baseline against itself: each tensor's rule and power */
    unsigned char *findings[FAULT_COUNT];
};

/* Judges as `how` says, but for its candidate and strictness. `test` is the id that the policy's
 * entries see. Free the audit whether or not this succeeds. */
bool audit_run(const struct comparison *how, const char *test, struct audit *audit,
               parity_error *error);

/* For some tensor. A number such as Adam's eps lies below any tolerance, and does not count. */
bool audit_passes_zeros(const struct audit *audit);

void audit_free(struct audit *audit);

#endif
