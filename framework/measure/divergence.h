/* Scores over the last dimension, compared as the distributions that a softmax makes of them. A
 * position is one row of scores. p is the baseline's distribution, and q a subject's. */
#ifndef FRAMEWORK_MEASURE_DIVERGENCE_H
#define FRAMEWORK_MEASURE_DIVERGENCE_H

#include "framework/base/float_bits.h"

#include <math.h>
#include <numparity/dtype.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_SCORES = 1 << 21, MOST_DIVERGENCES = 17 };

/* Of the dtype that the scores were rounded to. */
struct score_spacing {
    double epsilon, least_step;
};

struct score_spacing score_spacing_of(parity_dtype dtype);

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

/* What consecutive positions show of the baseline and one subject. Starts as {0}. */
struct divergence_part {
    uint64_t rows, positions;
    uint64_t unsettled; /* rows, as in struct row_piece */
    double squared_spacing, variance, from_uniform, worst_from_uniform;
    struct divergence subject;
    size_t first_choices[2], last_choices[2]; /* the baseline's, and the subject's */
};

PORTABLE void positions_add(struct positions *positions, struct positions more)
{
    positions->first = positions->count ? positions->first : more.first;
    positions->count += more.count;
}

/* To 24 bits, so that the first of equal rows is the worst, though a GPU cuts each elsewhere. */
PORTABLE uint64_t rank_of_kl(double kl)
{
    return (bits_of(fabs(kl)) + (1 << 28)) >> 29;
}

PORTABLE void divergence_add(struct divergence *sum, const struct divergence *more)
{
    sum->judged += more->judged;
    positions_add(&sum->broken, more->broken);
    positions_add(&sum->both_nan, more->both_nan);
    sum->sum += more->sum;
    if (rank_of_kl(more->worst) > rank_of_kl(sum->worst))
        sum->worst_at = more->worst_at;
    sum->worst = fmax(sum->worst, more->worst);
    sum->largest_change = fmax(sum->largest_change, more->largest_change);
    sum->same_choice += more->same_choice;
    sum->previous_choice += more->previous_choice;
    sum->next_choice += more->next_choice;
    sum->lower_choice += more->lower_choice;
    sum->higher_choice += more->higher_choice;
    sum->offset += more->offset;
    sum->variance += more->variance;
    sum->covariance += more->covariance;
}

/* `next` follows `part` at once. */
PORTABLE void divergence_part_merge(struct divergence_part *part,
                                    const struct divergence_part *next)
{
    if (next->rows == 0)
        return;
    if (part->rows) {
        part->subject.previous_choice += next->first_choices[1] == part->last_choices[0];
        part->subject.next_choice += part->last_choices[1] == next->first_choices[0];
    }
    for (int side = 0; side < 2; side++) {
        part->first_choices[side] =
            part->rows ? part->first_choices[side] : next->first_choices[side];
        part->last_choices[side] = next->last_choices[side];
    }
    part->rows += next->rows;
    part->positions += next->positions;
    part->unsettled += next->unsettled;
    part->squared_spacing += next->squared_spacing;
    part->variance += next->variance;
    part->from_uniform += next->from_uniform;
    part->worst_from_uniform = fmax(part->worst_from_uniform, next->worst_from_uniform);
    divergence_add(&part->subject, &next->subject);
}

/* From each subject's part of all positions. */
void divergences_finish(struct divergences *divergences, const struct divergence_part *parts,
                        size_t subjects);

#endif
