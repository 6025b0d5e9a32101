/* Merges neighbouring partials in pairs, round by round. The host waits for this, so what counts is
 * how few steps follow each other. */
#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"

static __shared__ uint64_t fold_memory[FOLDED_AT_ONCE * sizeof(pair_partial) / sizeof(uint64_t)];

/* Into the first half. */
template <class T> DEVICE_INLINE void merge_neighbours(T *items, unsigned count)
{
    const unsigned first = 2 * threadIdx.x;
    T merged = {};
    if (first < count)
        merged = items[first];
    if (first + 1 < count)
        merge(merged, items[first + 1]);
    __syncthreads();
    if (first < count)
        items[threadIdx.x] = merged;
    __syncthreads();
}

/* Needs a thread for every two partials of a group. */
template <class T> KERNEL(WIDE_THREADS) fold(const fold_job job)
{
    static_assert(FOLDED_AT_ONCE * sizeof(T) <= sizeof fold_memory, "fold_memory is too small");
    T *items = reinterpret_cast<T *>(fold_memory);
    for (unsigned group = blockIdx.x; group * FOLDED_AT_ONCE < job.count; group += gridDim.x) {
        const unsigned first = group * FOLDED_AT_ONCE;
        unsigned count =
            job.count - first < FOLDED_AT_ONCE ? job.count - first : unsigned(FOLDED_AT_ONCE);
        copy_as_block<6>(items, static_cast<const T *>(job.from) + first, count);
        __syncthreads();
#pragma unroll 1
        for (; count > 1; count = (count + 1) / 2)
            merge_neighbours(items, count);
        copy_as_block(static_cast<T *>(job.to) + group, items);
        __syncthreads();
    }
}
