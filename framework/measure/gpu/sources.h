/* What a GPU reads for some operands. For the change since an initial run, that is the two tensors
 * themselves, and a kernel subtracts them. */
#ifndef FRAMEWORK_MEASURE_GPU_SOURCES_H
#define FRAMEWORK_MEASURE_GPU_SOURCES_H

#include "framework/measure/gpu/jobs.h"
#include "framework/measure/gpu/storage.h"

struct gpu_sources {
    struct operand items[MOST_OPERANDS + 1]; /* one for each operand; the initial tensor is last */
    size_t count;
    unsigned changes;                 /* a bit for each operand that is one */
    const struct gpu_memory *leading; /* where the first item that begins on a GPU does so */
};

/* False if none lies on a GPU, or if they are for the CPU to read or to refuse. */
bool gpu_sources_find(const struct operands *operands, struct gpu_sources *sources);

static inline bool gpu_holds_any(const struct operands *operands)
{
    struct gpu_sources sources;
    return gpu_sources_find(operands, &sources);
}

/* NULL unless that tile lies on a GPU. */
const struct gpu_memory *operand_memory(const struct operand *operand, size_t tile);

#endif
