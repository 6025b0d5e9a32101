/* Scores over the last dimension, compared as the distributions that a softmax makes of them. A
 * position is one row of scores. p is the baseline's distribution, and q a subject's. */
#ifndef FRAMEWORK_MEASURE_DIVERGENCE_H
#define FRAMEWORK_MEASURE_DIVERGENCE_H

#include <stdint.h>

enum { MOST_SCORES = 1 << 21, MOST_DIVERGENCES = 17 };

struct positions {
    uint64_t count, first;
};

/* Of one subject. Sums are over the positions that hold a distribution on both sides. */
struct divergence {
    uint64_t judged;
    struct positions broken; /* NaN, +inf or nothing but -inf, on one side alone */
    struct positions both_nan;

    double sum, worst; /* of KL(p || q) */
    uint64_t worst_at;
    double largest_change; /* in the log-probability of a choice that is likely on either side */

    /* Positions whose top choice is the baseline's, or tied with it within the dtype's spacing. */
    uint64_t same_choice;
    /* Positions whose top choice is the baseline's at the previous and at the next position; and
     * those where it is the score before and after the baseline's. */
    uint64_t previous_choice, next_choice, lower_choice, higher_choice;

    /* With d for the subject's scores less the baseline's b, and under p. */
    double offset;               /* the sum of the squared means of d */
    double variance, covariance; /* sums: of d, and of d with b */
};

struct divergences {
    /* Of the baseline, over the positions that hold a distribution. */
    uint64_t positions;
    double squared_spacing; /* of the dtype, at the greatest magnitude among likely scores */
    double variance;        /* of the scores under p */
    double from_uniform, worst_from_uniform; /* the KL that equal scores would have */

    struct divergence of[MOST_DIVERGENCES]; /* each operand after the baseline */
};

#endif
