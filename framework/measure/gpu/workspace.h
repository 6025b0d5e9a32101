/* The memory that statistics use beside a GPU's tensors. It is kept for the next time, because
 * allocating takes longer than most comparisons, and freeing waits for every stream. Threads take
 * turns with it, so that it stays bounded. */
#ifndef FRAMEWORK_MEASURE_GPU_WORKSPACE_H
#define FRAMEWORK_MEASURE_GPU_WORKSPACE_H

#include "framework/device/device.h"

enum { STAGING_BYTES = 32 << 20, PINNED_HALF = 4 << 20 };

struct workspace {
    void *scratch; /* for partials */
    void *staging; /* for dense copies of a stretch */
    void *pinned;  /* two halves, in the host's memory */
};

struct workspace_needs {
    size_t scratch, staging;
    bool pinned;
};

/* For work on a stream of the selected GPU. False if it cannot be had, as when the GPU's memory is
 * full. */
bool workspace_take(int gpu, struct CUstream_st *stream, struct workspace_needs needs,
                    struct workspace *workspace);

/* Makes the next stream that uses it follow the work on this one. Pinned memory is not covered. */
bool workspace_mark(int gpu, struct CUstream_st *stream, parity_error *error);

/* All work that uses it must have ended, or be marked. */
void workspace_return(int gpu);

#endif
