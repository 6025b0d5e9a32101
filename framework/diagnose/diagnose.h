/* Says why a comparison failed. It reads failing tensors and few others, in bounded memory, and
 * changes no verdict. Where the evidence does not single out a cause, the kind is `unexplained`. */
#ifndef FRAMEWORK_DIAGNOSE_DIAGNOSE_H
#define FRAMEWORK_DIAGNOSE_DIAGNOSE_H

#include "framework/base/progress.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

/* Gives each failing tensor of a judged test its diagnosis, the foremost of them a picture, and
 * the test its cause. A tensor that could not be compared keeps the diagnosis that it has. Needs
 * the standard floating-point environment. */
void diagnose_test(const struct run *baseline, const struct run *candidate,
                   struct progress progress, struct test_result *test);

/* The cause of a failing test whose tensors were diagnosed in several parts. Reads no tensor. */
void diagnose_joined(struct test_result *test);

/* Adds to each failing test's diagnosis what sets its layout apart from those of the same test that
 * pass, as the evidence "layouts" and as a sentence. A second call adds nothing. */
void diagnose_layouts(struct results *results);

#endif
