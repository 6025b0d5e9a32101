/* The work that a pass puts on its stream. */
#include "framework/measure/gpu/pass.h"

void gpu_launch(struct gpu_pass *pass, struct gpu_work work)
{
    struct kernel_launch launch = {.function = statistics_kernel_address(work.kernel, work.dtype),
                                   .kernel = (int)work.kernel,
                                   .dtype = work.dtype,
                                   .job = work.job,
                                   .threads = work.threads,
                                   .stream = pass->stream};
    pass->failed = pass->failed || !device_fit_blocks(&launch, work.blocks, &pass->error) ||
                   !device_launch(&launch, &pass->error);
}

void gpu_launch_for(struct gpu_pass *pass, enum statistics_kernel kernel, void *job, size_t items)
{
    gpu_launch(pass, (struct gpu_work){kernel, job, divide_up(items, WIDE_THREADS),
                                       .threads = WIDE_THREADS});
}

void gpu_clear(struct gpu_pass *pass, void *memory, size_t bytes)
{
    pass->failed =
        pass->failed || !device_check(device_backend(NULL)->clear(memory, bytes, pass->stream),
                                      &pass->error, "cudaMemsetAsync of %zu bytes", bytes);
}

static unsigned fold_once(struct gpu_pass *pass, enum statistics_kernel kernel, size_t size,
                          struct fold_job job)
{
    unsigned left = (unsigned)divide_up(job.count, FOLDED_AT_ONCE);
    unsigned threads = threads_for(job.count * size / sizeof(uint64_t));
    gpu_launch(pass, (struct gpu_work){kernel, &job, left, .threads = threads});
    return left;
}

void gpu_fold(struct gpu_pass *pass, enum statistics_kernel kernel, void *partials, unsigned count,
              size_t size, void *total)
{
    _Static_assert(FOLD_ROOM <= FOLDED_AT_ONCE, "two rounds must be enough");
    if (count > FOLDED_AT_ONCE) {
        void *room = (char *)partials + count * size;
        count = fold_once(pass, kernel, size, (struct fold_job){partials, room, count});
        partials = room;
    }
    fold_once(pass, kernel, size, (struct fold_job){partials, total, count});
}

void gpu_send(struct gpu_pass *pass, void *to_host, const void *from, size_t bytes)
{
    pass->failed =
        pass->failed || !device_copy_on(pass->stream, to_host, from, bytes, &pass->error);
}

bool gpu_fetch(struct gpu_pass *pass, void *to, const void *from, size_t bytes)
{
    gpu_send(pass, to, from, bytes);
    pass->failed = pass->failed || !device_wait_for(pass->stream, &pass->error);
    return !pass->failed;
}

struct tiles tiles_of(uint64_t items, unsigned unit, unsigned most)
{
    uint64_t each = divide_up(items, (uint64_t)unit * most) * unit;
    return (struct tiles){(unsigned)items, (unsigned)each, (unsigned)divide_up(items, each)};
}

unsigned threads_for(uint64_t items)
{
    enum { ITEMS_PER_THREAD = 16 };
    unsigned threads = 1;
    while (threads < WIDE_THREADS &&
           (threads < WARP_THREADS ? threads : threads * ITEMS_PER_THREAD) < items)
        threads *= 2;
    return threads;
}
