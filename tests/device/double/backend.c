/* Stands in for the CUDA runtime. The environment describes the node:
 *
 *   DOUBLE_GPUS   how many GPUs are visible (2)
 *   DOUBLE_SM     their compute capability (80)
 *   DOUBLE_MIB    the memory of each (1024)
 *   DOUBLE_CUDA   if set, the driver is too old and supports this version; "" for no driver
 *   DOUBLE_FAIL   the name of a table entry that fails: "select", "copy", "wait" or "launch";
 *                 with "poll", the default stream never ends its work; with "kernel", the first
 *                 launch succeeds and every later call reports its fault
 *
 * Each thread has its own selected GPU, and every stream but NULL is non-blocking. Work is done at
 * once, but it is an error to use a GPU's memory out of order with a stream not yet waited for.
 * The host gets a stream's copy only when it waits, and must not change one's source before. So
 * a mark is passed only once the host has waited for it, or for later work. */
#include "framework/device/backend.h"
#include "framework/reduce/cuda/jobs.h"
#include "tests/device/double/memory.h"
#include "tests/device/emulator/emulator.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_DEVICE = 101, RACE = 10000, MOST_GPUS = 64 };

static _Thread_local int current;
static device_code fault;

static struct {
    uint64_t enqueued, finished; /* pieces of work */
    struct CUstream_st *stream;  /* of the last */
} work[MOST_GPUS];

struct device_mark {
    int gpu;
    uint64_t after;
};

/* A copy to or from the host that has not been waited for. */
static struct transfer {
    struct transfer *earlier;
    struct device_mark end;
    void *to;         /* on the host, or NULL */
    const void *from; /* likewise */
    size_t bytes;
    unsigned char data[];
} * transfers;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(pthread_mutex_t **held)
{
    pthread_mutex_unlock(*held);
}

#define LOCK_UNTIL_RETURN()                                                                        \
    __attribute__((cleanup(unlock))) pthread_mutex_t *held = &lock;                                \
    pthread_mutex_lock(held)

static int setting(const char *name, int fallback)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : fallback;
}

static device_code planted(const char *entry)
{
    const char *failing = getenv("DOUBLE_FAIL");
    return failing && strcmp(failing, entry) == 0 ? DEVICE_ILLEGAL_ADDRESS : 0;
}

static bool is_busy(int gpu)
{
    return work[gpu].finished < work[gpu].enqueued;
}

static struct device_mark mark_now(void)
{
    return (struct device_mark){current, work[current].enqueued};
}

static bool races(int gpu, const struct CUstream_st *stream)
{
    return gpu != DEVICE_HOST && is_busy(gpu) && work[gpu].stream != stream;
}

static device_code enqueue(struct CUstream_st *stream)
{
    if (fault || races(current, stream))
        return fault ? fault : RACE;
    work[current].enqueued++;
    work[current].stream = stream;
    return 0;
}

static const char *explain(device_code code)
{
    switch (code) {
    case DEVICE_OUT_OF_MEMORY:
        return "out of memory";
    case INVALID_DEVICE:
        return "invalid device ordinal";
    case DEVICE_ILLEGAL_ADDRESS:
        return "an illegal memory access was encountered";
    case RACE:
        return "work on another stream may not have ended";
    case DEVICE_LAUNCH_FAILURE:
        return "the threads of a block wait for each other in vain";
    default:
        return "invalid argument";
    }
}

static device_code count(int *devices)
{
    if (getenv("DOUBLE_CUDA"))
        return DEVICE_OLD_DRIVER;
    *devices = setting("DOUBLE_GPUS", 2);
    return *devices ? 0 : DEVICE_NONE;
}

static device_code check_index(int index)
{
    int devices = 0;
    device_code code = count(&devices);
    return code == 0 && (index < 0 || index >= devices || index >= MOST_GPUS) ? INVALID_DEVICE
                                                                              : code;
}

