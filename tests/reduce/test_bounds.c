/* A bound that is too small seldom changes a rounded result, so each is checked by itself. */
#include "framework/reduce/kernels/kernels.h"
#include "tests/reduce/trial.h"

#include <math.h>

static unsigned finite_estimates;

static void check_estimate(struct trial *trial, struct estimate dot, const void *x, const void *y,
                           size_t n)
{
    if (!isfinite(dot.high + dot.low + dot.error))
        return;
    finite_estimates++;
    oracle_reset(&trial->oracle);
    for (size_t i = 0; i < n; i++)
        oracle_add(&trial->oracle, element_load(x, trial->dtype, i),
                   element_load(y, trial->dtype, i));
    oracle_add(&trial->oracle, dot.high, -1);
    oracle_add(&trial->oracle, dot.low, -1);
    double error = fabs(mpfr_get_d(trial->oracle.sum, MPFR_RNDA));
    cr_assert(error <= dot.error, "trial %u errs by %a, not %a", trial->number, error, dot.error);
}

/* Equal products make the roundings lean one way. */
static void check_bounds(struct trial *trial)
{
    const struct vector_kernels *kernel = kernels()->vector;
    size_t n = LEAST_SKETCH + trial_below(trial, BLOCK - LEAST_SKETCH + 1);
    void *x = trial_input(trial, n), *y = trial_below(trial, 4) ? trial_input(trial, n) : x;
    for (size_t i = trial_below(trial, 2) ? n : 1; i < n; i++) {
        memcpy(trial_at(trial, x, i), x, size_of(trial->dtype));
        memcpy(trial_at(trial, y, i), y, size_of(trial->dtype));
    }
    check_estimate(trial, kernel->estimate_dot(x, y, trial->dtype, n), x, y, n);
    if (kernel->sketch_dot && trial->dtype != PARITY_F64)
        check_estimate(trial, kernel->sketch_dot(x, y, trial->dtype, n), x, y, n);
}

Test(bounds, hold_for_every_estimate_of_a_dot_product)
{
    trials_run(4 * TRIAL_ROUND, check_bounds);
    cr_assert(finite_estimates > TRIAL_ROUND);
}
