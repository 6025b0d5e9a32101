#include "framework/device/device.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static parity_error error;

static void use_double(void)
{
    setenv("NUMPARITY_DEVICE_DOUBLE", SELFTEST_DEVICE_DOUBLE, 1);
}

static void expect_error(parity_status status, const char *words)
{
    cr_expect_eq(error.status, status);
    cr_expect_not_null(strstr(error.message, words), "%s", error.message);
}

Test(device, no_gpu_is_unavailable_with_a_remedy)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    int count = 7;
    cr_assert_not(device_count(&count, &error));
    cr_expect_eq(count, 0);
    expect_error(PARITY_UNAVAILABLE, "; ");
    cr_expect_not(device_holds(&count));
}

Test(device, an_old_driver_is_told_from_none, .init = use_double)
{
    int count;
    setenv("DOUBLE_CUDA", "3.2", 1);
    cr_assert_not(device_count(&count, &error));
    expect_error(PARITY_UNAVAILABLE, "driver 1.2.3 is too old: it supports CUDA 3.2, and");
    expect_error(PARITY_UNAVAILABLE, "built with CUDA 4.5");
    setenv("DOUBLE_CUDA", "", 1);
    cr_assert_not(device_count(&count, &error));
    expect_error(PARITY_UNAVAILABLE, "there is no NVIDIA driver; install");
}

Test(device, a_missing_double_is_an_error_and_not_a_skip)
{
    setenv("NUMPARITY_DEVICE_DOUBLE", "/nonexistent.so", 1);
    int count;
    cr_assert_not(device_count(&count, &error));
    expect_error(PARITY_DEVICE_ERROR, "/nonexistent.so");
}

Test(device, copies_there_and_back, .init = use_double)
{
    char text[] = "there and back";
    char back[sizeof text] = "";
    void *gpu;
    cr_assert(device_allocate(&gpu, sizeof text, &error));
    cr_expect(device_holds(gpu) && !device_holds(text));
    cr_assert(device_copy(gpu, text, sizeof text, &error));
    cr_assert(device_copy(back, gpu, sizeof text, &error));
    cr_expect_str_eq(back, text);
    device_free(gpu);
}

Test(device, failures_name_the_call_and_the_sizes, .init = use_double)
{
    void *gpu;
    cr_assert_not(device_allocate(&gpu, (size_t)3 << 30, &error));
    expect_error(PARITY_DEVICE_ERROR, "cudaMalloc of 3");
    expect_error(PARITY_DEVICE_ERROR, "GiB free, failed: out of memory");
    cr_assert_not(device_select(2, &error));
    expect_error(PARITY_DEVICE_ERROR, "cudaSetDevice(2) failed: invalid device ordinal");
    static char host[2000];
    cr_assert(device_allocate(&gpu, 10, &error));
    cr_assert_not(device_copy(gpu, host, sizeof host, &error));
    expect_error(PARITY_DEVICE_ERROR, "cudaMemcpy of 2,000 bytes from the host to the GPU failed");
    setenv("DOUBLE_FAIL", "wait", 1);
    cr_assert_not(device_copy(host, gpu, 10, &error));
    expect_error(PARITY_DEVICE_ERROR, "cudaDeviceSynchronize");
}

Test(device, probes_the_facts_that_policies_read, .init = use_double)
{
    struct hardware hardware = {0};
    unsetenv("NVIDIA_TF32_OVERRIDE");
    cr_assert(device_probe(&hardware, &error));
    cr_expect_str_eq(hardware_get(&hardware, "gpu"), "Test double (no GPU)");
    cr_expect_str_eq(hardware_get(&hardware, "sm"), "80");
    cr_expect_str_eq(hardware_get(&hardware, "driver"), "1.2.3");
    cr_expect_str_eq(hardware_get(&hardware, "cuda"), "4.5");
    cr_expect_str_eq(hardware_get(&hardware, "tf32"), "on");
    cr_expect_null(hardware_get(&hardware, "nccl"));
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
    cr_assert(device_probe(&hardware, &error));
    cr_expect_str_eq(hardware_get(&hardware, "tf32"), "off");
    hardware_free(&hardware);
}
