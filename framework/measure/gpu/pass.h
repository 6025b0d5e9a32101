/* One pass of a GPU over some tensors, as the engine makes on the CPU. Kernels see each stretch of
 * them as dense arrays, with zeros where they are masked.
 *
 *     if (!gpu_pass_begin(&pass, operands, needs))
 *         return the CPU's answer;
 *     while (gpu_pass_next(&pass))
 *         launch kernels on pass.stretch, and fetch what they found;
 *     return gpu_pass_end(&pass, error);
 *
 * After a failure the other calls do nothing, and the last one reports it. */
#ifndef FRAMEWORK_MEASURE_GPU_PASS_H
#define FRAMEWORK_MEASURE_GPU_PASS_H

#include "framework/base/float_env.h"
#include "framework/measure/gpu/jobs.h"
#include "framework/measure/gpu/sources.h"
#include "framework/measure/gpu/workspace.h"

enum route {
    ROUTE_IN_PLACE, /* dense and aligned on this GPU */
    ROUTE_GATHERED, /* on this GPU, but strided, misaligned or in shards */
    ROUTE_UPLOADED, /* from anywhere else, through pinned memory */
};

struct gpu_pass {
    struct gpu_stretch stretch;
    struct workspace workspace;

    const struct operands *operands;
    struct gpu_sources sources;
    enum route routes[MOST_OPERANDS + 1]; /* of the sources */
    size_t candidate;                     /* as in struct pass_needs */
    bool masks;
    struct masks stored_masks[2];
    uint64_t elements, longest; /* stretch */
    unsigned uploads;

    int gpu, previous_gpu;
    struct CUstream_st *stream;
    struct float_env caller;
    bool failed;
    parity_error error;
};

/* All but the first may be 0. */
struct pass_needs {
    size_t scratch;   /* bytes */
    uint64_t longest; /* stretch */
    uint64_t first;   /* element to read, a multiple of BLOCK */
    size_t candidate; /* the operand that masks all, as the second of a pair does */
};

/* False if this is work for the CPU: no operand lies on a GPU, or the GPU has no memory left. So
 * are digests, and operands of which the engine must say what is wrong. */
bool gpu_pass_begin(struct gpu_pass *pass, const struct operands *operands,
                    struct pass_needs needs);
bool gpu_pass_next(struct gpu_pass *pass);
bool gpu_pass_end(struct gpu_pass *pass, parity_error *error);

/* Ends a pass whose work may still be running, and sets a mark behind that. */
bool gpu_pass_leave(struct gpu_pass *pass, struct device_mark **mark, parity_error *error);

/* Host memory, to be freed. Without it, the pass fails. */
void *gpu_pass_allocate(struct gpu_pass *pass, size_t bytes);

/* ---- Work on the pass's stream ---- */

struct gpu_work {
    enum statistics_kernel kernel;
    void *job;
    size_t blocks; /* that it can keep busy */
    unsigned threads;
    parity_dtype dtype;
};

void gpu_launch(struct gpu_pass *pass, struct gpu_work work);

/* For a kernel whose threads take one item after another. */
void gpu_launch_for(struct gpu_pass *pass, enum statistics_kernel kernel, void *job, size_t items);

void gpu_clear(struct gpu_pass *pass, void *memory, size_t bytes);

/* Merges partials in order. They need room for FOLD_ROOM more after them. */
void gpu_fold(struct gpu_pass *pass, enum statistics_kernel kernel, void *partials, unsigned count,
              size_t size, void *total);

void gpu_send(struct gpu_pass *pass, void *to_host, const void *from, size_t bytes);

/* Also waits for the stream. False after any failure. */
bool gpu_fetch(struct gpu_pass *pass, void *to, const void *from, size_t bytes);

/* At most `most` tiles, each but the last a multiple of `unit` items. */
struct tiles tiles_of(uint64_t items, unsigned unit, unsigned most);

/* For a block that shares so many items. */
unsigned threads_for(uint64_t items);

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

#endif
