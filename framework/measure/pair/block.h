/* Measures one block. The prefilter and the plain kernels give the same bits; whether a block needs
 * the slow path depends on its values alone. */
#ifndef FRAMEWORK_MEASURE_PAIR_BLOCK_H
#define FRAMEWORK_MEASURE_PAIR_BLOCK_H

#include "framework/measure/pair/config.h"
#include "framework/measure/pair/tally.h"

/* Up to BLOCK elements as they are stored. */
struct block {
    const char *baseline, *candidate;
    uint64_t first;
    size_t count;
};

/* Adds to the tally, and returns the block's own sums. */
struct sums block_measure(const struct pass_config *config, const struct block *block,
                          struct tally *tally);

/* The same, one element at a time, for what plain doubles cannot hold: complex numbers, integers
 * above 2^52, and magnitudes whose squares overflow or underflow. */
struct sums block_measure_slowly(const struct pass_config *config, const struct block *block,
                                 struct tally *tally);

#endif
