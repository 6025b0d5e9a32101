/* A block is the team of measure/divergence_row.h. */
#pragma once

#include "framework/measure/gpu/kernels/tiles.cuh"

struct scores {
    const gpu_stretch *stretch;
    unsigned operand, first;
};

DEVICE_INLINE double score_at(scores row, size_t i)
{
    const unsigned at = row.first + unsigned(i);
    return is_masked(*row.stretch, at) ? -HUGE_VAL : load_value(row.stretch->of[row.operand], at);
}

#define team_member() threadIdx.x
#define team_size() blockDim.x

#include "framework/measure/divergence_row.h"

DEVICE_INLINE void add_position(const joint_job &job, unsigned tile, unsigned position)
{
    const divergences_job &own = job.divergences;
    const unsigned first = position * own.width;
    const softmax b = softmax_of(row_of({&job.stretch, 0, first}, own.width), nullptr, own.epsilon,
                                 own.least_step);
    for (unsigned k = 1; k < job.stretch.operands; k++) {
        const divergence_part one = part_of_position(&b, {&job.stretch, k, first},
                                                     job.stretch.first / own.width + position);
        if (threadIdx.x == 0)
            merge(own.partials[k - 1][tile], one);
    }
}

DEVICE_INLINE void begin_positions(const joint_job &job, unsigned tile)
{
    for (unsigned k = 1; threadIdx.x == 0 && k < job.stretch.operands; k++)
        job.divergences.partials[k - 1][tile] = {};
}

/* Of the rows whose last score is among these elements. */
DEVICE_INLINE void add_positions(const joint_job &job, unsigned tile, unsigned first, unsigned end)
{
    const unsigned width = job.divergences.width;
    for (unsigned position = first / width; position < end / width; position++)
        add_position(job, tile, position);
}

KERNEL(WIDE_THREADS, 2) add_divergences(const __grid_constant__ joint_job job)
{
    for_each_tile(job.pair.tiles, [&](unsigned tile, unsigned first, unsigned end) {
        begin_positions(job, tile);
        add_positions(job, tile, first, end);
    });
}
