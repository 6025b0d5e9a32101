#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"

KERNEL(WIDE_THREADS) find_excess(const __grid_constant__ excess_job job)
{
    const uint64_t first = job.stretch.first * job.stretch.of[0].parts;
    for_each_tile(job.tiles, [&](unsigned tile, unsigned from, unsigned end) {
        extreme worst = {};
        for (unsigned i = from + threadIdx.x; i < end; i += blockDim.x) {
            const double b = load_value(job.stretch.of[0], i), c = load_value(job.stretch.of[1], i);
            const double excess = b == c ? 0 : excess_of(job.tolerance, b, c);
            if (excess > worst.value)
                worst = {excess, first + i, b, c};
        }
        store_partial(worst, job.partials[tile]);
    });
}
