/* What one lane of a warp keeps of a pair, and how it measures elements of any kind. */
#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"
#include "framework/measure/pair/element_pair.h"

/* In shared memory, since the prefilter needs the registers and seldom comes here. */
struct lane_state {
    struct tally tally;
    struct sums sums; /* of the tile */

    /* An odd number of words in all spreads the lanes over the banks. */
    double padding[1 + (sizeof(struct tally) + sizeof(struct sums)) / sizeof(double) % 2];
};

static __shared__ lane_state lanes[WARP_THREADS];

enum { LANE_ELEMENTS = BLOCK / WARP_THREADS };

template <parity_dtype D>
constexpr unsigned pack_elements = D == PARITY_NO_DTYPE ? 1
                                   : D == PARITY_F32    ? 4
                                                        : 8;

/* The lanes take a pack each in turn, so that a warp's load is contiguous. */
DEVICE_INLINE unsigned lane_element(unsigned block, unsigned i, unsigned each)
{
    return block + (i / each * WARP_THREADS + threadIdx.x) * each + i % each;
}

/* A side of the pair, with all that D tells the compiler. */
template <parity_dtype D> DEVICE_INLINE decltype(auto) side_of(const pair_job &job, unsigned side)
{
    if constexpr (D == PARITY_NO_DTYPE) {
        return (job.stretch.of[side]);
    } else {
        gpu_values known = {job.stretch.of[side].data, {}, 1};
        known.info.size = D == PARITY_F32 ? 4 : 2;
        known.info.kind = DTYPE_FLOAT;
        known.info.component = D;
        return known;
    }
}

struct stored_element {
    uint64_t real, imaginary;
};

DEVICE_INLINE stored_element load_element(const gpu_values &from, unsigned element)
{
    return {load_bits(from, element * from.parts),
            from.parts == 2 ? load_bits(from, 2 * element + 1) : 0};
}

DEVICE_INLINE value value_of(const gpu_values &from, stored_element bits)
{
    value found = real_value(decode(from, bits.real), bits.real, &from.info);
    found.imaginary = from.parts == 2 ? decode(from, bits.imaginary) : 0;
    return found;
}

/* What a lane has of one block: the greatest size in the baseline, and two sums of squares. */
struct block_share {
    double largest, baseline, difference;
};

/* Of the lane's packs in a block. */
template <parity_dtype D>
DEVICE_INLINE block_share measure_exactly(const pair_job &job, unsigned block,
                                          unsigned pack = pack_elements<D>)
{
    const gpu_values &baseline = side_of<D>(job, 0), &candidate = side_of<D>(job, 1);
    lane_state &own = lanes[threadIdx.x];
    own.tally.metrics.baseline_max = 0;
    sums of_block = {};
#pragma unroll 1
    for (unsigned i = 0; i < LANE_ELEMENTS; i++) {
        const unsigned at = lane_element(block, i, pack);
        if (at >= job.stretch.count)
            break;
        COUNT_SLOW_RESULT();
        const stored_element b = load_element(baseline, at), c = load_element(candidate, at);
        const element_pair pair = {value_of(baseline, b), value_of(candidate, c),
                                   job.stretch.first + at, baseline.parts + candidate.parts > 2};
        const bool differs = note_pair(&job.config, &pair, &own.tally, &of_block);
        own.tally.metrics.differing += job.config.baseline == job.config.candidate
                                           ? b.real != c.real || b.imaginary != c.imaginary
                                           : differs;
    }
    sums_add(&own.sums, &of_block);
    return {own.tally.metrics.baseline_max, wide_value(of_block.baseline),
            wide_value(of_block.difference)};
}
