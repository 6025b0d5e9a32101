/* A warp sums each piece of a row that lies in one block, while that is in the cache, and merges it
 * into what its tile has of the row. join_positions() then finishes the rows that cross tiles. */
#pragma once

#include "framework/measure/divergence_row.h"
#include "framework/measure/gpu/kernels/tiles.cuh"

/* Consecutive elements of a stretch, in one row. */
struct row_span {
    unsigned first, end;
    unsigned column; /* of the first */
};

struct score_pair {
    double b, c;
};

/* Calls take(column, b, c) for this lane's share. A masked score is no choice. */
template <int AT_ONCE, class Take>
DEVICE_INLINE void for_each_score(const gpu_stretch &stretch, unsigned k, row_span span, Take take)
{
    for_each_fetched<AT_ONCE>(
        span.first + threadIdx.x, span.end, WARP_THREADS,
        [&](size_t i) {
            return is_masked(stretch, unsigned(i))
                       ? score_pair{-HUGE_VAL, -HUGE_VAL}
                       : score_pair{load_value(stretch.of[0], unsigned(i)),
                                    load_value(stretch.of[k], unsigned(i))};
        },
        [&](score_pair scores, size_t i) {
            take(span.column + unsigned(i) - span.first, scores.b, scores.c);
        });
}

/* For the first lane. In shared memory, since the other statistics need the registers. */
static __shared__ row_piece newest_piece;

DEVICE_CALL void sum_piece(const gpu_stretch &stretch, unsigned k, row_span span)
{
    row_tops tops = no_row_tops();
    for_each_score<4>(stretch, k, span, [&](unsigned column, double b, double c) {
        row_tops_take(&tops, column, b, c);
    });
    tops = block_total<WARP_THREADS>(
        tops, [](row_tops &to, const row_tops &next) { row_tops_merge(&to, &next); });
    if (threadIdx.x == 0)
        newest_piece.tops = tops, newest_piece.is_unsettled = false;
    const row_origin origin = row_origin_of(&tops);
    row_sums sums = no_row_sums();
    for_each_score<1>(stretch, k, span, [&](unsigned, double b, double c) {
        row_sums_take(&sums, &origin, b, c, weight_of(b, origin.b));
    });
    store_partial<WARP_THREADS>(sums, newest_piece.sums);
}

DEVICE_INLINE void merge_pieces(row_piece &to, row_piece &next)
{
    row_piece_merge(&to, &next);
}

DEVICE_INLINE unsigned column_of(const joint_job &job, unsigned element)
{
    return unsigned((job.stretch.first + element) % job.divergences.width);
}

DEVICE_INLINE divergence_part finish_row(const joint_job &job, const row_piece &row,
                                         unsigned element)
{
    return part_of_position(&row, job.divergences.spacing,
                            (job.stretch.first + element) / job.divergences.width);
}

DEVICE_CALL void keep_piece(const joint_job &job, subject_tiles &kept, unsigned tile, row_span span)
{
    const unsigned into_tile = span.first - tile * job.pair.tiles.each;
    if (span.column && into_tile)
        merge_pieces(newest_piece, kept.tails[tile]);
    if (span.column + span.end - span.first < job.divergences.width)
        kept.tails[tile] = newest_piece;
    else if (span.column > into_tile)
        kept.heads[tile] = newest_piece;
    else
        merge(kept.parts[tile], finish_row(job, newest_piece, span.first));
}

DEVICE_INLINE void begin_positions(const joint_job &job, unsigned tile)
{
    for (unsigned k = 1; threadIdx.x == 0 && k < job.stretch.operands; k++)
        job.divergences.subjects[k - 1].parts[tile] = {};
}

DEVICE_INLINE void add_positions(const joint_job &job, unsigned tile, unsigned first, unsigned end)
{
    for (row_span span = {first, 0, column_of(job, first)}; span.first < end;
         span = {span.end, 0, 0}) {
        const unsigned row_end = span.first + job.divergences.width - span.column;
        span.end = row_end < end ? row_end : end;
        for (unsigned k = 1; k < job.stretch.operands; k++) {
            sum_piece(job.stretch, k, span);
            if (threadIdx.x == 0)
                keep_piece(job, job.divergences.subjects[k - 1], tile, span);
        }
    }
}

/* Of the row that reaches a tile, or the stretch's end, after `column` scores. */
DEVICE_INLINE row_piece scores_before(const joint_job &job, const subject_tiles &kept,
                                      unsigned tile, unsigned first, unsigned column)
{
    row_piece own = no_row_piece();
    if (threadIdx.x == 0 && column > first)
        own = kept.carried[job.divergences.turn];
    const unsigned earliest = column > first ? 0 : (first - column) / job.pair.tiles.each;
    for (unsigned earlier = earliest + threadIdx.x; earlier < tile; earlier += WARP_THREADS) {
        row_piece tail = kept.tails[earlier];
        merge_pieces(own, tail);
    }
    return block_total<WARP_THREADS>(own, merge_pieces);
}

/* The tile after the last stands for the next stretch. */
DEVICE_INLINE void join_position(const joint_job &job, subject_tiles &kept, unsigned tile)
{
    const tiles all = job.pair.tiles;
    const unsigned first = tile < all.count ? tile * all.each : all.items;
    const unsigned column = column_of(job, first), rest = job.divergences.width - column;
    if (column == 0 || (tile < all.count && (rest > all.each || rest > all.items - first)))
        return;
    row_piece row = scores_before(job, kept, tile, first, column);
    if (threadIdx.x != 0)
        return;
    if (tile == all.count) {
        kept.carried[1 - job.divergences.turn] = row;
        return;
    }
    merge_pieces(row, kept.heads[tile]);
    divergence_part part = finish_row(job, row, first);
    merge(part, kept.parts[tile]);
    kept.parts[tile] = part;
}

KERNEL(WARP_THREADS) join_positions(const __grid_constant__ joint_job job)
{
    for (unsigned tile = blockIdx.x; tile <= job.pair.tiles.count; tile += gridDim.x)
        for (unsigned k = 1; k < job.stretch.operands; k++)
            join_position(job, job.divergences.subjects[k - 1], tile);
}
