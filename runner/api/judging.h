/* How to judge, from what a command line or a caller of the library asks for. */
#ifndef RUNNER_API_JUDGING_H
#define RUNNER_API_JUDGING_H

#include "framework/align/alignment.h"
#include "framework/policy/policy.h"
#include "framework/rules/evidence.h"

struct judging_request {
    const char *policy_path;
    struct policy_flags flags;
    struct strings hardware, facts;    /* KEY=VALUE */
    const struct strings *align_flags; /* a list for each align_kind; the judging borrows them */
};

struct judging {
    struct policy *policy;
    struct hardware stated_hardware;
    const struct strings *align_flags;
    bool strict;   /* a weak pass fails */
    uint64_t hash; /* of the policy's text; a command line adds its flags */
};

/* Free it whether or not this succeeds. */
bool judging_create(const struct judging_request *request, struct judging *judging,
                    parity_error *error);
void judging_free(struct judging *judging);

/* Where one program names both sides, a policy's `align` could only take checks away. */
bool judging_align_by_flags_alone(struct judging *judging, parity_error *error);

/* Checks what is stated of evidence whose runs are yet to come, and lets those choose the rule of
 * the policy, if there is one. */
bool judging_expect_evidence(const struct evidence *stated, bool has_reference, bool has_noise,
                             struct policy *policy, parity_error *error);

/* A candidate among its own evidence would always pass. */
bool judging_check_evidence(const struct run *candidate, const struct evidence *evidence,
                            parity_error *error);

#endif
