/* The metrics of a pair, in blocks of one warp. D is the dtype of both sides where the prefilter
 * suits it, and otherwise PARITY_NO_DTYPE. */
#pragma once

#include "framework/measure/gpu/kernels/prefilter.cuh"

static __shared__ block_maxima warp_maxima;
static __shared__ unlike_block warp_unlike;

DEVICE_INLINE void note_block(const pair_job &job, unsigned block, block_share own)
{
    const double largest =
        warp_total(own.largest, [](double a, double b) { return b > a ? b : a; });
    if (threadIdx.x == 0)
        block_maxima_add(&warp_maxima, largest);
    if (!__syncthreads_or(is_unlike({0, own.baseline, own.difference})))
        return;
    const unlike_block whole = {job.stretch.first + block, warp_sum(own.baseline),
                                warp_sum(own.difference)};
    if (threadIdx.x == 0)
        unlike_block_merge(&warp_unlike, whole);
}

DEVICE_INLINE void count_masked(const gpu_stretch &stretch, unsigned first, unsigned end,
                                tally &own)
{
    for (unsigned i = first + threadIdx.x; stretch.presence && i < end; i += WARP_THREADS) {
        own.metrics.masked += stretch.presence[i] == MASKED;
        tally_mask_mismatches(&own, stretch.presence[i] == MASKED_UNEQUALLY, stretch.first + i);
    }
}

template <parity_dtype D>
DEVICE_INLINE block_share measure_block(const pair_job &job, unsigned block)
{
    if constexpr (D != PARITY_NO_DTYPE) {
        block_share share;
        if (block + BLOCK <= job.stretch.count && measure_quickly<D>(job, block, share))
            return share;
    }
    return measure_exactly<D>(job, block);
}

DEVICE_INLINE void store_sums(pair_partial &to)
{
    merge_threads(
        [](unsigned lane, unsigned next) { sums_add(&lanes[lane].sums, &lanes[next].sums); });
    if (threadIdx.x == 0) {
        to.sums = lanes[0].sums;
        to.maxima.blocks = 0;
    }
}

template <parity_dtype D>
DEVICE_INLINE void measure_tile(const pair_job &job, unsigned first, unsigned end, pair_partial &to)
{
    lane_state &own = lanes[threadIdx.x];
    own.sums = {};
#pragma unroll 1
    for (unsigned block = first; block < end; block += BLOCK)
        note_block(job, block, measure_block<D>(job, block));
    count_masked(job.stretch, first, end, own.tally);
    store_sums(to);
}

/* For elements from `first` on, in rising order. */
template <parity_dtype D> DEVICE_INLINE void begin_tally(const pair_job &job, unsigned first)
{
    lanes[threadIdx.x].tally = {};
    if (threadIdx.x == 0)
        warp_maxima = {}, warp_unlike = {};
    if constexpr (D != PARITY_NO_DTYPE)
        prefilter_begin<D>(job, first);
}

DEVICE_INLINE void store_tally(const pair_job &job, pair_partial &to)
{
    merge_threads(
        [](unsigned lane, unsigned next) { tally_merge(&lanes[lane].tally, &lanes[next].tally); });
    metrics &all = lanes[0].tally.metrics;
    if (threadIdx.x == 0)
        all.baseline_max = warp_maxima.greatest;
    if (threadIdx.x < 2 && all.mismatched)
        all.first_mismatch_values[threadIdx.x] = load_real(
            job.stretch.of[threadIdx.x], unsigned(all.first_mismatch - job.stretch.first));
    __syncthreads();
    copy_as_block(&to.tally, &lanes[0].tally);
    copy_as_block(&to.maxima, &warp_maxima);
    copy_as_block(&to.unlike, &warp_unlike);
}

DEVICE_INLINE void take_sample(const pair_job &job)
{
    for (size_t k = grid_thread(); k < SAMPLED; k += grid_threads()) {
        const uint64_t at = sample_index(job.sample_spacing, k) - job.stretch.first;
        job.sample[k] = at < job.stretch.count && !is_masked(job.stretch, unsigned(at))
                            ? fabs(load_real(job.stretch.of[0], unsigned(at)))
                            : NAN;
    }
}

/* Needs a tile for every block. Up to 128 registers leave room for 16 warps on a processor, so that
 * some compute while the others load. */
template <parity_dtype D>
KERNEL(WARP_THREADS, 16)
measure_pair(const __grid_constant__ pair_job job)
{
    take_sample(job);
    begin_tally<D>(job, blockIdx.x * job.tiles.each);
    for_each_tile(job.tiles, [&](unsigned tile, unsigned first, unsigned end) {
        measure_tile<D>(job, first, end, job.partials[tile]);
    });
    store_tally(job, job.partials[blockIdx.x]);
}
