#include "tests/gpu_statistics/watch.h"

#include <pthread.h>

struct watch watch;

static const struct device_backend *real;
static struct device_backend watched;

static void count_copy(const void *to, size_t bytes)
{
    int gpu = DEVICE_HOST;
    real->owner(to, &gpu);
    watch.to_host += gpu == DEVICE_HOST ? bytes : 0;
}

static device_code copy(void *to, const void *from, size_t bytes)
{
    count_copy(to, bytes);
    return real->copy(to, from, bytes);
}

static device_code copy_on(struct CUstream_st *stream, void *to, const void *from, size_t bytes)
{
    count_copy(to, bytes);
    return real->copy_on(stream, to, from, bytes);
}

static device_code allocate(void **pointer, size_t bytes)
{
    watch.allocated += bytes;
    return watch.is_full ? DEVICE_OUT_OF_MEMORY : real->allocate(pointer, bytes);
}

static device_code wait_for_all(void)
{
    watch.waits_for_all++;
    return real->wait();
}

static device_code wait_for(struct CUstream_st *stream)
{
    watch.other_waits++;
    return real->wait_for(stream);
}

static device_code wait_for_mark(struct device_mark *mark)
{
    watch.other_waits += real->poll_mark(mark) != 0;
    return real->wait_for_mark(mark);
}

static device_code resident_blocks(const struct kernel_launch *launch, int *blocks)
{
    *blocks = watch.blocks;
    return watch.blocks ? 0 : real->resident_blocks(launch, blocks);
}

static device_code launch_kernel(const struct kernel_launch *launch)
{
    watch.launches++;
    watch.last_stream = launch->stream;
    return watch.fails_launches ? DEVICE_NO_KERNEL_IMAGE : real->launch(launch);
}

static void fill_table(void)
{
    watched = *real;
    watched.copy = copy;
    watched.copy_on = copy_on;
    watched.allocate = allocate;
    watched.wait = wait_for_all;
    watched.wait_for = wait_for;
    watched.wait_for_mark = wait_for_mark;
    watched.resident_blocks = resident_blocks;
    watched.launch = launch_kernel;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
const struct device_backend *__real_device_backend(parity_error *error);

const struct device_backend *__wrap_device_backend(parity_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!real && !(real = __real_device_backend(error)))
        return NULL;
    pthread_once(&once, fill_table);
    return &watched;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
