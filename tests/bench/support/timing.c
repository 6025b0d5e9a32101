#include "tests/bench/support/timing.h"

#include "framework/base/clock.h"

#include <math.h>
#include <stdio.h>

static double time_batch(const struct contender *contender)
{
    double estimate = contender->seconds;
    long calls = estimate < 1e-3 ? lround(1e-3 / fmax(estimate, 1e-8)) : 1;
    double start = clock_seconds();
    for (long i = 0; i < calls; i++)
        contender->run(contender->context);
    return (clock_seconds() - start) / (double)calls;
}

void time_interleaved(struct contender *contenders, size_t count, int rounds)
{
    for (size_t i = 0; i < count; i++)
        contenders[i].seconds = INFINITY;
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            contenders[i].seconds = fmin(contenders[i].seconds, time_batch(&contenders[i]));
}

void print_ratio_heading(void)
{
    printf("%-44s %12s %12s %7s %7s\n", "", "ours, ms", "baseline, ms", "ratio", "target");
}

void print_ratio(const char *what, double seconds, double baseline_seconds, double target)
{
    double ratio = seconds / baseline_seconds;
    printf("%-44s %12.5g %12.5g %7.2f", what, seconds * 1e3, baseline_seconds * 1e3, ratio);
    if (target > 0)
        printf(" %7.2f %s", target, ratio <= target ? "met" : "MISSED");
    printf("\n");
    (void)fflush(stdout);
}
