/* Which way a candidate's values lie from the baseline's. */
#ifndef FRAMEWORK_MEASURE_SCAN_DIRECTIONS_H
#define FRAMEWORK_MEASURE_SCAN_DIRECTIONS_H

#include <stdint.h>

/* Pairs of zeros are left out. */
struct directions {
    /* By whether the baseline is in the lower or the upper half of its binade. */
    uint64_t pairs[2], differing[2];

    uint64_t nearer_zero, lower;
    uint64_t beyond_a_step; /* of the format that was given */
};

#endif
