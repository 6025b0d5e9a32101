/* What a joint pass notes by the size of the baseline's values. Atomics gather it in any order. */
#pragma once

#include "framework/measure/gpu/kernels/pair_lane.cuh"

/* A block counts the classes from 2^-64 to 2^64 by itself. */
enum { KEPT_CLASSES = 1024, BELOW_KEPT_CLASSES = (SIZE_CLASSES - KEPT_CLASSES) / 2 };

static __shared__ unsigned block_classes[KEPT_CLASSES];

DEVICE_INLINE void begin_sizes()
{
    for (unsigned slot = threadIdx.x; slot < KEPT_CLASSES; slot += WARP_THREADS)
        block_classes[slot] = 0;
    __syncthreads();
}

/* Returns how many of the lane's elements are beyond the allowance. */
DEVICE_INLINE unsigned count_sizes(const joint_job &job, unsigned first, unsigned end)
{
    const gpu_values &baseline = job.pair.stretch.of[0];
    unsigned beyond = 0;
    for (unsigned i = first + threadIdx.x; i < end && job.stretch.first + i < job.sizes.end;
         i += WARP_THREADS) {
        const double size = size_of_element(load_real(baseline, i), load_imaginary(baseline, i));
        const size_t slot = size_class_of(size) - BELOW_KEPT_CLASSES;
        if (slot < KEPT_CLASSES)
            atomicAdd(&block_classes[slot], 1U);
        else if (size > 0)
            atomicAdd(&job.sizes.counts->classes[size_class_of(size)], 1ULL);
        beyond += size > allowed_for(job.sizes.tolerance, size);
    }
    return beyond;
}

DEVICE_INLINE void store_sizes(unsigned beyond, size_counts &to)
{
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < KEPT_CLASSES; slot += WARP_THREADS)
        if (block_classes[slot])
            atomicAdd(&to.classes[slot + BELOW_KEPT_CLASSES], 0ULL + block_classes[slot]);
    if (beyond)
        atomicAdd(&to.beyond_allowance, 0ULL + beyond);
}

/* A leader that is read too early is only too low, and was one of the class's values. */
DEVICE_INLINE void challenge_leader(size_extremes &found, unsigned size_class, uint64_t own)
{
    uint64_t other = found.leaders[size_class];
    if (own > other)
        other = atomicMax(&found.leaders[size_class], (unsigned long long)own);
    const uint64_t lower = own < other ? own : other;
    if (lower && !leader_covers(own < other ? other : own, lower))
        atomicMax(&found.others[size_class], leader_difference(lower));
}

DEVICE_INLINE void note_size_extremes(const joint_job &job, unsigned first, unsigned end)
{
    size_extremes &found = *job.extremes.found;
    const unsigned region = unsigned((job.stretch.first + first) / job.extremes.region);
#pragma unroll 4
    for (unsigned i = first + threadIdx.x; i < end; i += WARP_THREADS) {
        const double b = load_real(job.pair.stretch.of[0], i);
        const unsigned difference = difference_code(fabs(load_real(job.pair.stretch.of[1], i) - b));
        const unsigned magnitude = magnitude_code(fabs(b));
        if (difference > found.others[magnitude >> PLACE_BITS])
            challenge_leader(found, magnitude >> PLACE_BITS,
                             leader_of(difference, magnitude, region));
    }
}
