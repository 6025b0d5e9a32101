/* Kernels stride over their work by the size of the grid, so that any grid covers it.
 *
 * Blocks of one launch never read what another writes: they meet only in atomics, whose results
 * the next launch on the stream reads. So no kernel needs a memory fence. */
#pragma once

#include <stddef.h>

#define DEVICE_INLINE static __device__ __forceinline__
#define DEVICE_CALL static __device__ __noinline__

/* Takes the most threads in a block, and perhaps the fewest blocks that a processor must hold. */
#define KERNEL(...) static __global__ void __launch_bounds__(__VA_ARGS__)

#ifndef COUNT_SLOW_RESULT /* only the emulator counts */
#define COUNT_SLOW_RESULT()
#define NOTE_LOAD(address)
#endif

DEVICE_INLINE size_t grid_thread()
{
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

DEVICE_INLINE size_t grid_threads()
{
    return size_t(gridDim.x) * blockDim.x;
}

/* Calls use(fetch(i), i) for i = first, first + step, ... below `end`, with several loads in
 * flight. */
template <int AT_ONCE, class Fetch, class Use>
DEVICE_INLINE void for_each_fetched(size_t first, size_t end, size_t step, Fetch fetch, Use use)
{
#pragma unroll 1
    for (size_t i = first; i < end; i += AT_ONCE * step) {
        decltype(fetch(i)) fetched[AT_ONCE] = {};
#pragma unroll
        for (int j = 0; j < AT_ONCE; j++)
            if (i + j * step < end)
                fetched[j] = fetch(i + j * step);
#pragma unroll
        for (int j = 0; j < AT_ONCE; j++)
            if (i + j * step < end)
                use(fetched[j], i + j * step);
    }
}
