/* Accounts for every difference between two policies: a baseline measures it, or else the policies'
 * words must show that it loosens nothing. */
#ifndef FRAMEWORK_AUDIT_GUARD_H
#define FRAMEWORK_AUDIT_GUARD_H

#include "framework/audit/audit.h"
#include "framework/audit/scopes.h"

struct entry_pair {
    const struct entry *older, *newer;
};

/* Starts as {0}, but for the policies. */
struct guard_state {
    const struct policy *older, *newer;
    ARRAY_OF(struct entry_pair) settled;
    struct strings loosenings;
    struct strings undecided; /* changes that only a baseline with their tensors could judge */
    struct arena arena;
};

/* The scopes in which the caller is to audit this baseline under both policies. The first is that
 * of `audit`. Free them whether or not this succeeds. */
bool guard_find_scopes(struct guard_state *guard, const struct audit *audit,
                       struct audit_scopes *scopes, parity_error *error);

/* After the last baseline: judges the alignment, and the changes that no baseline has shown. */
bool guard_judge_rest(struct guard_state *guard, parity_error *error);

void guard_free(struct guard_state *guard);

#endif
