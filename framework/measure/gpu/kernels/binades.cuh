/* Counts and extremes by magnitude, which atomics may gather in any order: first within a block,
 * and then over the grid. */
#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"

/* A block keeps zero and the binades around 1, which are all that dtypes below f64 have. */
enum { KEPT_BINADES = 512, BELOW_KEPT = (BINADES - KEPT_BINADES) / 2 };

static __shared__ range_counts block_ranges[KEPT_BINADES];

DEVICE_INLINE void add_range(range_counts *range, const range_counts &more)
{
    add_count(&range->count, more.count);
    add_count(&range->nonzero, more.nonzero);
    add_count(&range->negative, more.negative);
    add_count(&range->differing, more.differing);
    raise_to(&range->least, more.least);
    raise_to(&range->greatest, more.greatest);
    raise_to(&range->difference, more.difference);
}

KERNEL(WIDE_THREADS) count_binades(const __grid_constant__ binades_job job)
{
    for (unsigned slot = threadIdx.x; slot < KEPT_BINADES; slot += blockDim.x)
        block_ranges[slot] = {};
    __syncthreads();
    const gpu_values &baseline = job.stretch.of[0];
    for (size_t i = grid_thread(); i < size_t(job.stretch.count) * baseline.parts;
         i += grid_threads()) {
        if (is_masked(job.stretch, unsigned(i) / baseline.parts))
            continue;
        const double b = load_value(baseline, unsigned(i));
        const double d = load_value(job.stretch.of[1], unsigned(i)) - b;
        const range_counts one = {
            1, b != 0, b < 0, d != 0, ~bits_of(fabs(b)), bits_of(fabs(b)), bits_of(fabs(d))};
        const size_t binade = binade_of(b);
        if (binade == 0 || (binade > BELOW_KEPT && binade < BELOW_KEPT + KEPT_BINADES))
            add_range(&block_ranges[binade ? binade - BELOW_KEPT : 0], one);
        else
            add_range(&job.ranges[binade], one);
    }
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < KEPT_BINADES; slot += blockDim.x)
        if (block_ranges[slot].count)
            add_range(&job.ranges[slot ? slot + BELOW_KEPT : 0], block_ranges[slot]);
}
