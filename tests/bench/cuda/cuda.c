/* The exact reductions on a GPU, against CUB and cuBLAS. Exits with 77 if there is no GPU. */
#include "framework/device/device.h"
#include "framework/tensor/element.h"
#include "suites/gpu/cublas.h"
#include "tests/bench/cuda/cub_sum.h"
#include "tests/bench/support/timing.h"

#include <math.h>
#include <numparity/cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TERMS = 1 << 28,
    PERIOD = 1 << 22, /* the terms repeat, so that the host makes only this many */
    SIDE = 1024,
    CALLS = 10, /* between two waits, whose own cost then hardly counts */
    WORKSPACE_BYTES = 1 << 20,
};

enum operation { SUM, DOT, NORM2, CUB_SUM, GEMM, CUBLAS_GEMM };

static parity_error error;
static parity_cuda_options options = PARITY_CUDA_OPTIONS(.workspace_bytes = WORKSPACE_BYTES);
static struct cublas cublas;
static parity_dtype dtype;
static void *x, *out;
static double period[PERIOD];

static void require(bool succeeded)
{
    if (succeeded)
        return;
    (void)fprintf(stderr, "bench_cuda: %s\n", error.message);
    exit(error.status == PARITY_UNAVAILABLE ? 77 : 2);
}

static bool library_succeeded(const char *name, int status)
{
    return status == 0 || fail(&error, PARITY_DEVICE_ERROR, "%s failed with %d", name, status);
}

static bool launch(enum operation operation)
{
    const char *half = (char *)x + TERMS / 2 * parity_dtype_size(dtype);
    const float *second = (float *)x + (size_t)SIDE * SIDE;
    parity_matrix a = {.data = x, .dtype = PARITY_F32}, b = {.data = second, .dtype = PARITY_F32};
    switch (operation) {
    case SUM:
        return !parity_cuda_sum(out, dtype, x, dtype, TERMS, &options, &error);
    case DOT:
        return !parity_cuda_dot(out, dtype, x, half, dtype, TERMS / 2, &options, &error);
    case NORM2:
        return !parity_cuda_norm2(out, dtype, x, dtype, TERMS, &options, &error);
    case CUB_SUM:
        return library_succeeded("CUB",
                                 cub_sum(out, x, dtype, TERMS, options.workspace, WORKSPACE_BYTES));
    case GEMM:
        return !parity_cuda_gemm(out, PARITY_F32, 0, a, b, SIDE, SIDE, SIDE, &options, &error);
    default:
        return library_succeeded("cuBLAS",
                                 cublas_multiply(&cublas, out, x, second, SIDE, SIDE, SIDE, 1));
    }
}

static void run(void *operation)
{
    for (int call = 0; call < CALLS; call++)
        require(launch(*(enum operation *)operation));
    require(device_wait(&error));
}

static void race(const char *what, enum operation ours, enum operation theirs, double target)
{
    struct contender contenders[] = {{"exact", run, &ours, 0}, {"plain", run, &theirs, 0}};
    time_interleaved(contenders, COUNT_OF(contenders), 3);
    char name[80];
    (void)snprintf(name, sizeof name, "%s %s", parity_dtype_name(dtype), what);
    print_ratio(name, contenders[0].seconds / CALLS, contenders[1].seconds / CALLS, target);
}

/* Normal values, each scaled by a power of two from a range of `binades`. */
static void fill(parity_dtype with, int binades)
{
    unsigned short state[3] = {1, 2, 3};
    dtype = with;
    for (size_t i = 0; i < PERIOD; i++) {
        double radius = sqrt(-2 * log(1 - erand48(state)));
        double normal = radius * cos(2 * M_PI * erand48(state));
        element_store(period, dtype, i, ldexp(normal, (int)(binades * (erand48(state) - 0.5))));
    }
    size_t bytes = PERIOD * parity_dtype_size(dtype);
    for (size_t i = 0; i < TERMS / PERIOD; i++)
        require(device_copy((char *)x + i * bytes, i ? x : (void *)period, bytes, &error));
}

/* The repeats are a power of two, which scales the CPU's sum exactly. */
static void race_sums(const char *what, double target)
{
    double on_gpu, on_cpu;
    require(launch(SUM) && device_copy(&on_gpu, out, parity_dtype_size(dtype), &error) &&
            !parity_sum(&on_cpu, dtype, period, dtype, PERIOD, &error));
    double expected = element_load(&on_cpu, dtype, 0) * TERMS / PERIOD;
    require(element_load(&on_gpu, dtype, 0) == expected ||
            fail(&error, PARITY_DEVICE_ERROR, "the GPU's sum is %a, and the CPU's %a",
                 element_load(&on_gpu, dtype, 0), expected));
    race(what, SUM, CUB_SUM, target);
}

static void race_products(void)
{
    if (!cublas_load(&cublas)) {
        puts("GEMM is not measured: cuBLAS cannot be loaded.");
        return;
    }
    require(library_succeeded("cublasCreate", cublas_open(&cublas, false)));
    fill(PARITY_F32, 0);
    race("GEMM 1024^3 / cuBLAS", GEMM, CUBLAS_GEMM, 0);
    cublas_close(&cublas);
}

int main(void)
{
    int gpus = 0;
    struct gpu gpu;
    require(device_count(&gpus, &error) && device_describe(0, &gpu, &error) &&
            device_allocate(&x, TERMS * sizeof(double), &error) &&
            device_allocate(&out, sizeof(float) * SIDE * SIDE, &error) &&
            device_allocate(&options.workspace, WORKSPACE_BYTES, &error));
    printf("%s, sm_%d. 2^28 elements read, against CUB's sum of as many.\n", gpu.name, gpu.sm);
    print_ratio_heading();
    for (int wide = 0; wide < 2; wide++) {
        fill(wide ? PARITY_F64 : PARITY_F32, 0);
        race_sums("sum", 1.2);
        race("dot", DOT, CUB_SUM, 0);
        race("2-norm", NORM2, CUB_SUM, 0);
        fill(dtype, 40);
        race_sums("sum over 40 binades", 0);
        fill(dtype, 200);
        race_sums("sum over 200 binades", 0);
    }
    race_products();
    return 0;
}
