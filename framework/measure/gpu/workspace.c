#include "framework/measure/gpu/workspace.h"

#include <pthread.h>

enum { MOST_GPUS = 64, LEAST_BYTES = 8 << 20 };

struct buffer {
    void *memory;
    size_t size;
};

static struct kept {
    pthread_mutex_t lock;
    struct buffer scratch, staging;
    void *pinned;
    struct device_mark *last_use; /* that nobody waited for */
} kept[MOST_GPUS];

/* A caller's callback may compare too, and must not wait for its own thread. */
static _Thread_local bool holds_one;

static void make_locks(void)
{
    for (size_t gpu = 0; gpu < MOST_GPUS; gpu++)
        pthread_mutex_init(&kept[gpu].lock, NULL);
}

/* Freeing waits for the work that uses the memory. */
static bool reserve(struct buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->size)
        return true;
    size_t size = LEAST_BYTES;
    while (size < bytes)
        size *= 2;
    device_free(buffer->memory);
    buffer->size = device_allocate(&buffer->memory, size, NULL) ? size : 0;
    buffer->memory = buffer->size ? buffer->memory : NULL;
    return buffer->size != 0;
}

bool workspace_take(int gpu, struct CUstream_st *stream, struct workspace_needs needs,
                    struct workspace *workspace)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (gpu >= MOST_GPUS || holds_one)
        return false;
    pthread_once(&once, make_locks);
    struct kept *own = &kept[gpu];
    pthread_mutex_lock(&own->lock);
    holds_one = true;
    bool ok = (!own->last_use || device_follow_mark(own->last_use, stream, NULL)) &&
              reserve(&own->scratch, needs.scratch) && reserve(&own->staging, needs.staging) &&
              (!needs.pinned || own->pinned ||
               device_allocate_pinned(&own->pinned, (size_t)2 * PINNED_HALF, NULL));
    *workspace = (struct workspace){own->scratch.memory, own->staging.memory, own->pinned};
    if (!ok)
        workspace_return(gpu);
    return ok;
}

bool workspace_mark(int gpu, struct CUstream_st *stream, parity_error *error)
{
    return device_set_mark(&kept[gpu].last_use, stream, error);
}

void workspace_return(int gpu)
{
    holds_one = false;
    pthread_mutex_unlock(&kept[gpu].lock);
}
