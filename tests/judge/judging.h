/* Judges buffers under a policy. Results live until the test's next call or its end. */
#ifndef TESTS_JUDGE_JUDGING_H
#define TESTS_JUDGE_JUDGING_H

#include "framework/judge/judge.h"

/* Zero asks for: a tensor "y" of f32, in the test "suite/test/dp=2". */
struct setup {
    const char *file, *test_policy, *rule_flag;
    const char *hardware[3];
    const char *name;
    parity_dtype dtype, candidate_dtype;
    bool strict, cast;
};

/* Takes over the runs, and finishes them. */
const struct test_result *judge_runs(struct setup setup, struct run *baseline,
                                     struct run *candidate);

/* Stores the values in the setup's dtypes: floating-point ones, or i32. */
const struct test_result *judge_values(struct setup setup, const double *baseline,
                                       const double *candidate, size_t count);

const struct tensor_result *judge_tensor(struct setup setup, const double *baseline,
                                         const double *candidate, size_t count);

bool mentions(const char *text, const char *part);
bool any_line_mentions(const struct strings *lines, const char *part);

#endif
