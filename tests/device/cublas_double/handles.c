/* DOUBLE_CUBLAS_FAIL=create makes cuBLAS fail to start. */
#include "tests/device/cublas_double/double.h"

#include <stdlib.h>
#include <string.h>

static bool is_set_to(const char *name, const char *wanted)
{
    const char *value = getenv(name);
    return value && strcmp(value, wanted) == 0;
}

PARITY_API int cublasCreate_v2(struct handle **made)
{
    *made = is_set_to("DOUBLE_CUBLAS_FAIL", "create") ? NULL : calloc(1, sizeof **made);
    if (!*made)
        return ALLOCATION_FAILED;
    (*made)->may_emulate = is_set_to("CUBLAS_EMULATE_DOUBLE_PRECISION", "1");
    return (int)numparity_device_double.selected(&(*made)->gpu);
}

PARITY_API int cublasDestroy_v2(struct handle *handle)
{
    free(handle);
    return 0;
}

PARITY_API int cublasSetMathMode(struct handle *handle, int mode)
{
    handle->mode = mode;
    return 0;
}

PARITY_API int cublasSetStream_v2(struct handle *handle, struct CUstream_st *stream)
{
    handle->stream = stream;
    handle->workspace = NULL;
    return 0;
}

PARITY_API int cublasSetWorkspace_v2(struct handle *handle, void *workspace, size_t bytes)
{
    handle->workspace = workspace;
    handle->workspace_bytes = bytes;
    return (uintptr_t)workspace % 256 == 0 ? 0 : INVALID_VALUE;
}

void *fetch(const void *memory, size_t bytes)
{
    void *copy = malloc(bytes);
    int gpu = DEVICE_HOST;
    numparity_device_double.owner(memory, &gpu);
    if (copy && gpu != DEVICE_HOST && numparity_device_double.copy(copy, memory, bytes) == 0)
        return copy;
    free(copy);
    return NULL;
}
