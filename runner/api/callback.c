#include "runner/api/callback.h"

#include "framework/base/clock.h"

/* A call from Python costs far more than the work between two of the engine's. */
static const double INTERVAL = 0.05;

static bool is_cancelled(void *context)
{
    struct callback *callback = context;
    if (callback->cancelled || clock_seconds() < callback->next_call)
        return callback->cancelled;
    const parity_compare_options *options = callback->options;
    callback->cancelled = !options->progress(options->context, callback->done, callback->total);
    callback->next_call = clock_seconds() + INTERVAL;
    return callback->cancelled;
}

static void report(void *context, const char *what, uint64_t done, uint64_t total)
{
    (void)what;
    struct callback *callback = context;
    callback->done = done;
    callback->total = total;
    (void)is_cancelled(callback);
}

struct progress callback_start(struct callback *callback)
{
    if (!callback->options->progress)
        return (struct progress){0};
    (void)is_cancelled(callback);
    return (struct progress){.report = report, .context = callback, .cancelled = is_cancelled};
}
