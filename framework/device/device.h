/* GPUs, through the CUDA runtime. In a build without CUDA, or on a machine without a driver or a
 * GPU, every call fails with PARITY_UNAVAILABLE and the remedy. A CUDA call that fails gives
 * PARITY_DEVICE_ERROR, with its name and sizes, or PARITY_SYSTEM_ERROR if the machine is at fault.
 *
 * Nothing touches CUDA until one of these is called. After that, a forked child cannot use CUDA
 * until it has called exec. */
#ifndef FRAMEWORK_DEVICE_DEVICE_H
#define FRAMEWORK_DEVICE_DEVICE_H

#include "framework/hardware/hardware.h"

#include <stdint.h>

enum { GPU_UUID_BYTES = 16 };

struct gpu {
    char name[256];
    unsigned char uuid[GPU_UUID_BYTES];
    int sm; /* 90 for compute capability 9.0 */
    uint64_t total_memory;
    uint64_t free_memory; /* the total, where the driver cannot tell */
};

/* These two create no context, so they take no memory on any GPU. The count is at least 1. */
bool device_count(int *count, parity_error *error);
bool device_describe(int index, struct gpu *gpu, parity_error *error);

/* Makes a GPU the calling thread's own, also for the program's own copy of the runtime. */
bool device_select(int index, parity_error *error);
bool device_selected(int *index, parity_error *error);

/* Sets gpu, sm, driver, cuda and tf32 for the selected GPU, and nccl if this process has loaded
 * it: so call it after the work. */
bool device_probe(struct hardware *hardware, parity_error *error);

enum { DEVICE_HOST = -1 };

/* The GPU whose memory this is, managed memory included, or else DEVICE_HOST. It does not start
 * CUDA in a process that has not loaded the driver. */
int device_owner(const void *pointer);

/* Whether `pointer` must go through device_copy. Also true if CUDA will not say because a kernel
 * has failed: the copy then reports that, where reading the memory might crash. */
bool device_holds(const void *pointer);

/* No bytes give NULL. */
bool device_allocate(void **pointer, size_t bytes, parity_error *error);

/* Takes NULL. */
void device_free(void *pointer);

/* Waits for all work on the selected GPU, and reports a kernel that failed. */
bool device_wait(parity_error *error);

/* Tells, without waiting, whether the default stream has done all its work. */
bool device_poll(bool *idle, parity_error *error);

/* Either side may be host memory, or that of any GPU. Before and after, it waits for all work on
 * those GPUs and on the selected one. */
bool device_copy(void *to, const void *from, size_t bytes, parity_error *error);

/* Host memory that a GPU copies to and from without the host's help. Freeing takes NULL. */
bool device_allocate_pinned(void **pointer, size_t bytes, parity_error *error);
void device_free_pinned(void *pointer);

/* For a stream of the selected GPU. A copy's two sides are in use until a wait has returned. */
struct CUstream_st;
bool device_copy_on(struct CUstream_st *stream, void *to, const void *from, size_t bytes,
                    parity_error *error);
bool device_wait_for(struct CUstream_st *stream, parity_error *error);

/* A place in the work of a stream of the selected GPU. It starts as NULL, and may be set again. */
struct device_mark;
bool device_set_mark(struct device_mark **mark, struct CUstream_st *stream, parity_error *error);

/* Holds back the stream's later work until the GPU has passed the mark. The host goes on. */
bool device_follow_mark(struct device_mark *mark, struct CUstream_st *stream, parity_error *error);

bool device_poll_mark(struct device_mark *mark, bool *is_passed, parity_error *error);
bool device_wait_for_mark(struct device_mark *mark, parity_error *error);

/* Takes NULL. */
void device_mark_free(struct device_mark *mark);

#endif
