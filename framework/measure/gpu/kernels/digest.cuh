/* The terms of measure/digest/terms.h. The values of one of its stretches go to different buckets,
 * so a block adds them to its tile's sketch at once, with no atomics. */
#pragma once

#include "framework/measure/digest/terms.h"
#include "framework/measure/gpu/kernels/tiles.cuh"

enum { SHARED_BUCKETS = 1024 };

static __shared__ double block_sketch[SHARED_BUCKETS];
static __shared__ digest_counts block_counts;

/* What a thread gathers. */
struct own_digest {
    unsigned long long finite, hash;
    double least, greatest, tiny, ordinary, huge;
};

DEVICE_INLINE void leave_out(bool masked, double value, uint64_t index)
{
    const digest_stream stream = masked         ? DIGEST_STREAM_MASKED
                                 : isnan(value) ? DIGEST_STREAM_NAN
                                 : value > 0    ? DIGEST_STREAM_PLUS_INFINITY
                                                : DIGEST_STREAM_MINUS_INFINITY;
    digest_counts &to = block_counts;
    atomicAdd(masked ? &to.masked : isnan(value) ? &to.nan : &to.infinite, 1ULL);
    atomicAdd(masked ? &to.mask_places : &to.non_finite_places,
              (unsigned long long)digest_draw(stream, index));
}

DEVICE_INLINE void add_finite(double value, bool is_sampled, own_digest &own)
{
    own.finite++;
    own.least = value < own.least ? value : own.least;
    own.greatest = value > own.greatest ? value : own.greatest;
    const int range = range_of(fabs(value));
    const double scaled = value * range_unit(range), square = scaled * scaled;
    own.tiny += range == RANGE_TINY ? square : 0;
    own.ordinary += range == RANGE_ORDINARY ? square : 0;
    own.huge += range == RANGE_HUGE ? square : 0;
    const unsigned magnitude = digest_magnitude_class(bits_of(value));
    if (value != 0 && !(block_counts.seen[magnitude / 64] >> magnitude % 64 & 1))
        atomicOr(&block_counts.seen[magnitude / 64], 1ULL << magnitude % 64);
    add_count(&block_counts.sampled[magnitude], is_sampled);
}

/* Of values that adjoin in the whole tensor, from its value `index` on, and in one stretch. */
DEVICE_INLINE void digest_run(const digest_job &job, unsigned first, unsigned count, uint64_t index,
                              double *sketch, own_digest &own)
{
    const gpu_values &from = job.stretch.of[0];
    const unsigned width = job.buckets / 2;
    const digest_stretch stretch = digest_stretch_at(index >> __popc(width - 1));
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
        const uint64_t bits = load_bits(from, first + i), position = (index + i) * from.info.size;
        own.hash += digest_hash_term(uint32_t(bits), position);
        if (from.info.size == 8)
            own.hash += digest_hash_term(uint32_t(bits >> 32), position + 4);
        const double value = decode(from, bits);
        const bool masked = is_masked(job.stretch, (first + i) >> (from.parts - 1));
        if (masked || !isfinite(value)) {
            leave_out(masked, value, index + i);
            continue;
        }
        const unsigned within = unsigned(index + i) & (width - 1);
        const unsigned place = digest_place(&stretch, within);
        const bool negated = digest_signs(&stretch, place) >> place % DIGEST_SIGNED_PLACES & 1;
        add_finite(value, digest_is_sampled(&stretch, within), own);
        sketch[digest_bucket(&stretch, place, 0, width)] += negated ? -value : value;
        sketch[width + digest_bucket(&stretch, place, 1, width)] += negated ? -value : value;
    }
    __syncthreads();
}

DEVICE_INLINE void digest_values(const digest_job &job, unsigned first, unsigned end,
                                 double *sketch, own_digest &own)
{
    const uint64_t parts = job.stretch.of[0].parts, adjoining = job.box.adjoining * parts;
    const unsigned width = job.buckets / 2;
    while (first < end) {
        const uint64_t at = job.stretch.first * parts + first, room = adjoining - at % adjoining;
        uint64_t index = index_in_whole(&job.box, at / parts) * parts + at % parts;
        const unsigned last = end - first < room ? end : first + unsigned(room);
        for (unsigned count; first < last; first += count, index += count) {
            count = width - (unsigned(index) & (width - 1));
            count = last - first < count ? last - first : count;
            digest_run(job, first, count, index, sketch, own);
        }
    }
}

DEVICE_INLINE void digest_tile(const digest_job &job, unsigned first, unsigned end, double *partial,
                               own_digest &own)
{
    double *sketch = job.buckets <= SHARED_BUCKETS ? block_sketch : partial;
    for (unsigned i = threadIdx.x; i < job.buckets; i += blockDim.x)
        sketch[i] = 0;
    own.tiny = own.ordinary = own.huge = 0;
    __syncthreads();
    digest_values(job, first, end, sketch, own);
    for (unsigned i = threadIdx.x; i < job.buckets; i += blockDim.x)
        partial[i] = sketch[i];
    const double squares[RANGES] = {team_sum(own.tiny), team_sum(own.ordinary), team_sum(own.huge)};
    if (threadIdx.x == 0)
        memcpy(partial + job.buckets, squares, sizeof squares);
}

DEVICE_INLINE void add_block_counts(digest_counts &to)
{
    const digest_counts &from = block_counts;
    for (unsigned i = threadIdx.x; i < DIGEST_MAGNITUDES; i += blockDim.x)
        add_count(&to.sampled[i], from.sampled[i]);
    if (threadIdx.x != 0)
        return;
    atomicAdd(&to.finite, from.finite);
    atomicAdd(&to.nan, from.nan);
    atomicAdd(&to.infinite, from.infinite);
    atomicAdd(&to.masked, from.masked);
    atomicAdd(&to.hash, from.hash);
    atomicAdd(&to.non_finite_places, from.non_finite_places);
    atomicAdd(&to.mask_places, from.mask_places);
    raise_to(&to.least, from.least);
    raise_to(&to.greatest, from.greatest);
    for (unsigned i = 0; i < DIGEST_MAGNITUDES / 64; i++)
        atomicOr(&to.seen[i], from.seen[i]);
}

KERNEL(WIDE_THREADS, 4) digest_tiles(const __grid_constant__ digest_job job)
{
    for (unsigned i = threadIdx.x; i < sizeof block_counts / sizeof(unsigned); i += blockDim.x)
        reinterpret_cast<unsigned *>(&block_counts)[i] = 0;
    own_digest own = {0, 0, HUGE_VAL, -HUGE_VAL};
    for_each_tile(job.tiles, [&](unsigned tile, unsigned first, unsigned end) {
        digest_tile(job, first, end, job.partials + size_t(tile) * (job.buckets + RANGES), own);
    });
    atomicAdd(&block_counts.finite, own.finite);
    atomicAdd(&block_counts.hash, own.hash);
    raise_to(&block_counts.least, ~ordered_bits(own.least + 0)); /* which leaves one kind of zero */
    raise_to(&block_counts.greatest, ordered_bits(own.greatest + 0));
    __syncthreads();
    add_block_counts(*job.counts);
}

KERNEL(WIDE_THREADS) add_sketches(const __grid_constant__ digest_job job)
{
    const size_t length = job.buckets + RANGES;
    for (size_t i = grid_thread(); i < length; i += grid_threads()) {
        double sum = 0;
#pragma unroll 16
        for (unsigned tile = 0; tile < job.tiles.count; tile++)
            sum += job.partials[tile * length + i];
        job.total[i] += sum;
    }
}
