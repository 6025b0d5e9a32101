/* Inputs that are quick to draw. */
#ifndef TESTS_BENCH_SUPPORT_NORMAL_H
#define TESTS_BENCH_SUPPORT_NORMAL_H

#include <stdint.h>

/* Near normal: the sum of four uniform numbers, scaled to variance 1. */
static inline double next_normal(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0xd1342543de82ef95);
    double sum =
        (double)((bits >> 48) + (bits >> 32 & 0xffff) + (bits >> 16 & 0xffff) + (bits & 0xffff));
    return (sum - 2 * 65535.0) * (1.7320508075688772 / 65536);
}

#endif
