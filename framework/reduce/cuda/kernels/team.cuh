/* Threads that share a sum. Kernels that use teams are launched with whole warps. */
#pragma once

#include "framework/reduce/cuda/kernels/enclosure.cuh"

/* Lanes of one warp. */
struct team {
    unsigned member, members; /* a power of two */
    unsigned spacing;         /* lanes from one member to the next */
    bool leads;               /* true in one thread for each unit of work */
};

/* Calls work(unit, team) in every member of a team, for each unit below `units`. Adjacent lanes
 * are of one team if its terms are `adjacent` in memory, and otherwise take adjacent units. Teams
 * left over repeat the last unit without a leader, so that the whole warp meets in shuffles. */
template <class Work>
DEVICE_INLINE void for_each_unit(size_t units, unsigned members, bool adjacent, Work work)
{
    const unsigned lane = threadIdx.x % WARP_LANES, teams = WARP_LANES / members;
    const unsigned place = adjacent ? lane / members : lane % teams;
    const unsigned member = adjacent ? lane % members : lane / teams;
    for (size_t first = grid_thread() / WARP_LANES * teams; first < units;
         first += grid_threads() / WARP_LANES * teams) {
        const bool inside = first + place < units;
        work(inside ? first + place : units - 1,
             team{member, members, adjacent ? 1 : teams, inside && member == 0});
    }
}

/* Member 0 gets the bounds of its team's sum. */
DEVICE_INLINE void merge_team(interval &sum, team with)
{
    for (unsigned distance = with.members / 2 * with.spacing; distance >= with.spacing;
         distance /= 2)
        enclose(sum, interval{__shfl_down_sync(0xffffffffu, sum.down, distance),
                              __shfl_down_sync(0xffffffffu, sum.up, distance)});
}

static __shared__ interval warp_bounds[TEAM_THREADS / WARP_LANES];

/* Every thread of the block must call this, and gets the same bounds. */
DEVICE_INLINE interval merge_block(interval sum)
{
    const unsigned lane = threadIdx.x % WARP_LANES;
    merge_team(sum, team{lane, WARP_LANES, 1, lane == 0});
    if (lane == 0)
        warp_bounds[threadIdx.x / WARP_LANES] = sum;
    __syncthreads();
    sum = interval_begin(true);
    for (unsigned warp = 0; warp < blockDim.x / WARP_LANES; warp++)
        enclose(sum, warp_bounds[warp]);
    __syncthreads();
    return sum;
}
