/* The sums of measure/bands.h. A piece is what a block of the tensor has of a band of rows. */
#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"

/* A lane loads so many values of an operand at once. */
enum { LANE_VALUES = 8 };

static __shared__ double piece_squares[MOST_SUBJECTS];

/* Values of the stretch, counted from its first. */
struct value_range {
    unsigned first, end;
};

DEVICE_INLINE uint64_t first_value(const gpu_stretch &stretch)
{
    return stretch.first * stretch.of[0].parts;
}

/* `other` is the value of the operand after the subject's number, if there is one. */
DEVICE_INLINE double difference_of(const differences_job &job, unsigned subject, double other,
                                   double b)
{
    const difference_request &request = job.request;
    return subject + 1 < job.subjects
               ? other - b
               : request.relative * fabs(b) + request.of_initial * fabs(other) + request.least;
}

/* Of the values first, first + WARP_THREADS, and so on; zeros from the end on. */
template <unsigned N>
DEVICE_INLINE void load_scaled(const joint_job &job, unsigned operand, value_range at, double *to)
{
    const gpu_values &from = job.stretch.of[operand];
    const bool is_read =
        operand < job.differences.subjects || job.differences.request.of_initial > 0;
    uint64_t bits[N];
#pragma unroll
    for (unsigned u = 0, i = at.first; u < N; u++, i += WARP_THREADS)
        bits[u] = is_read && i < at.end ? load_bits(from, i) : 0;
#pragma unroll
    for (unsigned u = 0, i = at.first; u < N; u++, i += WARP_THREADS)
        to[u] = is_read && i < at.end ? decode(from, bits[u]) * job.differences.request.unit : 0;
}

struct outlier {
    uint64_t rank;
    unsigned place;
};

DEVICE_INLINE void keep_greater(outlier &kept, const outlier &other)
{
    if (other.rank > kept.rank || (other.rank == kept.rank && other.place < kept.place))
        kept = other;
}

/* What a lane has of one value: the baseline's, and the two greatest among its step and noise. */
struct lane_values {
    double b[LANE_VALUES], first[LANE_VALUES], second[LANE_VALUES];
    outlier found[OUTLIER_KINDS];
};

/* Takes the step first, and the candidate last. */
DEVICE_INLINE void rank_difference(const differences_job &job, unsigned subject, double size,
                                   outlier own, unsigned u, lane_values &lane)
{
    double &first = lane.first[u], &second = lane.second[u];
    if (subject + 1 == job.subjects) {
        first = second = size;
    } else if (subject < job.request.noise_runs) {
        second = fmax(fmin(size, first), second);
        first = fmax(size, first);
    } else if (size > job.request.standing_out * second) {
        if (size > job.request.standing_out * first)
            keep_greater(lane.found[OUTLIER_ALONE], own);
        if (first > job.request.standing_out * second)
            keep_greater(lane.found[OUTLIER_WITH_ONE], own);
    }
}

/* `sums` are the tile's for this subject. A lane always meets the same ones of them. */
DEVICE_INLINE void add_subject(const joint_job &job, unsigned subject, value_range at, double *sums,
                               lane_values &lane)
{
    const differences_job &own = job.differences;
    const bool is_steps = subject + 1 == own.subjects;
    double *columns = sums + (at.first & (own.block_values - 1));
    double *along = sums + own.block_values + threadIdx.x, *highest = along + WARP_THREADS;
    double other[LANE_VALUES], column[LANE_VALUES], row = 0, product = *along, most = *highest;
#pragma unroll
    for (unsigned u = 0; u < LANE_VALUES; u++)
        column[u] = at.first + u * WARP_THREADS < at.end ? columns[size_t{u} * WARP_THREADS] : 0;
    load_scaled<LANE_VALUES>(job, subject + 1, at, other);
#pragma unroll
    for (unsigned u = 0, i = at.first; u < LANE_VALUES; u++, i += WARP_THREADS) {
        if (i >= at.end)
            continue;
        const double b = lane.b[u], d = difference_of(own, subject, other[u], b);
        columns[size_t{u} * WARP_THREADS] = column[u] + d * d;
        row += d * d;
        product += (is_steps ? b : d) * b;
        most = is_steps ? 0 : fmax(most, d * d);
        rank_difference(own, subject, fabs(d), {outlier_rank(fabs(d)), i}, u, lane);
    }
    *along = product;
    *highest = most;
    row = warp_sum(row);
    if (threadIdx.x == 0)
        piece_squares[subject] += row;
}

DEVICE_INLINE void store_outlier(const joint_job &job, outlier own, double *to)
{
    const outlier found =
        block_total(own, [](outlier &kept, const outlier &next) { keep_greater(kept, next); });
    const unsigned k = threadIdx.x, subjects = job.differences.subjects;
    if (found.rank == 0 || k > subjects)
        return;
    double b, other;
    load_scaled<1>(job, 0, {found.place, found.place + 1}, &b);
    load_scaled<1>(job, k < subjects ? k + 1 : 0, {found.place, found.place + 1}, &other);
    to[k] = k < subjects ? fabs(difference_of(job.differences, k, other, b))
                         : double(first_value(job.stretch) + found.place);
}

DEVICE_INLINE void add_piece(const joint_job &job, value_range piece, double *sums, row_band to)
{
    const unsigned subjects = job.differences.subjects;
    lane_values lane = {};
    for (unsigned k = 0; threadIdx.x == 0 && k < subjects; k++)
        piece_squares[k] = 0;
#pragma unroll 1
    for (unsigned first = piece.first; first < piece.end; first += LANE_VALUES * WARP_THREADS) {
        const value_range at = {first + (threadIdx.x - first) % WARP_THREADS, piece.end};
        load_scaled<LANE_VALUES>(job, 0, at, lane.b);
#pragma unroll 1
        for (unsigned turn = 0; turn < subjects; turn++) {
            const unsigned k = (turn ? turn : subjects) - 1;
            add_subject(job, k, at, sums + size_t(k) * (job.differences.block_values + LANE_SUMS),
                        lane);
        }
    }
    for (unsigned k = 0; threadIdx.x == 0 && k < subjects; k++)
        to.squares[k] = piece_squares[k];
    store_outlier(job, lane.found[OUTLIER_ALONE], to.outliers[OUTLIER_ALONE]);
    store_outlier(job, lane.found[OUTLIER_WITH_ONE], to.outliers[OUTLIER_WITH_ONE]);
}

/* Of one block. A piece's number is the sum of its block's and its band's, within the stretch. */
DEVICE_INLINE void add_differences(const joint_job &job, unsigned tile, unsigned first,
                                   unsigned end)
{
    const differences_job &own = job.differences;
    const unsigned parts = job.stretch.of[0].parts;
    const uint64_t before = first_value(job.stretch) % own.band_values;
    double *sums = own.tiles + size_t(tile) * own.subjects * (own.block_values + LANE_SUMS);
    value_range piece = {first * parts, 0};
#pragma unroll 1
    for (uint64_t band = (before + piece.first) / own.band_values; piece.first < end * parts;
         band++, piece.first = piece.end) {
        const uint64_t band_end = (band + 1) * own.band_values - before;
        piece.end = band_end < uint64_t(end) * parts ? unsigned(band_end) : end * parts;
        add_piece(job, piece, sums, row_band_at(own.pieces, own.subjects, first / BLOCK + band));
    }
}
