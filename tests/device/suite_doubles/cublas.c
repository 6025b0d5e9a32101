/* Stands in for cuBLAS, on the device double's memory: as much as suites/gpu/cublas.c loads. */
#include "framework/device/backend.h"

#include <stdlib.h>
#include <string.h>

enum { ALLOCATION_FAILED = 3, INVALID_VALUE = 7, TF32_MATH = 3 };

extern const struct device_backend numparity_device_double;

PARITY_API int cublasCreate_v2(void **handle)
{
    *handle = calloc(1, sizeof(int));
    return *handle ? 0 : ALLOCATION_FAILED;
}

PARITY_API int cublasDestroy_v2(void *handle)
{
    free(handle);
    return 0;
}

PARITY_API int cublasSetMathMode(void *handle, int mode)
{
    *(int *)handle = mode;
    return 0;
}

static size_t extent(int rows, int columns, int ld)
{
    return ((size_t)(columns - 1) * ld + rows) * sizeof(float);
}

static float *fetch(const float *matrix, int rows, int columns, int ld)
{
    float *copy = malloc(extent(rows, columns, ld));
    int gpu = DEVICE_HOST;
    numparity_device_double.owner(matrix, &gpu);
    if (copy && ld >= rows && gpu != DEVICE_HOST &&
        numparity_device_double.copy(copy, matrix, extent(rows, columns, ld)) == 0)
        return copy;
    free(copy);
    return NULL;
}

static float operand(float value, int mode)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (mode == TF32_MATH)
        bits = (bits + 0x1000) & ~0x1fffU;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* Column by column, without transposes. */
PARITY_API int cublasSgemm_v2(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                              const float *alpha, const float *gpu_a, int lda, const float *gpu_b,
                              int ldb, const float *beta, float *gpu_c, int ldc)
{
    float *a = fetch(gpu_a, m, k, lda), *b = fetch(gpu_b, k, n, ldb), *c = fetch(gpu_c, m, n, ldc);
    bool valid = a && b && c && !transpose_a && !transpose_b;
    int mode = *(int *)handle;
    for (int at = 0; valid && at < m * n; at++) {
        int row = at % m, column = at / m;
        float sum = 0;
        for (int i = 0; i < k; i++)
            sum += operand(a[row + i * lda], mode) * operand(b[i + column * ldb], mode);
        c[row + column * ldc] = *alpha * sum + (*beta != 0 ? *beta * c[row + column * ldc] : 0);
    }
    valid = valid && numparity_device_double.copy(gpu_c, c, extent(m, n, ldc)) == 0;
    free(a);
    free(b);
    free(c);
    return valid ? 0 : INVALID_VALUE;
}
