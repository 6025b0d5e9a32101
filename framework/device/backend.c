#include "framework/device/backend.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct device_backend *chosen;
static parity_error why_none;

static void choose(void)
{
    const char *path = secure_getenv("NUMPARITY_DEVICE_DOUBLE");
    if (!path || !*path) {
        chosen = device_builtin_backend();
        error_set(&why_none, PARITY_UNAVAILABLE,
                  "numparity was built without CUDA; configure with -DPARITY_CUDA=ON");
        return;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    chosen = library ? dlsym(library, "numparity_device_double") : NULL;
    if (!chosen)
        error_set(&why_none, PARITY_DEVICE_ERROR,
                  "NUMPARITY_DEVICE_DOUBLE names no test double (%s); unset it", dlerror());
}

const struct device_backend *device_backend(parity_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    if (!chosen && error)
        *error = why_none;
    return chosen;
}

static const char *why_unavailable(device_code code)
{
    switch (code) {
    case DEVICE_STUB_DRIVER:
        return "libcuda.so.1 is the toolkit's stub; take its folder off LD_LIBRARY_PATH";
    case DEVICE_NONE:
        return "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES";
    default:
        return NULL;
    }
}

/* The runtime gives one code for a driver that is too old and for none. */
static bool fail_for_driver(parity_error *error)
{
    struct device_versions found = {0};
    (void)chosen->versions(&found);
    if (!*found.supported)
        return fail(error, PARITY_UNAVAILABLE,
                    "there is no NVIDIA driver; install one that supports CUDA %s", found.runtime);
    return fail(error, PARITY_UNAVAILABLE,
                "the NVIDIA driver%s%s is too old: it supports CUDA %s, and numparity was built "
                "with CUDA %s; update the driver, or build with an older toolkit",
                *found.driver ? " " : "", found.driver, found.supported, found.runtime);
}

bool device_has_faulted(device_code code)
{
    return (code >= DEVICE_ILLEGAL_ADDRESS && code <= DEVICE_LAUNCH_FAILURE) ||
           code == DEVICE_BAD_ECC || code == DEVICE_BAD_NVLINK;
}

static bool is_the_machines_fault(device_code code)
{
    return code == DEVICE_TAKEN || code == DEVICE_BAD_ECC || code == DEVICE_BAD_NVLINK ||
           code == DEVICE_SYSTEM_NOT_READY;
}

static const char *remedy_for(device_code code)
{
    switch (code) {
    case DEVICE_OUT_OF_MEMORY:
        return "; use smaller sizes, or more GPUs";
    case DEVICE_TAKEN:
        return "; a GPU in exclusive mode takes one process, so use one rank for each free GPU";
    case DEVICE_NO_KERNEL_IMAGE:
        return "; numparity's kernels need sm_75 or later";
    case DEVICE_NEWER_PTX:
        return "; update the driver, or add this GPU to PARITY_CUDA_ARCHITECTURES";
    default:
        return "";
    }
}

bool device_check(device_code code, parity_error *error, const char *format, ...)
{
    if (code == 0)
        return true;
    if (code == DEVICE_OLD_DRIVER)
        return fail_for_driver(error);
    if (why_unavailable(code))
        return fail(error, PARITY_UNAVAILABLE, "%s", why_unavailable(code));
    char call[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call, sizeof call, format, arguments);
    va_end(arguments);
    return fail(error, is_the_machines_fault(code) ? PARITY_SYSTEM_ERROR : PARITY_DEVICE_ERROR,
                "%s failed: %s (CUDA error %u)%s", call, chosen->explain(code), code,
                remedy_for(code));
}
