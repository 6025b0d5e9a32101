/* How partials are made and merged. The order depends on the number of threads in a block, which
 * is fixed for each job, and never on the number of blocks. */
#pragma once

#include "framework/measure/gpu/kernels/values.cuh"

DEVICE_INLINE void merge(extreme &to, const extreme &next)
{
    extreme_merge(&to, &next);
}

DEVICE_INLINE void merge(moments &to, const moments &next)
{
    moments_add(&to, next);
}

DEVICE_INLINE void merge(pair_partial &to, const pair_partial &next)
{
    pair_partial_merge(&to, &next);
}

DEVICE_INLINE void merge(row_sums &to, const row_sums &next)
{
    row_sums_add(&to, &next);
}

DEVICE_INLINE void merge(divergence_part &to, const divergence_part &next)
{
    divergence_part_merge(&to, &next);
}

/* Calls merge_into(t, later) for pairs of threads, until thread 0 has what all of them had. */
template <class Merge> DEVICE_INLINE void merge_threads(Merge merge_into)
{
#pragma unroll 1
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if ((threadIdx.x & (2 * step - 1)) == 0)
            merge_into(threadIdx.x, threadIdx.x + step);
    }
    __syncthreads();
}

static __shared__ uint64_t merge_memory[sizeof(moments) / sizeof(uint64_t) * WIDE_THREADS];

/* Every thread of the block calls this, and gets the result. There are at most THREADS. */
template <unsigned THREADS = WIDE_THREADS, class T, class Merge>
DEVICE_INLINE T block_total(T own, Merge merge_next)
{
    static_assert(THREADS * sizeof(T) <= sizeof merge_memory, "merge_memory is too small");
    T *items = reinterpret_cast<T *>(merge_memory);
    items[threadIdx.x] = own;
    merge_threads([&](unsigned to, unsigned next) { merge_next(items[to], items[next]); });
    const T total = items[0];
    __syncthreads();
    return total;
}

DEVICE_CALL double team_sum(double own)
{
    return block_total(own, [](double &to, double next) { to += next; });
}

/* Every lane of a warp calls this, and the first gets the result. */
template <class Merge> DEVICE_INLINE double warp_total(double own, Merge merged)
{
#pragma unroll
    for (unsigned step = WARP_THREADS / 2; step; step /= 2)
        own = merged(own, __shfl_down_sync(~0U, own, step));
    return own;
}

DEVICE_INLINE double warp_sum(double own)
{
    return warp_total(own, [](double a, double b) { return a + b; });
}

DEVICE_INLINE void add_count(unsigned *count, unsigned more)
{
    if (more)
        atomicAdd(count, more);
}

/* Few values raise an extreme, and one that is read too early is only too low. */
DEVICE_INLINE void raise_to(unsigned long long *bits, unsigned long long value)
{
    if (value > *bits)
        atomicMax(bits, value);
}

/* Calls take(tile, first, end) for this block's tiles, in rising order. */
template <class Take> DEVICE_INLINE void for_each_tile(tiles all, Take take)
{
    for (unsigned tile = blockIdx.x; tile < all.count; tile += gridDim.x) {
        const unsigned first = tile * all.each;
        take(tile, first, all.items - first < all.each ? all.items : first + all.each);
    }
}

/* Every thread of the block calls this with its own share. */
template <unsigned THREADS = WIDE_THREADS, class T>
DEVICE_INLINE void store_partial(T own, T &partial)
{
    const T total = block_total<THREADS>(own, [](T &to, const T &next) { merge(to, next); });
    if (threadIdx.x == 0)
        partial = total;
}

/* nvcc turns a memcpy between pointers into loads of single bytes. */
typedef uint64_t __attribute__((may_alias)) any_word;

/* Every thread of the block calls this. */
template <int AT_ONCE = 2, class T>
DEVICE_INLINE void copy_as_block(T *to, const T *from, unsigned count = 1)
{
    for_each_fetched<AT_ONCE>(
        threadIdx.x, count * sizeof(T) / sizeof(any_word), blockDim.x,
        [=](size_t i) -> uint64_t { return reinterpret_cast<const any_word *>(from)[i]; },
        [=](uint64_t word, size_t i) { reinterpret_cast<any_word *>(to)[i] = word; });
}
