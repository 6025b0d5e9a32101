/* What some scores of one position show of the baseline and a subject. All is relative to the top
 * scores, so the scores are looked at twice: first for those, and then for the sums. A piece of the
 * row has tops of its own, and row_piece.h moves its sums to higher ones. */
#ifndef FRAMEWORK_MEASURE_ROW_SUMS_H
#define FRAMEWORK_MEASURE_ROW_SUMS_H

#include "framework/base/portable.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Within this distance of the top score, a probability is at least 1e-4 of the top's. */
static const double LIKELY = 9.2;

/* A score this far from the top is no choice, and may have any value. The log-probability of a
 * choice that the subject drops counts as changed by this much. */
static const double FAR_BELOW = -1e3;

/* Of one side. */
struct top_score {
    double score;
    double other;    /* the other side's score for the same choice */
    uint32_t choice; /* the first of the greatest */
    bool has_nan;
};

struct row_tops {
    struct top_score b, c; /* the baseline's, and the subject's */
};

PORTABLE struct row_tops no_row_tops(void)
{
    return (struct row_tops){{-HUGE_VAL, -HUGE_VAL, 0, false}, {-HUGE_VAL, -HUGE_VAL, 0, false}};
}

PORTABLE void top_score_merge(struct top_score *top, struct top_score next)
{
    next.has_nan = top->has_nan = top->has_nan || next.has_nan;
    if (next.score > top->score || (next.score == top->score && next.choice < top->choice))
        *top = next;
}

PORTABLE void row_tops_merge(struct row_tops *tops, const struct row_tops *next)
{
    top_score_merge(&tops->b, next->b);
    top_score_merge(&tops->c, next->c);
}

PORTABLE void row_tops_take(struct row_tops *tops, uint32_t choice, double b, double c)
{
    top_score_merge(&tops->b, (struct top_score){b, c, choice, isnan(b) != 0});
    top_score_merge(&tops->c, (struct top_score){c, b, choice, isnan(c) != 0});
}

/* Which scores are likely is known only at the row's end. So the largest change is kept for each
 * level that may then be the cut: the multiples of LEVEL_STEP from `top - LIKELY`, rounded down. */
enum { LEVELS = 4, LEVEL_STEP = 4 };

/* Likewise, likely scores can be this many binades larger than a top that is above them. */
enum { BINADES_BELOW = 3 };

/* What follows from the tops. */
struct row_origin {
    double b, c;
    double b_level, c_level; /* the lowest */
    double binade;           /* the first power of two, from 2 on, whose negative is below b */
};

PORTABLE double lowest_level(double top)
{
    return floor((top - LIKELY) / LEVEL_STEP) * LEVEL_STEP;
}

PORTABLE struct row_origin row_origin_of(const struct row_tops *tops)
{
    double b = tops->b.score, c = tops->c.score;
    return (struct row_origin){b, c, lowest_level(b), lowest_level(c),
                               isfinite(b) ? ldexp(2.0, ilogb(fmax(-b, 1.0))) : HUGE_VAL};
}

/* Over the choices of one side. */
struct side_sums {
    double weight; /* exp(score - top) */
    double least;
    double lead[LEVELS]; /* the most by which one from that level up exceeds the other side's */
};

/* With x for a baseline's score less its top, w = exp(x), and d for the subject's x less that. */
struct row_sums {
    struct side_sums b, c;
    double choices, wx, wxx;       /* over the baseline's choices */
    double dropped_w, dropped_wx;  /* over those that the subject lacks */
    double wd, wdd, wdx;           /* over the others */
    double curvature;              /* c.weight - b.weight - wd, but without cancelling */
    double nearest[BINADES_BELOW]; /* the baseline's greatest score up to -binade * 2^i */
};

