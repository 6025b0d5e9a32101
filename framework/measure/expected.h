/* What a rule will ask for besides the metrics of its pair. A GPU gathers all of it while it reads
 * the tensors once, and answers from that. No answer depends on it, and the CPU ignores it. */
#ifndef FRAMEWORK_MEASURE_EXPECTED_H
#define FRAMEWORK_MEASURE_EXPECTED_H

#include "framework/measure/statistics.h"

/* The last two exclude each other. */
enum {
    EXPECTS_PAIR = 1 << 0,
    EXPECTS_SIZES = 1 << 1,
    EXPECTS_MOMENTS = 1 << 2,
    EXPECTS_EXCESS = 1 << 3, /* under any allowance */
    EXPECTS_DIVERGENCES = 1 << 4,
    EXPECTS_DIFFERENCES = 1 << 5,
};

struct expected {
    struct operands pair;
    struct allowance allowance; /* of the pair, and of the sizes */

    unsigned statistics;
    uint64_t limit;                    /* of the sizes' operands */
    parity_dtype dtype;                /* of the divergences */
    struct difference_request request; /* in a unit of 1 */
    struct operand_list runs;          /* of the last two statistics */

    struct joint_pass *made; /* for expected_free */
};

/* Whether it is worth filling in the rest, since a GPU holds the pair. */
bool expected_matters(const struct expected *expected);

void expected_free(struct expected *expected);

#endif
