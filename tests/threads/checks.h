/* All code that uses threads, for ci/races to run under TSan. It is a plain program because
 * Criterion maps its memory at addresses that TSan keeps for itself. */
#ifndef TESTS_THREADS_CHECKS_H
#define TESTS_THREADS_CHECKS_H

#include <stdbool.h>

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))

_Noreturn void give_up(const char *file, int line, const char *condition);

/* Each may leave files in the current folder. */
void check_comparing(void);
void check_judging(void);
void check_reducing(void);
void check_workloads(void);

#endif
