/* A policy as it stands for one test on one machine today. */
#ifndef FRAMEWORK_POLICY_SELECTION_H
#define FRAMEWORK_POLICY_SELECTION_H

#include "framework/policy/entry.h"

enum standing { STANDS, FOR_OTHER_TESTS, FOR_OTHER_HARDWARE, EXPIRED, HARDWARE_IS_UNKNOWN };

struct entry_state {
    enum standing standing;
    const struct condition *obstacle; /* the one that fails or cannot be decided */
    bool matched;                     /* a tensor's name, whatever the hardware and the date */
};

struct selection {
    const struct policy *policy;
    struct entry_state *states; /* one for each of the policy's entries */
};

/* `test` is a case's id, or NULL for none. Free the selection whether or not this succeeds. */
bool selection_start(struct selection *selection, const struct policy *policy, const char *test,
                     const struct hardware *hardware, parity_error *error);

struct choice {
    const struct entry *entry;
    const struct entry *asked; /* what would apply without overrides and flags */
};

struct choice selection_choose(struct selection *selection, const char *tensor);

/* Whether it could choose this kind of rule for some tensor, on some hardware. */
bool selection_may_choose(const struct selection *selection, const struct rule_kind *kind);

/* After the last tensor: lists the entries that matched, and warns of those that matched but have
 * expired or rest on unknown hardware. */
void selection_report(const struct selection *selection, struct test_result *test);

void selection_free(struct selection *selection);

/* Whether a `bitwise` entry names it in full, so that even a setting or a lone number counts. */
bool policy_insists_on(const struct policy *policy, const char *name);

bool entry_matches_all_tensors(const struct entry *entry);
bool entry_matches_tensor(const struct entry *entry, const char *tensor);
bool entry_names_tensor(const struct entry *entry, const char *tensor); /* without a wildcard */

/* `test` is a case's id, or NULL for none. True if memory is too short to tell. */
bool entry_matches_test(const struct entry *entry, const char *test);

/* An entry applies up to and including its date, in UTC. `date` is NULL for today. */
bool entry_has_expired(const struct entry *entry, const char *date);

/* The entry with its rule resolved, as results hold it. NULL without memory. */
struct applied_rule *entry_applied(const struct entry *entry, const struct rule *resolved,
                                   struct arena *arena);

#endif
