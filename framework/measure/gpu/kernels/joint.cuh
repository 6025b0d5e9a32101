/* The statistics of a joint pass, in blocks of one warp. A statistic whose job has nowhere to put
 * its figures is not wanted. D is as in pair.cuh, but one kernel serves all, since most of its code
 * does not depend on D. */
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

DEVICE_INLINE void add_moments(const joint_job &job, unsigned first, unsigned end, moments &sums)
{
    const gpu_values &baseline = job.stretch.of[0];
#pragma unroll 4
    for (unsigned i = first * baseline.parts + threadIdx.x; i < end * baseline.parts;
         i += WARP_THREADS) {
        const double x = load_value(baseline, i) * job.moments.unit, square = x * x;
        moments_add(&sums, {x, fabs(x), square, square * square, fabs(x)});
    }
}

template <parity_dtype D> struct dtype_tag {
    static constexpr parity_dtype value = D;
};

/* Calls it with the tag of the job's D, unless that is PARITY_NO_DTYPE. */
template <class Call> DEVICE_INLINE void if_prefiltered(const joint_job &job, Call call)
{
    if (job.dtype == PARITY_F32)
        call(dtype_tag<PARITY_F32>());
    else if (job.dtype == PARITY_BF16)
        call(dtype_tag<PARITY_BF16>());
    else if (job.dtype == PARITY_F16)
        call(dtype_tag<PARITY_F16>());
}

/* A lane that the prefilter fails must measure just the packs that it had there. */
DEVICE_INLINE void add_pair(const joint_job &job, unsigned first, unsigned end)
{
    bool is_done = false;
    block_share share = {};
    unsigned pack = 1;
    if_prefiltered(job, [&](auto tag) {
        constexpr parity_dtype D = decltype(tag)::value;
        is_done = end - first == BLOCK && measure_quickly<D>(job.pair, first, share);
        pack = pack_elements<D>;
    });
    note_block(job.pair, first,
               is_done ? share : measure_exactly<PARITY_NO_DTYPE>(job.pair, first, pack));
    count_masked(job.stretch, first, end, lanes[threadIdx.x].tally);
}

/* The pair comes first, since its wide loads bring the block into the cache. */
DEVICE_INLINE void add_block(const joint_job &job, unsigned tile, unsigned first, joint_sums &own)
{
    const unsigned end = job.stretch.count - first < BLOCK ? job.stretch.count : first + BLOCK;
    if (job.pair.partials)
        add_pair(job, first, end);
    if (job.sizes.counts)
        own.beyond_allowance += count_sizes(job, first, end);
    if (job.moments.partials)
        add_moments(job, first, end, own.moments);
    if (job.extremes.found)
        note_size_extremes(job, first, end);
    if (job.divergences.subjects)
        add_positions(job, tile, first, end);
    if (job.differences.tiles)
        add_differences(job, tile, first, end);
}

/* Interleaved tiles do not follow each other, so each has a tally of its own. */
DEVICE_INLINE void begin_tile(const joint_job &job, unsigned tile, unsigned first, joint_sums &own)
{
    own.moments = {};
    if (job.divergences.subjects)
        begin_positions(job, tile);
    if (job.pair.partials) {
        begin_tally<PARITY_NO_DTYPE>(job.pair, first);
        if_prefiltered(job,
                       [&](auto tag) { prefilter_begin<decltype(tag)::value>(job.pair, first); });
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
        begin_tile(job, tile, first, own);
#pragma unroll 1
        for (; first < (job.interleaves ? job.stretch.count : end); first += pitch)
            add_block(job, tile, first, own);
        store_tile(job, tile, own);
    });
    if (job.sizes.counts)
        store_sizes(own.beyond_allowance, *job.sizes.counts);
}
