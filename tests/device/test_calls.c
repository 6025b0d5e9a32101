/* What the reductions say when they cannot run. */
#include <criterion/criterion.h>
#include <numparity/cuda.h>
#include <stdlib.h>
#include <string.h>

static parity_error error;
static char *gpu;
static parity_cuda_options options;

static void use_double(void)
{
    setenv("NUMPARITY_DEVICE_DOUBLE", SELFTEST_DEVICE_DOUBLE, 1);
    cr_assert_eq(parity_cuda_allocate((void **)&gpu, 4096, &error), PARITY_OK);
    options =
        (parity_cuda_options)PARITY_CUDA_OPTIONS(.workspace = gpu + 2048, .workspace_bytes = 2048);
}

static void expect(parity_status status, parity_status expected, const char *words)
{
    cr_expect(status == expected && error.status == expected, "%s", words);
    cr_expect_not_null(strstr(error.message, words), "%s", error.message);
}

static void refused(parity_status status, const char *words)
{
    expect(status, PARITY_BAD_ARGUMENT, words);
}

static parity_status sum(const void *x, parity_dtype dtype, size_t n)
{
    return parity_cuda_sum(gpu, PARITY_F32, x, dtype, n, &options, &error);
}

Test(calls, are_unavailable_without_a_gpu)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    expect(sum(NULL, PARITY_F32, 0), PARITY_UNAVAILABLE, "parity_cuda_sum of f32, n=0: ");
    cr_expect_eq(parity_cuda_allocate((void **)&gpu, 1, NULL), PARITY_UNAVAILABLE);
    cr_expect_gt(parity_cuda_sum_workspace(PARITY_F32, 1), 0);
}

Test(calls, refuse_bad_buffers, .init = use_double)
{
    refused(sum(NULL, PARITY_F32, 1), "x is NULL");
    refused(sum(gpu + 2, PARITY_F32, 1), "x is misaligned");
    refused(sum(gpu, PARITY_I32, 1), "x has the dtype i32");
    refused(sum(gpu, PARITY_F64, SIZE_MAX / 4), "larger than any memory");
    refused(parity_cuda_sum_axis(gpu, PARITY_F32, gpu, PARITY_F32, 1, (size_t)1 << 31, 2, &options,
                                 &error),
            "length is above 2^30");
    refused(parity_cuda_scatter_add(gpu, PARITY_F32, 1, gpu, PARITY_F32, NULL, 1, 1, NULL, &error),
            "index is NULL");
    const void *buffers[257] = {gpu};
    refused(parity_cuda_sum_buffers(gpu, PARITY_F32, buffers, 257, PARITY_F32, 1, NULL, &error),
            "the limit is 256 buffers");
    refused(parity_cuda_sum_buffers(gpu, PARITY_F64, buffers, 1, PARITY_F32, 1, NULL, &error),
            "out is buffer 0 but has another dtype");
    parity_matrix a = {gpu, PARITY_F32, .ld = 2};
    refused(parity_cuda_gemm(gpu, PARITY_F32, 0, a, a, 2, 2, 3, NULL, &error),
            "m=2, n=2, k=3: a has stored rows of 3 elements, 2 apart");
}

Test(calls, refuse_bad_options, .init = use_double)
{
    options.workspace_bytes = 8;
    refused(sum(gpu, PARITY_F32, 1), "size it with parity_cuda_sum_workspace");
    options.threads = 1025;
    refused(sum(gpu, PARITY_F32, 1), "1025 threads is too large");
    options.size = 0;
    refused(sum(gpu, PARITY_F32, 1), "PARITY_CUDA_OPTIONS");
}

Test(calls, take_later_options_only_if_they_are_unset, .init = use_double)
{
    struct {
        parity_cuda_options known;
        size_t unknown;
    } later = {options, 0};
    later.known.size = sizeof later;
    cr_expect_eq(parity_cuda_sum(gpu, PARITY_F32, NULL, PARITY_F32, 0, &later.known, NULL), 0);
    later.unknown = 1;
    refused(parity_cuda_sum(gpu, PARITY_F32, NULL, PARITY_F32, 0, &later.known, &error), "update");
}

Test(calls, name_a_launch_that_fails, .init = use_double)
{
    setenv("DOUBLE_FAIL", "launch", 1);
    expect(sum(gpu, PARITY_BF16, 100), PARITY_DEVICE_ERROR,
           "parity_cuda_sum of bf16, n=100: cudaLaunchKernel with 1 blocks of 256 threads failed");
}
