/* Fork and join. No thread outlives a call, so the library is safe around fork(). */
#ifndef FRAMEWORK_BASE_THREADS_H
#define FRAMEWORK_BASE_THREADS_H

#include <stdbool.h>

enum { THREADS_MOST = 64 };

/* NUMPARITY_THREADS, or else the CPUs that this process may use; 1 to THREADS_MOST. */
unsigned threads_available(void);

/* Overrides threads_available() for the process; 0 undoes that. */
void threads_force(unsigned count);

/* Lowers threads_available() for the calling thread; 0 undoes that. Returns the earlier limit. */
unsigned threads_limit(unsigned most);

/* Whether threads_run started the calling thread. */
bool threads_is_worker(void);

/* Calls work(context, worker) once for each worker below `workers` (at most THREADS_MOST) and
 * waits for all. A worker whose thread cannot start runs on the caller's, so workers must not
 * wait for each other. Threads inherit the caller's floating-point environment. */
void threads_run(unsigned workers, void (*work)(void *context, unsigned worker), void *context);

#endif
