/* The machines, tests and dates on which two policies judge some tensor differently. */
#ifndef FRAMEWORK_AUDIT_SCOPES_H
#define FRAMEWORK_AUDIT_SCOPES_H

#include "framework/policy/entry.h"

/* A made-up machine, test and date. */
struct audit_scope {
    const char *test;                    /* "" if no entry asks */
    const char *date;                    /* for a policy's `today`; NULL for the clock's */
    struct hardware hardware;            /* every key; those that no entry asks for are "unknown" */
    const struct entry **older, **newer; /* what judges each of the names */
};

/* Starts as {0}, but for the policies and the names of tensors, whose array it takes over. */
struct audit_scopes {
    const struct policy *older, *newer;
    struct strings names; /* afterwards only one of those that match the same entries */
    ARRAY_OF(struct audit_scope) found;
    struct arena arena;
};

/* Finds scopes that between them show every name under every pair of differing rules that the
 * policies can give it. The first is that of `audited`, which may be NULL. Free them whether or not
 * this succeeds. */
bool audit_scopes_find(struct audit_scopes *scopes, const struct test_result *audited,
                       parity_error *error);

void audit_scopes_free(struct audit_scopes *scopes);

#endif
