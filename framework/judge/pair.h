/* The verdict on one name. */
#ifndef FRAMEWORK_JUDGE_PAIR_H
#define FRAMEWORK_JUDGE_PAIR_H

#include "framework/judge/judge.h"
#include "framework/rules/rule.h"

struct pair {
    const struct comparison *comparison;
    const struct tensor *baseline, *candidate; /* one may be NULL */
    struct arena *arena;                       /* the result's */
    struct progress progress;                  /* in elements of this tensor */
};

/* Whether a side is a Python number, which has no dtype that its author chose. */
static inline bool pair_has_number(const struct pair *pair)
{
    return (pair->baseline && pair->baseline->kind == TENSOR_NUMBER) ||
           (pair->candidate && pair->candidate->kind == TENSOR_NUMBER);
}

/* The name, dtypes and shapes, without a verdict. */
struct tensor_result pair_describe(const struct pair *pair);

/* Completes a result from pair_describe, under a resolved rule. A weak pass stays a pass. */
bool pair_judge(const struct pair *pair, const struct rule *rule, struct tensor_result *result,
                parity_error *error);

/* The dtype whose rounding the rule allows for. */
parity_dtype pair_dtype(const struct pair *pair, const struct rule *rule);

/* Whether a side holds integers, and the rule has no tolerance for those. */
bool must_be_equal(const struct trial *trial);

/* Judges one replica of a comparable candidate. */
bool pair_judge_values(const struct pair *pair, const struct rule *rule, size_t replica,
                       struct tensor_result *result, parity_error *error);

#endif
