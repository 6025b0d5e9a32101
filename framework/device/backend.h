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

/* Each int result is a cudaError_t, and 0 is success. */
struct device_backend {
    const char *(*explain)(int code);
    int (*count)(int *count);
    int (*describe)(int index, struct gpu *gpu);
    int (*versions)(struct device_versions *versions);
    int (*select)(int index);
    int (*selected)(int *index);
    int (*owner)(const void *pointer, int *index); /* leaves `index` alone for host memory */
    int (*allocate)(void **pointer, size_t bytes);
    int (*release)(void *pointer);
    int (*wait)(void);
    int (*poll)(void);
    int (*copy)(void *to, const void *from, size_t bytes);

    /* How many of a launch's blocks the GPU can run at once. */
    int (*resident_blocks)(const struct kernel_launch *launch, int *blocks);

    /* These three only put work on the stream. */
    int (*launch)(const struct kernel_launch *launch);
    int (*clear)(void *memory, size_t bytes, struct CUstream_st *stream);
    int (*copy_on)(struct CUstream_st *stream, void *to, const void *from, size_t bytes);

    int (*wait_for)(struct CUstream_st *stream);
    int (*allocate_pinned)(void **pointer, size_t bytes);
    int (*release_pinned)(void *pointer);

    /* A mark is a cudaEvent_t. The first of these creates one where there is NULL. */
    int (*set_mark)(struct device_mark **mark, struct CUstream_st *stream);
    int (*follow_mark)(struct device_mark *mark, struct CUstream_st *stream);
    int (*poll_mark)(struct device_mark *mark);
    int (*wait_for_mark)(struct device_mark *mark);
    int (*release_mark)(struct device_mark *mark);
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
bool device_has_faulted(int code);

/* NULL in a build without CUDA. */
const struct device_backend *device_builtin_backend(void);

/* The table in use, or NULL with the reason. Does not start CUDA. */
const struct device_backend *device_backend(parity_error *error);

/* Sets the launch's blocks to `useful`, but to no more than run at once, so that each pays for its
 * set-up only once. */
bool device_fit_blocks(struct kernel_launch *launch, size_t useful, parity_error *error);

bool device_launch(const struct kernel_launch *launch, parity_error *error);

/* True if `code` is 0. Otherwise the error begins with the formatted name of the call. */
bool device_check(int code, parity_error *error, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
