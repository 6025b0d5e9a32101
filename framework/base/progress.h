/* How long work tells a front end that it is alive. */
#ifndef FRAMEWORK_BASE_PROGRESS_H
#define FRAMEWORK_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* `report` may be NULL. It is called often, and only on the thread that started the work. */
struct progress {
    void (*report)(void *context, const char *what, uint64_t done, uint64_t total);
    void *context;
    bool (*cancelled)(void *context); /* may be NULL; true ends the work with an error */
};

/* For work that can be cancelled too, but is no part of what is counted. */
static inline struct progress progress_uncounted(struct progress progress)
{
    return (struct progress){.context = progress.context, .cancelled = progress.cancelled};
}

#endif
