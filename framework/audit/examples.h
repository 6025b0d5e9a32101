/* Values that lie within, and just outside of, what a policy's entries ask for. */
#ifndef FRAMEWORK_AUDIT_EXAMPLES_H
#define FRAMEWORK_AUDIT_EXAMPLES_H

#include "framework/policy/entry.h"

/* An entry's scope has one dimension for each hardware key, and then the test. */
enum { TEST_DIMENSION = HARDWARE_KEY_COUNT, DIMENSION_COUNT };

/* Adds those that are not there yet. A lack of memory shows in the arena. */
void examples_add(struct strings examples[DIMENSION_COUNT], const struct policy *policy,
                  struct arena *arena);

/* For each day to come on which an entry expires, a date that sorts just after it. */
void examples_add_dates(struct strings *dates, const struct policy *policy, struct arena *arena);

/* Names of tensors, with repeats, and one that no pattern asks for. */
void examples_add_tensors(struct strings *names, const struct policy *policy, struct arena *arena);

#endif
