/* The calls into CUDA, as a table that the self-tests can replace: if NUMPARITY_DEVICE_DOUBLE
 * names a shared library, its `numparity_device_double` is used instead of the built-in table. */
#ifndef FRAMEWORK_DEVICE_BACKEND_H
#define FRAMEWORK_DEVICE_BACKEND_H

#include "framework/device/device.h"

#include <numparity/dtype.h>

/* The reductions number their kernels below this, and the statistics from it on. */
enum { FIRST_STATISTICS_KERNEL = 1000 };

struct kernel_launch {
    const void *function; /* as the CUDA runtime knows it */
    int kernel;           /* with `dtype`, what a test double knows it by */
    parity_dtype dtype;
    void *job;
    unsigned blocks, threads;
    struct CUstream_st *stream;
};

struct device_versions {
    char driver[80];    /* "550.54.14", or empty */
    char runtime[16];   /* the CUDA of this build, as "12.4" */
    char supported[16]; /* the newest CUDA that the driver can run; empty without a driver */
};

/* A cudaError_t, and 0 is success. The two types are compatible, so that the table can hold the
 * runtime's own functions. */
typedef unsigned device_code;

struct device_backend {
    const char *(*explain)(device_code code);
    device_code (*count)(int *count);
    device_code (*describe)(int index, struct gpu *gpu);
    device_code (*versions)(struct device_versions *versions);
    device_code (*select)(int index);
    device_code (*selected)(int *index);
    device_code (*owner)(const void *pointer,
                         int *index); /* leaves `index` alone for host memory */
    device_code (*allocate)(void **pointer, size_t bytes);
    device_code (*release)(void *pointer);
    device_code (*wait)(void);
    device_code (*poll)(void);
    device_code (*copy)(void *to, const void *from, size_t bytes);

    /* How many of a launch's blocks the GPU can run at once. */
    device_code (*resident_blocks)(const struct kernel_launch *launch, int *blocks);

    /* These three only put work on the stream. */
    device_code (*launch)(const struct kernel_launch *launch);
    device_code (*clear)(void *memory, size_t bytes, struct CUstream_st *stream);
    device_code (*copy_on)(struct CUstream_st *stream, void *to, const void *from, size_t bytes);

    device_code (*wait_for)(struct CUstream_st *stream);
    device_code (*allocate_pinned)(void **pointer, size_t bytes);
    device_code (*release_pinned)(void *pointer);

    /* A mark is a cudaEvent_t. The first of these creates one where there is NULL. */
    device_code (*set_mark)(struct device_mark **mark, struct CUstream_st *stream);
    device_code (*follow_mark)(struct device_mark *mark, struct CUstream_st *stream);
    device_code (*poll_mark)(struct device_mark *mark);
    device_code (*wait_for_mark)(struct device_mark *mark);
    device_code (*release_mark)(struct device_mark *mark);
};

/* The values of cudaError_t that we tell apart. */
enum {
    DEVICE_OUT_OF_MEMORY = 2,
    DEVICE_STUB_DRIVER = 34,
    DEVICE_OLD_DRIVER = 35,
    DEVICE_TAKEN = 46,
    DEVICE_NONE = 100,
    DEVICE_NO_KERNEL_IMAGE = 209,
    DEVICE_BAD_ECC = 214,
    DEVICE_BAD_NVLINK = 220,
    DEVICE_NEWER_PTX = 222,
    DEVICE_BUSY = 600,
    DEVICE_ILLEGAL_ADDRESS = 700,
    DEVICE_LAUNCH_FAILURE = 719,
    DEVICE_SYSTEM_NOT_READY = 802,
};

/* Whether `code` tells of a kernel that failed. Any later call may then give it again. */
bool device_has_faulted(device_code code);

/* NULL in a build without CUDA. */
const struct device_backend *device_builtin_backend(void);

/* The table in use, or NULL with the reason. Does not start CUDA. */
const struct device_backend *device_backend(parity_error *error);

/* Sets the launch's blocks to `useful`, but to no more than run at once, so that each pays for its
 * set-up only once. */
bool device_fit_blocks(struct kernel_launch *launch, size_t useful, parity_error *error);

bool device_launch(const struct kernel_launch *launch, parity_error *error);

/* True if `code` is 0. Otherwise the error begins with the formatted name of the call. */
bool device_check(device_code code, parity_error *error, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
