/* A checkpoint also holds what only one side may have, or what has no tolerance: numbers, settings
 * and state that is tied to a layout. This settles which of those are judged, and as what. */
#ifndef FRAMEWORK_JUDGE_COMPARABLE_H
#define FRAMEWORK_JUDGE_COMPARABLE_H

#include "framework/judge/judge.h"
#include "framework/policy/selection.h"

/* Views of the two runs, which borrow from them. Start as {0}, and stay so for plain tensors. */
struct comparable {
    struct run *baseline, *candidate;
};

/* Points the comparison at runs in which every tensor is judged. The test is told of the rest,
 * which never includes a number or a setting that the policy insists on.
 * Under `verdicts_only` the rest stay as empty tensors, so that results match the baseline's order.
 */
bool comparable_select(struct comparable *views, struct comparison *comparison,
                       struct selection *selection, struct test_result *test, parity_error *error);

/* Of a setting or a number. */
static inline const char *tensor_spelling(const struct tensor *value)
{
    return value->setting ? value->setting : "a number";
}

void comparable_free(struct comparable *views);

#endif
