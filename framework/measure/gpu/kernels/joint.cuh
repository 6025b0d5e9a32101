/* The statistics of a joint pass, in blocks of one warp. D is as in pair.cuh. A statistic whose job
 * has nowhere to put its figures is not wanted. */
#pragma once

#include "framework/measure/gpu/kernels/bands.cuh"
#include "framework/measure/gpu/kernels/divergences.cuh"
#include "framework/measure/gpu/kernels/pair.cuh"
#include "framework/measure/gpu/kernels/sizes.cuh"

/* What a lane keeps in its registers. */
struct joint_sums {
    struct moments moments; /* of the tile */
    unsigned beyond_allowance;
};

template <parity_dtype D>
DEVICE_INLINE void add_moments(const joint_job &job, unsigned first, unsigned end, moments &sums)
{
    const gpu_values &baseline = side_of<D>(job.pair, 0);
#pragma unroll 4
    for (unsigned i = first * baseline.parts + threadIdx.x; i < end * baseline.parts;
         i += WARP_THREADS) {
        const double x = load_value(baseline, i) * job.moments.unit, square = x * x;
        moments_add(&sums, {x, fabs(x), square, square * square, fabs(x)});
    }
}

/* The pair comes first, since its wide loads bring the block into the cache. */
template <parity_dtype D>
DEVICE_INLINE void add_block(const joint_job &job, unsigned tile, unsigned first, joint_sums &own)
{
    const unsigned end = job.stretch.count - first < BLOCK ? job.stretch.count : first + BLOCK;
    if (job.pair.partials) {
        note_block_maximum(measure_block<D>(job.pair, first));
        count_masked(job.stretch, first, end, lanes[threadIdx.x].tally);
    }
    if (job.sizes.counts)
        own.beyond_allowance += count_sizes<D>(job, first, end);
    if (job.moments.partials)
        add_moments<D>(job, first, end, own.moments);
    if (job.extremes.found)
        note_size_extremes<D>(job, first, end);
    if (job.divergences.partials)
        add_positions(job, tile, first, end);
    if (job.differences.tiles)
        add_differences(job, tile, first, end);
}

/* Interleaved tiles do not follow each other, so each has a tally of its own. */
template <parity_dtype D>
DEVICE_INLINE void begin_tile(const joint_job &job, unsigned tile, unsigned first, joint_sums &own)
{
    own.moments = {};
    if (job.divergences.partials)
        begin_positions(job, tile);
    if (job.pair.partials) {
        begin_tally<D>(job.pair, first);
        lanes[threadIdx.x].sums = {};
    }
}

DEVICE_INLINE void store_tile(const joint_job &job, unsigned tile, const joint_sums &own)
{
    if (job.pair.partials) {
        store_sums(job.pair.partials[tile]);
        store_tally(job.pair, job.pair.partials[tile]);
        __syncthreads();
    }
    if (job.moments.partials)
        store_partial(own.moments, job.moments.partials[tile]);
}

template <parity_dtype D>
KERNEL(WARP_THREADS)
measure_jointly(const __grid_constant__ joint_job job)
{
    const unsigned pitch = job.interleaves ? job.pair.tiles.count * BLOCK : unsigned(BLOCK);
    joint_sums own = {};
    if (job.pair.partials)
        take_sample(job.pair);
    if (job.sizes.counts)
        begin_sizes();
    for_each_tile(job.pair.tiles, [&](unsigned tile, unsigned first, unsigned end) {
        begin_tile<D>(job, tile, first, own);
#pragma unroll 1
        for (; first < (job.interleaves ? job.stretch.count : end); first += pitch)
            add_block<D>(job, tile, first, own);
        store_tile(job, tile, own);
    });
    if (job.sizes.counts)
        store_sizes(own.beyond_allowance, *job.sizes.counts);
}
