/* One small parity_compare_views, from the policy's text to the verdict, beside a plain loop.
 * With a row's number and a count as arguments, it only repeats that row, for a profiler. */
#include "tests/bench/support/timing.h"

#include <math.h>
#include <numparity/compare.h>
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENTS = 1000, ROUNDS = 200 };
static const double TARGET_SECONDS = 20e-6;

static float baseline[ELEMENTS], rounded[ELEMENTS], scaled[ELEMENTS];

struct row {
    const char *name, *policy;
    const float *candidate;
    int status;
};

static void plain_loop(void *context)
{
    const struct row *row = context;
    int mismatched = 0;
    for (size_t i = 0; i < ELEMENTS; i++)
        mismatched += !(fabsf(row->candidate[i] - baseline[i]) <= 1e-5F * fabsf(baseline[i]));
    if ((mismatched > 0) != row->status)
        abort();
}

static void compare(void *context)
{
    const struct row *row = context;
    parity_result *result = parity_compare_views(
        &PARITY_VIEW(.data = baseline, .dtype = PARITY_F32, .ndim = 1, .shape = {ELEMENTS}),
        &PARITY_VIEW(.data = row->candidate, .dtype = PARITY_F32, .ndim = 1, .shape = {ELEMENTS}),
        &PARITY_COMPARE_OPTIONS(.policy = row->policy), NULL);
    if (parity_result_exit_status(result) != row->status)
        abort();
    parity_result_destroy(result);
}

int main(int argc, char **argv)
{
    static struct row rows[] = {
        {"a plain loop", NULL, rounded, 0},
        {"the default rule", NULL, rounded, 0},
        {"norm", "norm: {bound: 1e-5}", rounded, 0},
        {"fixed", "fixed: {atol: 0, rtol: 1e-5}", rounded, 0},
        {"a failing norm, diagnosed", "norm: {bound: 1e-5}", scaled, 1},
    };
    enum { COUNT = sizeof rows / sizeof *rows };
    struct contender contenders[COUNT];
    for (size_t i = 0; i < ELEMENTS; i++) {
        baseline[i] = sinf((float)i + 1);
        rounded[i] = i % 3 ? nextafterf(baseline[i], 2) : baseline[i];
        scaled[i] = 2 * baseline[i];
    }
    for (size_t i = 0; i < COUNT; i++)
        contenders[i] = (struct contender){rows[i].name, i ? compare : plain_loop, &rows[i], 0};
    if (argc == 3) {
        const struct contender *one = &contenders[strtoul(argv[1], NULL, 10) % COUNT];
        for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--)
            one->run(one->context);
        return EXIT_SUCCESS;
    }
    time_interleaved(contenders, COUNT, ROUNDS);
    for (size_t i = 0; i < COUNT; i++) {
        double seconds = contenders[i].seconds;
        const char *met = seconds < TARGET_SECONDS ? "  (under 20 us)" : "  (MISSES 20 us)";
        printf("%-28s%8.2f us%s\n", rows[i].name, 1e6 * seconds, i && !rows[i].status ? met : "");
    }
    return EXIT_SUCCESS;
}
