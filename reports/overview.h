/* What the reports work out from results: totals, groups of failures, overrides in force. */
#ifndef REPORTS_OVERVIEW_H
#define REPORTS_OVERVIEW_H

#include "framework/results/results.h"

struct tally {
    size_t of[VERDICT_SKIP + 1];
};

struct tally tally_tests(const struct results *results);

struct test_overview {
    struct tally tensors;
    size_t weak, loosened;
    bool identical;          /* some tensors were compared, and no bit differs */
    double headroom;         /* the least among passing tensors; infinite if none has a figure */
    double detectable_scale; /* the scale error that the passing tensors would show, or 0 */
    size_t blind_to_scale;   /* passes left out of that, since a scale of 2 could pass too */
    uint64_t peak_memory;
    size_t peak_rank;
};

struct test_overview overview_of(const struct test_result *test);

/* How many times its error could grow before a passing tensor fails; infinite if not known. */
double tensor_headroom(const struct tensor_result *tensor);

/* The relative norm. A tensor that could not be compared, or that holds a stray NaN, differs most
 * of all. */
double tensor_difference(const struct tensor_result *tensor);

/* The element that lies furthest outside an element-wise tolerance, or NULL. */
const struct extreme *failing_element(const struct tensor_result *tensor);

/* Failed, or has no verdict. */
bool tensor_is_bad(const struct tensor_result *tensor);
bool test_is_bad(const struct test_result *test);

/* Tensors that failed, or have no verdict, for one cause. */
struct failure_group {
    size_t count;
    const struct tensor_result *first[3];
    const struct tensor_result *leader; /* the first to diverge, or the largest difference */
};

enum { MOST_GROUPS = 16 };

/* Sorted by leader, so the first group holds the tensor to look at. */
struct failures {
    struct failure_group groups[MOST_GROUPS];
    size_t group_count, tensors;
};

struct failures failures_of(const struct test_result *test);

/* "first to diverge" only if the order of execution is known. */
const char *leader_title(const struct test_result *test);

/* An override, or a flag that set a rule of the policy aside. */
struct override_use {
    const struct applied_rule *rule;
    size_t tensors, loosened, failed;
    double headroom;
};

/* Starts as {0}. Free `items`. */
struct override_uses {
    struct override_use *items;
    size_t count, capacity;
    bool failed;
};

void override_uses_add(struct override_uses *uses, const struct test_result *test);

#endif