static device_code describe(int index, struct gpu *gpu)
{
    (void)snprintf(gpu->name, sizeof gpu->name, "Test double (no GPU)");
    gpu->uuid[0] = (unsigned char)index;
    gpu->sm = setting("DOUBLE_SM", 80);
    gpu->total_memory = (uint64_t)setting("DOUBLE_MIB", 1024) << 20;
    gpu->free_memory = gpu->total_memory - memory_in_use(index);
    return check_index(index);
}

static device_code versions(struct device_versions *found)
{
    *found = (struct device_versions){.driver = "1.2.3", .runtime = "4.5"};
    const char *supported = getenv("DOUBLE_CUDA");
    (void)snprintf(found->supported, sizeof found->supported, "%s", supported ? supported : "4.5");
    return 0;
}

static device_code select_gpu(int index)
{
    device_code code = check_index(index);
    if (code == 0)
        current = index;
    return code ? code : planted("select");
}

static device_code selected(int *index)
{
    *index = current;
    return check_index(current);
}

static device_code owner(const void *pointer, int *index)
{
    LOCK_UNTIL_RETURN();
    if (!fault)
        *index = memory_place(pointer).gpu;
    return fault;
}

static device_code allocate(void **pointer, size_t bytes)
{
    LOCK_UNTIL_RETURN();
    struct gpu gpu;
    device_code code = describe(current, &gpu);
    if (code != 0)
        return code;
    *pointer = bytes <= gpu.free_memory ? memory_allocate(bytes, current) : NULL;
    return *pointer ? 0 : DEVICE_OUT_OF_MEMORY;
}

static device_code release(void *pointer)
{
    LOCK_UNTIL_RETURN();
    return memory_release(pointer) ? 0 : INVALID_VALUE;
}

static device_code finish_work(struct device_mark end)
{
    device_code code = fault ? fault : planted("wait");
    if (end.after > work[end.gpu].finished)
        work[end.gpu].finished = end.after;
    for (struct transfer **link = &transfers, *one; (one = *link);) {
        if (one->end.gpu != end.gpu || one->end.after > end.after) {
            link = &one->earlier;
            continue;
        }
        if (one->to)
            memcpy(one->to, one->data, one->bytes);
        else if (memcmp(one->from, one->data, one->bytes) != 0)
            code = RACE;
        *link = one->earlier;
        free(one);
    }
    return code;
}

static device_code wait_for_gpu(void)
{
    LOCK_UNTIL_RETURN();
    return finish_work(mark_now());
}

static device_code wait_for(struct CUstream_st *stream)
{
    LOCK_UNTIL_RETURN();
    return races(current, stream) ? fault : finish_work(mark_now());
}

static device_code poll_gpu(void)
{
    return planted("poll") ? DEVICE_BUSY : fault;
}

/* The default stream of the selected GPU is in order with no stream of another. */
static bool copy_races(int gpu)
{
    return races(gpu, NULL) || (gpu != DEVICE_HOST && gpu != current && is_busy(gpu));
}

static device_code copy(void *to, const void *from, size_t bytes)
{
    LOCK_UNTIL_RETURN();
    struct place target = memory_place(to), source = memory_place(from);
    if (target.room < bytes || source.room < bytes)
        return INVALID_VALUE;
    if (fault || copy_races(target.gpu) || copy_races(source.gpu))
        return fault ? fault : RACE;
    memory_open(target.gpu);
    memory_open(source.gpu);
    memmove(to, from, bytes);
    memory_close(target.gpu);
    memory_close(source.gpu);
    return planted("copy");
}

static device_code resident_blocks(const struct kernel_launch *launch, int *blocks)
{
    *blocks = launch->threads > 256 ? 2 : 3;
    return check_index(current);
}

static device_code launch_kernel(const struct kernel_launch *launch)
{
    LOCK_UNTIL_RETURN();
    device_code code = check_index(current);
    if (code != 0 || planted("launch"))
        return code ? code : planted("launch");
    unsigned most_threads = kernel_has_teams(launch->kernel) ? TEAM_THREADS : MOST_THREADS;
    if (launch->blocks == 0 || launch->threads == 0 || launch->threads > most_threads)
        return INVALID_VALUE;
    if ((code = enqueue(launch->stream)) != 0)
        return code;
    memory_open(current);
    bool finished =
        (launch->kernel < FIRST_STATISTICS_KERNEL ? emulate_kernel : emulate_statistics_kernel)(
            launch->kernel, launch->dtype, launch->job, launch->blocks, launch->threads);
    memory_close(current);
    fault = finished ? planted("kernel") : DEVICE_LAUNCH_FAILURE;
    return 0;
}

