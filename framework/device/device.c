#include "framework/base/number.h"
#include "framework/device/backend.h"

bool device_count(int *count, parity_error *error)
{
    *count = 0; /* without a driver the runtime leaves it unwritten */
    const struct device_backend *cuda = device_backend(error);
    if (!cuda)
        return false;
    device_code code = cuda->count(count);
    return device_check(code == 0 && *count == 0 ? DEVICE_NONE : code, error, "cudaGetDeviceCount");
}

bool device_describe(int index, struct gpu *gpu, parity_error *error)
{
    *gpu = (struct gpu){0};
    const struct device_backend *cuda = device_backend(error);
    return cuda &&
           device_check(cuda->describe(index, gpu), error, "cudaGetDeviceProperties(%d)", index);
}

bool device_select(int index, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->select(index), error, "cudaSetDevice(%d)", index);
}

bool device_selected(int *index, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->selected(index), error, "cudaGetDevice");
}

static device_code find_owner(const void *pointer, int *index)
{
    *index = DEVICE_HOST;
    const struct device_backend *cuda = device_backend(NULL);
    return cuda && pointer ? cuda->owner(pointer, index) : 0;
}

int device_owner(const void *pointer)
{
    int index;
    (void)find_owner(pointer, &index);
    return index;
}

bool device_holds(const void *pointer)
{
    int index;
    return device_has_faulted(find_owner(pointer, &index)) || index != DEVICE_HOST;
}

bool device_allocate(void **pointer, size_t bytes, parity_error *error)
{
    *pointer = NULL;
    const struct device_backend *cuda = device_backend(error);
    if (!cuda || bytes == 0)
        return cuda != NULL;
    device_code code = cuda->allocate(pointer, bytes);
    int index = 0;
    struct gpu gpu = {0};
    if (code == DEVICE_OUT_OF_MEMORY && cuda->selected(&index) == 0 &&
        cuda->describe(index, &gpu) == 0)
        return device_check(code, error, "cudaMalloc of %s on GPU %d, with %s of %s free,",
                            number_bytes(bytes).text, index, number_bytes(gpu.free_memory).text,
                            number_bytes(gpu.total_memory).text);
    return device_check(code, error, "cudaMalloc of %s", number_bytes(bytes).text);
}

void device_free(void *pointer)
{
    const struct device_backend *cuda = device_backend(NULL);
    if (cuda && pointer)
        (void)cuda->release(pointer); /* what can fail here also fails the next call */
}

bool device_wait(parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->wait(), error,
                                "cudaDeviceSynchronize, which reports on earlier kernels,");
}

bool device_poll(bool *idle, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    if (!cuda)
        return false;
    device_code code = cuda->poll();
    *idle = code == 0;
    return code == DEVICE_BUSY || device_check(code, error, "cudaStreamQuery");
}

/* Each thread has its own selection, and a process may use several GPUs. */
static bool wait_for_owner(int owner, parity_error *error)
{
    int selected = owner;
    if (owner != DEVICE_HOST && !device_selected(&selected, error))
        return false;
    if (owner == selected)
        return true;
    bool waited = device_select(owner, error) && device_wait(error);
    return device_select(selected, waited ? error : NULL) && waited;
}

/* cudaMemcpy ignores non-blocking streams and other GPUs' work, and may return before the GPU
 * has the data. */
static bool wait_for_sides(int target, int source, parity_error *error)
{
    return device_wait(error) && wait_for_owner(target, error) && wait_for_owner(source, error);
}

static const char *side_of(int owner)
{
    return owner == DEVICE_HOST ? "the host" : "the GPU";
}

bool device_copy(void *to, const void *from, size_t bytes, parity_error *error)
{
    int target = device_owner(to), source = device_owner(from);
    if (!wait_for_sides(target, source, error))
        return false;
    device_code code = bytes ? device_backend(NULL)->copy(to, from, bytes) : 0;
    if (code != 0)
        return device_check(code, error, "cudaMemcpy of %s bytes from %s to %s",
                            number_grouped(bytes).text, side_of(source), side_of(target));
    return wait_for_sides(target, source, error);
}

bool device_allocate_pinned(void **pointer, size_t bytes, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->allocate_pinned(pointer, bytes), error,
                                "cudaMallocHost of %zu bytes", bytes);
}

void device_free_pinned(void *pointer)
{
    if (pointer)
        (void)device_backend(NULL)->release_pinned(pointer);
}

bool device_copy_on(struct CUstream_st *stream, void *to, const void *from, size_t bytes,
                    parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->copy_on(stream, to, from, bytes), error,
                                "cudaMemcpyAsync of %zu bytes", bytes);
}

bool device_wait_for(struct CUstream_st *stream, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->wait_for(stream), error,
                                "cudaStreamSynchronize, which reports on earlier kernels,");
}

bool device_fit_blocks(struct kernel_launch *launch, size_t useful, parity_error *error)
{
    int resident = 0;
    device_code code = device_backend(NULL)->resident_blocks(launch, &resident);
    launch->blocks = useful < (size_t)resident ? (unsigned)useful : (unsigned)resident;
    return device_check(code, error, "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
}

bool device_launch(const struct kernel_launch *launch, parity_error *error)
{
    return device_check(device_backend(NULL)->launch(launch), error,
                        "cudaLaunchKernel with %u blocks of %u threads", launch->blocks,
                        launch->threads);
}