PORTABLE struct side_sums no_side_sums(void)
{
    return (struct side_sums){0, HUGE_VAL, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
}

PORTABLE struct row_sums no_row_sums(void)
{
    return (struct row_sums){
        .b = no_side_sums(), .c = no_side_sums(), .nearest = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
}

/* Unlike fmax, this is no call on a CPU. A NaN in `value` is ignored. */
PORTABLE void keep_greater(double *greatest, double value)
{
    *greatest = value > *greatest ? value : *greatest;
}

PORTABLE bool is_choice(double score, double top)
{
    return score - top > FAR_BELOW;
}

PORTABLE double weight_of(double score, double top)
{
    return is_choice(score, top) ? exp(score - top) : 0;
}

/* What rounding takes from a - b, exactly. */
PORTABLE double lost_in_subtracting(double a, double b)
{
    double difference = a - b, minus_b = difference - a;
    return (a - (difference - minus_b)) - (b + minus_b);
}

/* d, to its last digits even between f64 scores a step apart. Infinite unless both are choices. */
PORTABLE double change_of(const struct row_origin *origin, double b, double c)
{
    if (!is_choice(b, origin->b))
        return HUGE_VAL;
    if (!is_choice(c, origin->c))
        return -HUGE_VAL;
    return ((c - origin->c) - (b - origin->b)) +
           (lost_in_subtracting(c, origin->c) - lost_in_subtracting(b, origin->b));
}

PORTABLE bool is_small_change(double d)
{
    return fabs(d) < 0.25;
}

/* exp(d) - 1 - d, for a small change. The series' first omitted term is below 2^-54 of it. */
PORTABLE double exp_curvature(double d)
{
    double dd = d * d;
    double even = 1. / 720 + dd * (1. / 40320 + dd * (1. / 3628800 + dd * (1. / 479001600)));
    double odd = 1. / 5040 + dd * (1. / 362880 + dd * (1. / 39916800 + dd * (1. / 6227020800)));
    return dd * (1. / 2 + d * (1. / 6) + dd * (1. / 24 + d * (1. / 120) + dd * (even + d * odd)));
}

PORTABLE void side_sums_take(struct side_sums *side, double score, double level, double weight,
                             double lead)
{
    side->weight += weight;
    side->least = score < side->least ? score : side->least;
    if (score >= level)
        for (int i = 0; i < LEVELS; i++)
            keep_greater(&side->lead[i], score - level >= i * LEVEL_STEP ? lead : -HUGE_VAL);
}

PORTABLE void note_nearest(double nearest[BINADES_BELOW], double binade, double score)
{
    for (int i = 0; i < BINADES_BELOW; i++)
        keep_greater(&nearest[i], score <= -binade * (1 << i) ? score : -HUGE_VAL);
}

/* `w` is weight_of(b, origin->b), which several subjects can share. */
PORTABLE void row_sums_take(struct row_sums *sums, const struct row_origin *origin, double b,
                            double c, double w)
{
    double x = b - origin->b, d = change_of(origin, b, c), wd = isinf(d) ? 0 : w * d;
    double c_weight = is_small_change(d) ? 0 : weight_of(c, origin->c);
    double curvature = is_small_change(d) ? w * exp_curvature(d) : c_weight - w - wd;
    sums->curvature += curvature;
    if (is_choice(c, origin->c))
        side_sums_take(&sums->c, c, origin->c_level,
                       is_small_change(d) ? w + wd + curvature : c_weight, d);
    if (!is_choice(b, origin->b))
        return;
    side_sums_take(&sums->b, b, origin->b_level, w, -d);
    note_nearest(sums->nearest, origin->binade, b);
    sums->choices += 1;
    sums->wx += w * x;
    sums->wxx += w * x * x;
    if (isinf(d)) {
        sums->dropped_w += w;
        sums->dropped_wx += w * x;
    } else {
        sums->wd += wd;
        sums->wdd += wd * d;
        sums->wdx += wd * x;
    }
}

PORTABLE void side_sums_add(struct side_sums *side, const struct side_sums *more)
{
    side->weight += more->weight;
    side->least = more->least < side->least ? more->least : side->least;
    for (int i = 0; i < LEVELS; i++)
        keep_greater(&side->lead[i], more->lead[i]);
}

/* Of the same origin. */
PORTABLE void row_sums_add(struct row_sums *sums, const struct row_sums *more)
{
    side_sums_add(&sums->b, &more->b);
    side_sums_add(&sums->c, &more->c);
    sums->choices += more->choices;
    sums->wx += more->wx;
    sums->wxx += more->wxx;
    sums->dropped_w += more->dropped_w;
    sums->dropped_wx += more->dropped_wx;
    sums->wd += more->wd;
    sums->wdd += more->wdd;
    sums->wdx += more->wdx;
    sums->curvature += more->curvature;
    for (int i = 0; i < BINADES_BELOW; i++)
        keep_greater(&sums->nearest[i], more->nearest[i]);
}

#endif