static device_code clear(void *memory, size_t bytes, struct CUstream_st *stream)
{
    LOCK_UNTIL_RETURN();
    struct place place = memory_place(memory);
    device_code code = place.gpu != current || place.room < bytes ? INVALID_VALUE : enqueue(stream);
    if (code != 0)
        return code;
    memory_open(current);
    memset(memory, 0, bytes);
    memory_close(current);
    return 0;
}

static device_code copy_on(struct CUstream_st *stream, void *to, const void *from, size_t bytes)
{
    LOCK_UNTIL_RETURN();
    struct place target = memory_place(to), source = memory_place(from);
    bool to_host = target.gpu == DEVICE_HOST, from_host = source.gpu == DEVICE_HOST;
    if (target.room < bytes || source.room < bytes || (to_host ? source : target).gpu != current ||
        (!to_host && !from_host && source.gpu != current))
        return INVALID_VALUE;
    device_code code = enqueue(stream);
    struct transfer *one = code ? NULL : malloc(sizeof *one + bytes);
    if (!one)
        return code ? code : DEVICE_OUT_OF_MEMORY;
    *one = (struct transfer){transfers, mark_now(), to_host ? to : NULL, from,
                             to_host || from_host ? bytes : 0};
    transfers = one;
    memory_open(current);
    memcpy(one->data, from, bytes);
    if (!to_host)
        memcpy(to, one->data, bytes);
    memory_close(current);
    return planted("copy");
}

static device_code allocate_pinned(void **pointer, size_t bytes)
{
    return (*pointer = malloc(bytes)) ? 0 : DEVICE_OUT_OF_MEMORY;
}

static device_code release_pinned(void *pointer)
{
    free(pointer);
    return 0;
}

static device_code set_mark(struct device_mark **mark, struct CUstream_st *stream)
{
    LOCK_UNTIL_RETURN();
    device_code code = *mark && (*mark)->gpu != current ? INVALID_VALUE
                       : races(current, stream)         ? RACE
                                                        : fault;
    if (code == 0 && !*mark && !(*mark = malloc(sizeof **mark)))
        return DEVICE_OUT_OF_MEMORY;
    if (code == 0)
        **mark = mark_now();
    return code;
}

/* The stream may go on if the mark is behind all that is unfinished. */
static device_code follow_mark(struct device_mark *mark, struct CUstream_st *stream)
{
    LOCK_UNTIL_RETURN();
    if (mark->after == work[mark->gpu].enqueued)
        work[mark->gpu].stream = stream;
    return fault;
}

static device_code poll_mark(struct device_mark *mark)
{
    LOCK_UNTIL_RETURN();
    return fault ? fault : mark->after <= work[mark->gpu].finished ? 0 : DEVICE_BUSY;
}

static device_code wait_for_mark(struct device_mark *mark)
{
    LOCK_UNTIL_RETURN();
    return finish_work(*mark);
}

static device_code release_mark(struct device_mark *mark)
{
    free(mark);
    return 0;
}

PARITY_API const struct device_backend numparity_device_double = {
    .explain = explain,
    .count = count,
    .describe = describe,
    .versions = versions,
    .select = select_gpu,
    .selected = selected,
    .owner = owner,
    .allocate = allocate,
    .release = release,
    .wait = wait_for_gpu,
    .poll = poll_gpu,
    .copy = copy,
    .resident_blocks = resident_blocks,
    .launch = launch_kernel,
    .clear = clear,
    .copy_on = copy_on,
    .wait_for = wait_for,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .set_mark = set_mark,
    .follow_mark = follow_mark,
    .poll_mark = poll_mark,
    .wait_for_mark = wait_for_mark,
    .release_mark = release_mark,
};
