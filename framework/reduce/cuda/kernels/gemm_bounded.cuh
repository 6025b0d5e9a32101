/* The kernels around cuBLAS's DGEMM: widening its operands, keeping the estimates that a bound
 * proves, and redoing the others. */
#pragma once

#include "framework/reduce/cuda/kernels/runs.cuh"
#include "framework/reduce/cuda/kernels/whole.cuh"

/* What follows the terms of a piece. Each product of these is -0, which changes no sum.
 *
 * The one huge value makes an emulated DGEMM harmless. That turns a vector into integers of some
 * dozens of bits, scaled by its largest value, so it loses every real term. No bound then accepts
 * the estimate of 0, unless the sum is 0. */
DEVICE_INLINE double padding(bool is_left, size_t place)
{
    if (place < GUARD_TERMS)
        return is_left == (place == 0) ? 0x1p1000 : -0.0;
    return is_left ? -0.0 : 0.0;
}

/* A team for each piece. With strided vectors, a warp reads and writes whole 32-byte sectors. */
template <parity_dtype D> KERNEL(TEAM_THREADS) gemm_widen(const widen_job job)
{
    const operand from = job.from;
    const bool adjacent = from.column_step == 1;
    const size_t vectors = job.to.vectors, depth = job.pieces.depth, pitch = job.pieces.pitch;
    for_each_unit(vectors * job.pieces.count, job.members, adjacent, [&](size_t unit, team with) {
        const size_t vector = unit % vectors, piece = unit / vectors, done = piece * depth;
        const size_t terms = job.k - done < depth ? job.k - done : depth;
        const size_t start = vector * from.row_step + done * from.column_step;
        double *wide = job.to.values + (vector * job.pieces.count + piece) * pitch;
        interval squares = interval_begin(false);
        for_each_fetched<8>(
            with.member, terms, with.members,
            [=](size_t i) { return load_bits<D>(from.data, start + i * from.column_step); },
            [&](uint64_t bits, size_t i) {
                wide[i] = widen<D>(bits);
                enclose_product(squares, widen<D>(bits), widen<D>(bits));
            });
        for (size_t i = terms + with.member; i < pitch; i += with.members)
            wide[i] = padding(job.is_left, i - terms);
        merge_team(squares, with);
        if (with.leads)
            job.to.norms[unit] = __dsqrt_ru(squares.up);
    });
}

DEVICE_INLINE const double *vector_of(const certify_job &job, const wide_panel &panel, size_t which)
{
    return panel.values + which * job.pieces.count * job.pieces.pitch;
}

/* Products of narrow values are exact in f64, and their sums neither overflow nor underflow. So in
 * any order and rounding mode, each of d additions is off by less than 2^-52 of a partial sum. That
 * is at most the sum of all terms of one sign: half of the sum of their sizes plus the size of
 * their sum. By Cauchy and Schwarz, the former is at most the product of both norms. The factor's
 * last bit covers errors of errors, for d up to 2^30, and the rounding of the radius. */
DEVICE_INLINE interval enclose_estimates(const certify_job &job, size_t row, size_t column)
{
    const size_t rows = job.a.vectors, columns = job.b.vectors;
    const double factor = double(job.pieces.depth) * 0x1.00001p-53;
    interval sum = interval_begin(false);
#pragma unroll 4
    for (size_t piece = 0; piece < job.pieces.count; piece++) {
        const double estimate = job.estimates[(piece * rows + row) * columns + column];
        const double sizes =
            job.a.norms[piece * rows + row] * job.b.norms[piece * columns + column];
        const double radius = factor * (sizes + fabs(estimate));
        enclose(sum, interval{__dadd_rd(estimate, -radius), __dadd_ru(estimate, radius)});
    }
    return sum;
}

/* A sum of zeros is -0 only if they all are. This looks at the first few. */
DEVICE_INLINE bool is_plus_zero(const certify_job &job, size_t row, size_t column)
{
    const double *a = vector_of(job, job.a, row), *b = vector_of(job, job.b, column);
    for (size_t i = 0; i < 32 && i < job.pieces.pitch; i++)
        if (__double_as_longlong(a[i] * b[i]) == 0)
            return true;
    return false;
}

/* A thread for each output. A zero row, as of a padded token, has a radius of 0. */
KERNEL(MOST_THREADS) gemm_certify(const certify_job job)
{
    const unsigned columns = unsigned(job.b.vectors);
    for (size_t output = grid_thread(); output < job.a.vectors * columns;
         output += grid_threads()) {
        const size_t row = unsigned(output) / columns, column = unsigned(output) % columns;
        const interval sum = enclose_estimates(job, row, column);
        uint64_t bits = 0;
        if (sum.down == 0 && sum.up == 0
                ? is_plus_zero(job, row, column)
                : isfinite(sum.up - sum.down) && settle(sum, job.c.dtype, bits)) {
            store(job.c, row * job.ldc + column, bits);
            continue;
        }
        const unsigned place = atomicAdd(job.doubts.count, 1u);
        if (place < job.doubts.room)
            job.doubts.outputs[place] = unsigned(output);
    }
}

/* Every thread of the block must call this. Thread 0 gets the result. */
DEVICE_INLINE uint64_t dot_exactly(parity_dtype dtype, const double *a, const double *b, size_t n)
{
    constexpr int WORDS = TOTAL_WORDS(2 * NARROW_BITS);
    const total<SHARED> spill = begin_block_total(WORDS, 2 * NARROW_LOWEST);
    expansion sum;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x)
        absorb(sum, a[i] * b[i], spill);
    flush_warps(sum, spill);
    __syncthreads();
    return threadIdx.x == 0 ? round_total(dtype, spill.words, WORDS, spill.lowest, false) : 0;
}

/* A block for each doubt, unless there are so many that gemm_tiles does better. */
KERNEL(TEAM_THREADS) gemm_redo(const certify_job job)
{
    const size_t count = *job.doubts.count, length = job.pieces.count * job.pieces.pitch;
    for (size_t doubt = blockIdx.x; doubt < count && count <= job.doubts.room; doubt += gridDim.x) {
        const size_t output = job.doubts.outputs[doubt];
        const size_t row = output / job.b.vectors, column = output % job.b.vectors;
        const double *a = vector_of(job, job.a, row), *b = vector_of(job, job.b, column);
        const interval sum =
            merge_block(enclose_run<PARITY_F64, KERNEL_DOT>(a, b, length, threadIdx.x, blockDim.x));
        uint64_t bits = 0;
        if (!settle(sum, job.c.dtype, bits))
            bits = dot_exactly(job.c.dtype, a, b, length);
        if (threadIdx.x == 0)
            store(job.c, row * job.ldc + column, bits);
    }
}
