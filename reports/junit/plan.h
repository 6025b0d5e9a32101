/* Which cases a JUnit report has, what they are called, and in which suites they stand. */
#ifndef REPORTS_JUNIT_PLAN_H
#define REPORTS_JUNIT_PLAN_H

#include "reports/overview.h"

/* GitLab refuses a file above 30 MB. Names, and one line for each failure, get the first share of
 * that; full bodies get the second, and caveats may go on into a third. */
enum { JUNIT_NAME_BYTES = 18000000, JUNIT_BODY_BYTES = 8000000, JUNIT_LONGEST_MESSAGE = 200 };
enum { JUNIT_CAVEAT_BYTES = 1000000 };

struct junit_case {
    const struct test_result *test;
    const struct tensor_result *tensor; /* NULL if the case is the whole test */
    const char *name;                   /* safe, and unique in the file */
    enum verdict status;
    size_t unlisted; /* tensors that this case stands for, because the file has no room for them */
};

struct junit_suite {
    const char *name; /* safe */
    const char *file; /* that declares all its tests, or NULL */
    ARRAY_OF(const struct test_result *) tests;
    ARRAY_OF(struct junit_case) cases;
    struct tally tally;
    double seconds;
};

/* Starts as {0}. */
struct junit_plan {
    struct arena arena;
    ARRAY_OF(struct junit_suite) suites;
    struct tally tally;
};

bool junit_plan_make(struct junit_plan *plan, const struct results *results, parity_error *error);
void junit_plan_free(struct junit_plan *plan);

/* At least the bytes that a safe text takes in XML. */
size_t junit_size(const char *text);

#endif
