/* Compares two buffers inside an ordinary Criterion test. */
#ifndef NUMPARITY_CLOSE_H
#define NUMPARITY_CLOSE_H

#include <criterion/criterion.h>
#include <numparity/run.h>
#include <stdbool.h>

PARITY_BEGIN_DECLS

/* In C++, give the fields in this order. */
typedef struct parity_close_options {
    size_t size_;
    const char *policy;            /* as a test's .policy; the suite's flags apply as well */
    const char *name;              /* for rules and reports; by default the candidate's text */
    parity_dtype dtype;            /* of both buffers; inferred from each pointer by default */
    parity_dtype candidate_dtype;  /* where that differs */
    size_t shape[PARITY_MAX_DIMS]; /* for coordinates; must multiply to the count */
} parity_close_options;

/* For the macros alone. */
PARITY_API bool parity_check_close_(const void *baseline, parity_dtype baseline_dtype,
                                    const void *candidate, parity_dtype candidate_dtype,
                                    size_t count, const parity_close_options *options,
                                    const char *text, const char *file, int line);

PARITY_END_DECLS

/* parity_expect_close(baseline, candidate, count, .policy = "ulp: {max: 2}", ...);
 *
 * As in Criterion, a failed `expect` lets the test go on and a failed `assert` ends it. What
 * prevents a verdict, such as a mistake in the policy, makes the test an error.
 *
 * Outside a test, anything but a pass is printed and ends the program, with status 1 or 2. */
#define parity_expect_close(...) PARITY_CLOSE_(criterion_continue_test, __VA_ARGS__, )
#define parity_assert_close(...) PARITY_CLOSE_(criterion_abort_test, __VA_ARGS__, )

/* clang-format off */
#define PARITY_CLOSE_(on_failure, baseline, candidate, count, ...)                                 \
    do {                                                                                           \
        PARITY_BEGIN_OPTIONS_                                                                      \
        const parity_close_options parity_options_ = {.size_ = sizeof(parity_close_options),       \
                                                      __VA_ARGS__};                                \
        PARITY_END_OPTIONS_                                                                        \
        if (!parity_check_close_(baseline, PARITY_DTYPE_OF(baseline), candidate,                   \
                                 PARITY_DTYPE_OF(candidate), count, &parity_options_, #candidate,  \
                                 __FILE__, __LINE__))                                              \
            on_failure();                                                                          \
    } while (0)
/* clang-format on */

#endif
