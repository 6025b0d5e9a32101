/* Bounds on the sum of a contiguous run of narrow terms, or of their products. Each term costs one
 * conversion and two additions, however many binades the terms span. */
#pragma once

#include "framework/reduce/cuda/kernels/team.cuh"

template <kernel K> DEVICE_INLINE void enclose_term(interval &sum, double x, double y)
{
    if constexpr (K == KERNEL_SUM)
        enclose(sum, x);
    else
        enclose_product(sum, x, y);
}

template <class T> struct operands {
    T x, y;
};

/* The share of thread `member` of `members`. Only KERNEL_DOT reads `y`. */
template <parity_dtype D, kernel K>
DEVICE_INLINE interval enclose_run(const void *x, const void *y, size_t n, size_t member,
                                   size_t members)
{
    const size_t head = -uintptr_t(x) % PACK_BYTES / (element_bits<D> / 8);
    const bool in_step = K != KERNEL_DOT || (uintptr_t(x) - uintptr_t(y)) % PACK_BYTES == 0;
    const size_t packs = in_step && head < n ? (n - head) / pack_length<D> : 0;
    interval sum = interval_begin(true);
    for_each_fetched<PACKS_AT_ONCE>(
        member, packs, members,
        [=](size_t pack) {
            const uint4 first = load_pack<D>(x, head, pack);
            return operands<uint4>{first, K == KERNEL_DOT ? load_pack<D>(y, head, pack) : first};
        },
        [&](operands<uint4> terms, size_t) {
#pragma unroll
            for (int i = 0; i < pack_length<D>; i++)
                enclose_term<K>(sum, unpack<D>(terms.x, i), unpack<D>(terms.y, i));
        });
    const size_t packed = packs * pack_length<D>;
#pragma unroll 2
    for (size_t i = member; i < n - packed; i += members) {
        const size_t at = i < head ? i : i + packed;
        enclose_term<K>(sum, load<D>(x, at), load<D>(K == KERNEL_DOT ? y : x, at));
    }
    return sum;
}

/* Each block writes the bounds of its share. */
template <parity_dtype D, kernel K> KERNEL(TEAM_THREADS) bound_whole(const whole_job job)
{
    const interval sum =
        merge_block(enclose_run<D, K>(job.x, job.y, job.n, grid_thread(), grid_threads()));
    if (threadIdx.x == 0)
        job.bounds[blockIdx.x] = sum;
}
