#include "framework/base/threads.h"

#include "framework/base/number.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

struct worker {
    void (*work)(void *context, unsigned worker);
    void *context;
    pthread_t thread;
    unsigned index;
    bool started;
};

static atomic_uint chosen;
static _Thread_local unsigned own_limit;
static _Thread_local bool is_worker;

static uint64_t default_count(void)
{
    const char *asked = getenv("NUMPARITY_THREADS");
    uint64_t count;
    if (asked && number_parse_count(asked, &count) && count > 0)
        return count;
    cpu_set_t cpus;
    /* The call fails only on a machine with more CPUs than the set holds. */
    return sched_getaffinity(0, sizeof cpus, &cpus) ? THREADS_MOST : (uint64_t)CPU_COUNT(&cpus);
}

void threads_force(unsigned count)
{
    atomic_store(&chosen, count < THREADS_MOST ? count : THREADS_MOST);
}

unsigned threads_available(void)
{
    if (atomic_load(&chosen) == 0) {
        uint64_t count = default_count();
        threads_force(count < THREADS_MOST ? (unsigned)count : THREADS_MOST);
    }
    unsigned count = atomic_load(&chosen);
    return own_limit && own_limit < count ? own_limit : count;
}

unsigned threads_limit(unsigned most)
{
    unsigned earlier = own_limit;
    own_limit = most;
    return earlier;
}

bool threads_is_worker(void)
{
    return is_worker;
}

static void *start_worker(void *argument)
{
    struct worker *worker = argument;
    is_worker = true;
    worker->work(worker->context, worker->index);
    return NULL;
}

void threads_run(unsigned workers, void (*work)(void *context, unsigned worker), void *context)
{
    struct worker all[THREADS_MOST];
    for (unsigned i = 0; i < workers; i++) {
        all[i] = (struct worker){.work = work, .context = context, .index = i};
        all[i].started = i > 0 && pthread_create(&all[i].thread, NULL, start_worker, &all[i]) == 0;
    }
    for (unsigned i = 0; i < workers; i++)
        if (!all[i].started)
            work(context, i);
    for (unsigned i = 0; i < workers; i++)
        if (all[i].started)
            pthread_join(all[i].thread, NULL);
}
