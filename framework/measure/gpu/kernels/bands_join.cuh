/* Joins what bands.cuh has gathered over a stretch. One thread owns each figure. */
#pragma once

#include "framework/measure/gpu/kernels/bands.cuh"

/* `sums` are a subject's in the first tile. */
DEVICE_INLINE double join_column_band(const joint_job &job, const double *sums, uint64_t band)
{
    const differences_job &own = job.differences;
    const uint64_t width = own.sheet.width, left = band * own.sheet.columns_per_band;
    const uint64_t slots = uint64_t(job.pair.tiles.count) * own.block_values;
    const uint64_t shift = width - first_value(job.stretch) % width;
    const size_t pitch = size_t(own.subjects) * (own.block_values + LANE_SUMS);
    double sum = 0;
    for (uint64_t column = left; column < left + own.sheet.columns_per_band && column < width;
         column++)
        for (uint64_t slot = (column + shift) % width; slot < slots; slot += width)
            sum += sums[unsigned(slot) / own.block_values * pitch + slot % own.block_values];
    return sum;
}

KERNEL(WIDE_THREADS) join_columns(const __grid_constant__ joint_job job)
{
    const differences_job &own = job.differences;
    const size_t bands = own.sheet.column_bands, each = own.block_values + LANE_SUMS;
    for (size_t i = grid_thread(); i < own.subjects * (bands + LANE_SUMS); i += grid_threads()) {
        const double *sums = own.tiles + i / (bands + LANE_SUMS) * each;
        const size_t figure = i % (bands + LANE_SUMS);
        double total = own.columns[i] + (figure < bands ? join_column_band(job, sums, figure) : 0);
        for (size_t tile = 0; figure >= bands && tile < job.pair.tiles.count; tile++) {
            const double more =
                sums[tile * own.subjects * each + own.block_values + figure - bands];
            total = figure < bands + WARP_THREADS ? total + more : fmax(total, more);
        }
        own.columns[i] = total;
    }
}

/* One figure of a struct row_band, from consecutive pieces. */
DEVICE_INLINE double join_pieces(const double *piece, size_t count, size_t subjects, size_t figure)
{
    double total = 0;
    uint64_t best = 0;
    const size_t candidate = figure - (figure - subjects) % (subjects + 1) + subjects - 2;
    for (; count--; piece += row_band_doubles(subjects))
        if (figure < subjects) {
            total += piece[figure];
        } else if (outlier_rank(piece[candidate]) > best) {
            best = outlier_rank(piece[candidate]);
            total = piece[figure];
        }
    return total;
}

KERNEL(WIDE_THREADS) join_rows(const __grid_constant__ joint_job job)
{
    const differences_job &own = job.differences;
    const uint64_t values = uint64_t(job.stretch.count) * job.stretch.of[0].parts;
    const uint64_t before = first_value(job.stretch) % own.band_values;
    const size_t each = row_band_doubles(own.subjects);
    for (size_t i = grid_thread(); i / each * own.band_values < before + values;
         i += grid_threads()) {
        const uint64_t band = i / each, end = (band + 1) * own.band_values - before;
        const uint64_t first = band ? (end - own.band_values) / own.block_values : 0;
        const uint64_t last = ((end < values ? end : values) - 1) / own.block_values;
        own.rows[i] = join_pieces(own.pieces + (first + band) * each, last - first + 1,
                                  own.subjects, i % each);
    }
}
