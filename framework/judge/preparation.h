/* The stages that settle which runs and tensors are judged. A stage never changes a run: it puts a
 * copy in its place, and tells the test what it did. */
#ifndef FRAMEWORK_JUDGE_PREPARATION_H
#define FRAMEWORK_JUDGE_PREPARATION_H

#include "framework/judge/judge.h"
#include "framework/policy/selection.h"

/* Starts with its first four fields, and zeros. */
struct preparation {
    struct comparison *comparison;
    struct selection *selection;
    struct test_result *test;
    parity_error *error;

    struct evidence evidence; /* the comparison's from now on; it borrows its runs */
    ARRAY_OF(struct run *) copies;
};

/* Free the preparation whether or not this succeeds, once the comparison is over. */
bool preparation_run(struct preparation *preparation);
void preparation_free(struct preparation *preparation);

/* A copy for a stage to change, which lasts as long as the preparation. NULL on failure. */
struct run *preparation_copy(struct preparation *preparation, const struct run *run);

/* The stages, in their order. */
bool select_comparable(struct preparation *preparation);
bool align_signs(struct preparation *preparation);
bool set_aside_own_evidence(struct preparation *preparation);
bool subtract_initial(struct preparation *preparation);

#endif
