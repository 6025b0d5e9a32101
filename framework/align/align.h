/* Lines runs up before they are judged. Only descriptions change, never a file, and each change
 * goes into its run's notes. */
#ifndef FRAMEWORK_ALIGN_ALIGN_H
#define FRAMEWORK_ALIGN_ALIGN_H

#include "framework/align/alignment.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

struct compared_runs {
    struct run *baseline;
    struct run *candidate; /* may be NULL */

    /* Runs that are laid out like the baseline, and stay so: a reference, noise. */
    struct run *const *companions;
    size_t companion_count;
};

/* Needed even without steps: it pairs unnamed arrays, and refuses tensors that cannot be read.
 * `test`, which may be NULL, is warned of steps that did nothing and of data that was cut off. */
bool align_runs(const struct alignment *alignment, const struct compared_runs *runs,
                struct test_result *test, parity_error *error);

/* After a suite's last case: warns of steps that applied in none. With `strict`, such an `include`
 * fails the cases that were lined up. */
void align_warn_unused(const struct alignment *alignment, bool strict, struct results *results);

/* If a judged test failed on names or shapes that flags could line up, tells it which. */
void align_propose(const struct run *baseline, const struct run *candidate,
                   struct test_result *test);

#endif
