/* The table of calls, on the real CUDA runtime. */
#include "framework/device/backend.h"
#include "framework/device/backends/nvml.h"

#include <cuda_runtime_api.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), "backend.h repeats it")
SAME(DEVICE_OUT_OF_MEMORY, cudaErrorMemoryAllocation);
SAME(DEVICE_STUB_DRIVER, cudaErrorStubLibrary);
SAME(DEVICE_OLD_DRIVER, cudaErrorInsufficientDriver);
SAME(DEVICE_TAKEN, cudaErrorDevicesUnavailable);
SAME(DEVICE_NONE, cudaErrorNoDevice);
SAME(DEVICE_NO_KERNEL_IMAGE, cudaErrorNoKernelImageForDevice);
SAME(DEVICE_BAD_ECC, cudaErrorECCUncorrectable);
SAME(DEVICE_BAD_NVLINK, cudaErrorNvlinkUncorrectable);
SAME(DEVICE_NEWER_PTX, cudaErrorUnsupportedPtxVersion);
SAME(DEVICE_BUSY, cudaErrorNotReady);
SAME(DEVICE_ILLEGAL_ADDRESS, cudaErrorIllegalAddress);
SAME(DEVICE_LAUNCH_FAILURE, cudaErrorLaunchFailure);
SAME(DEVICE_SYSTEM_NOT_READY, cudaErrorSystemNotReady);

static cudaError_t describe(int index, struct gpu *gpu)
{
    struct cudaDeviceProp properties;
    cudaError_t code = cudaGetDeviceProperties(&properties, index);
    if (code != cudaSuccess)
        return code;
    (void)snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    memcpy(gpu->uuid, properties.uuid.bytes, sizeof gpu->uuid);
    gpu->sm = properties.major * 10 + properties.minor;
    gpu->total_memory = properties.totalGlobalMem;
    uint64_t free_memory = gpu->total_memory;
    char address[32];
    if (cudaDeviceGetPCIBusId(address, sizeof address, index) == cudaSuccess)
        nvml_free_memory(address, &free_memory);
    /* For a slice of a GPU, NVML speaks of the whole card. */
    gpu->free_memory = free_memory < gpu->total_memory ? free_memory : gpu->total_memory;
    return 0;
}

static void spell_version(char text[16], int version)
{
    if (version > 0)
        (void)snprintf(text, 16, "%d.%d", version / 1000, version % 1000 / 10);
}

static cudaError_t versions(struct device_versions *found)
{
    int supported = 0;
    cudaError_t code = cudaDriverGetVersion(&supported);
    spell_version(found->supported, supported);
    spell_version(found->runtime, CUDART_VERSION);
    nvml_driver_version(found->driver, sizeof found->driver);
    return code;
}

static cudaError_t select_gpu(int index)
{
    cudaError_t code = cudaSetDevice(index);
    /* Before CUDA 12 the context became current only with the first call that needs one. */
    return code == cudaSuccess ? cudaFree(NULL) : code;
}

static int is_driver(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size, (void)context;
    return library->dlpi_name && strstr(library->dlpi_name, "libcuda.so");
}

/* Every collective asks this, and dlopen with RTLD_NOLOAD would search the disk each time. */
static cudaError_t owner(const void *pointer, int *index)
{
    if (!dl_iterate_phdr(is_driver, NULL))
        return 0;
    struct cudaPointerAttributes attributes;
    cudaError_t code = cudaPointerGetAttributes(&attributes, pointer);
    if (code == cudaSuccess &&
        (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged))
        *index = attributes.device;
    return code;
}

static cudaError_t poll_gpu(void)
{
    return cudaStreamQuery(NULL);
}

static cudaError_t copy(void *to, const void *from, size_t bytes)
{
    return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

static cudaError_t resident_blocks(const struct kernel_launch *launch, int *blocks)
{
    int index = 0;
    int processors = 0;
    int each = 0;
    cudaError_t code = cudaGetDevice(&index);
    if (code == cudaSuccess)
        code = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, index);
    if (code == cudaSuccess)
        code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, launch->function,
                                                             (int)launch->threads, 0);
    *blocks = processors * each;
    return code;
}

static cudaError_t launch_kernel(const struct kernel_launch *launch)
{
    void *arguments[] = {launch->job};
    return cudaLaunchKernel(launch->function, (dim3){launch->blocks, 1, 1},
                            (dim3){launch->threads, 1, 1}, arguments, 0, launch->stream);
}

static cudaError_t clear(void *memory, size_t bytes, cudaStream_t stream)
{
    return cudaMemsetAsync(memory, 0, bytes, stream);
}

static cudaError_t copy_on(cudaStream_t stream, void *to, const void *from, size_t bytes)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

static cudaError_t set_mark(struct device_mark **mark, cudaStream_t stream)
{
    cudaEvent_t event = (cudaEvent_t)*mark;
    cudaError_t code =
        event ? cudaSuccess : cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    *mark = (struct device_mark *)event;
    return code == cudaSuccess ? cudaEventRecord(event, stream) : code;
}

static cudaError_t follow_mark(struct device_mark *mark, cudaStream_t stream)
{
    return cudaStreamWaitEvent(stream, (cudaEvent_t)mark, 0);
}

static cudaError_t poll_mark(struct device_mark *mark)
{
    return cudaEventQuery((cudaEvent_t)mark);
}

static cudaError_t wait_for_mark(struct device_mark *mark)
{
    return cudaEventSynchronize((cudaEvent_t)mark);
}

static cudaError_t release_mark(struct device_mark *mark)
{
    return cudaEventDestroy((cudaEvent_t)mark);
}

const struct device_backend *device_builtin_backend(void)
{
    static const struct device_backend backend = {
        .explain = cudaGetErrorString,
        .count = cudaGetDeviceCount,
        .describe = describe,
        .versions = versions,
        .select = select_gpu,
        .selected = cudaGetDevice,
        .owner = owner,
        .allocate = cudaMalloc,
        .release = cudaFree,
        .wait = cudaDeviceSynchronize,
        .poll = poll_gpu,
        .copy = copy,
        .resident_blocks = resident_blocks,
        .launch = launch_kernel,
        .clear = clear,
        .copy_on = copy_on,
        .wait_for = cudaStreamSynchronize,
        .allocate_pinned = cudaMallocHost,
        .release_pinned = cudaFreeHost,
        .set_mark = set_mark,
        .follow_mark = follow_mark,
        .poll_mark = poll_mark,
        .wait_for_mark = wait_for_mark,
        .release_mark = release_mark,
    };
    return &backend;
}
