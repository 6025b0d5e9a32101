/* The processor's own proof that a run of additions lost nothing: its sticky inexact flag.
 *
 * The arithmetic between the two calls must read its inputs from memory and write its results to
 * memory, since the compiler is free to move any other. */
#ifndef FRAMEWORK_REDUCE_SUMS_INEXACT_H
#define FRAMEWORK_REDUCE_SUMS_INEXACT_H

#include <stdbool.h>

void inexact_watch(void);

/* Whether this thread has rounded since inexact_watch. Always true where the flag does not work,
 * as under Valgrind: that costs time, never bits. */
bool inexact_seen(void);

#endif
