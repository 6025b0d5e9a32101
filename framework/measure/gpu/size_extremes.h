/* What finds the greatest excess of a pair under an allowance that is known only after the pass.
 *
 * The baseline's magnitudes fall into narrow classes. Of each, a kernel keeps the leader: the value
 * with the greatest difference, then the least magnitude, then the earliest region of the tensor.
 * It also keeps the greatest difference of any value that might exceed an allowance by more than
 * the leader does. Both are rounded so that they bound the excess from above. */
#ifndef FRAMEWORK_MEASURE_GPU_SIZE_EXTREMES_H
#define FRAMEWORK_MEASURE_GPU_SIZE_EXTREMES_H

#include "framework/base/float_bits.h"

#include <math.h>
#include <stdbool.h>

/* A leader is a difference's code, and below it, inverted, a place in the class and a region. */
enum { EXTREME_CLASSES = 4096, PLACE_BITS = 20, REGION_BITS = 12 };

struct size_extremes {
    unsigned long long leaders[EXTREME_CLASSES];
    unsigned others[EXTREME_CLASSES]; /* codes of differences */
};

/* Codes order as the values do. An even one is exact, and an odd one lies between its neighbours.
 */
PORTABLE unsigned difference_code(double difference)
{
    return (unsigned)(bits_of(difference) >> 32) * 2 + ((unsigned)bits_of(difference) != 0);
}

PORTABLE double difference_at_most(unsigned code)
{
    return double_of(((uint64_t)code + 1) / 2 << 32);
}

/* A class and a place. They tell all normal f32 apart; what lies outside that range is odd. */
enum { DROPPED_BITS = 29 };
static const double LEAST_CODED = 0x1p-128;

PORTABLE unsigned magnitude_code(double magnitude)
{
    if (magnitude <= LEAST_CODED)
        return magnitude != 0;
    uint64_t above = bits_of(magnitude) - bits_of(LEAST_CODED);
    uint64_t code = (above >> DROPPED_BITS) * 2 + (above << (64 - DROPPED_BITS) != 0);
    return code < UINT32_MAX ? (unsigned)code : UINT32_MAX;
}

PORTABLE double magnitude_at_least(uint64_t code)
{
    return code < 2 ? 0 : double_of(bits_of(LEAST_CODED) + (code / 2 << DROPPED_BITS));
}

PORTABLE uint64_t leader_of(unsigned difference, unsigned magnitude, unsigned region)
{
    return (uint64_t)difference << 32 | ~(magnitude << REGION_BITS | region);
}

PORTABLE unsigned leader_difference(uint64_t leader)
{
    return (unsigned)(leader >> 32);
}

PORTABLE unsigned leader_place(uint64_t leader)
{
    return ~(unsigned)leader >> REGION_BITS;
}

PORTABLE unsigned leader_region(uint64_t leader)
{
    return ~(unsigned)leader % (1U << REGION_BITS);
}

/* Whether `lower` has the same difference as `leader`, and a magnitude that is surely no less. */
PORTABLE bool leader_covers(uint64_t leader, uint64_t lower)
{
    return leader_difference(leader) == leader_difference(lower) &&
           leader_difference(leader) % 2 == 0 &&
           (leader_place(leader) != leader_place(lower) || leader_place(leader) % 2 == 0);
}

#endif
