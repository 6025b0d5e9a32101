/* Times contenders against each other, in turns, so that all see the same machine. */
#ifndef TESTS_BENCH_SUPPORT_TIMING_H
#define TESTS_BENCH_SUPPORT_TIMING_H

#include <stddef.h>

struct contender {
    const char *name;
    void (*run)(void *context);
    void *context;
    double seconds; /* out: the fastest call */
};

/* Calls that take less than a millisecond are timed in batches. */
void time_interleaved(struct contender *contenders, size_t count, int rounds);

void print_ratio_heading(void);

/* One row: both times, their ratio, and whether it meets `target` (0 for none). */
void print_ratio(const char *what, double seconds, double baseline_seconds, double target);

#endif
