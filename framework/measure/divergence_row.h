/* The figures of one position, from the sums of its whole row. */
#ifndef FRAMEWORK_MEASURE_DIVERGENCE_ROW_H
#define FRAMEWORK_MEASURE_DIVERGENCE_ROW_H

#include "framework/measure/divergence.h"
#include "framework/measure/row_piece.h"

PORTABLE bool is_distribution(struct top_score top)
{
    return !top.has_nan && isfinite(top.score);
}

/* At the greatest magnitude among the baseline's likely scores. Scores near 0 are sums of larger
 * terms, and round as those do. */
PORTABLE double spacing_of(const struct row_piece *row, struct score_spacing dtype)
{
    double top = row->tops.b.score, size = fmax(fabs(top), 1.0);
    for (int i = 0; i < BINADES_BELOW; i++)
        keep_greater(&size, row->sums.nearest[i] - top > -LIKELY ? -row->sums.nearest[i] : 0);
    return fmax(ldexp(dtype.epsilon, ilogb(size)), dtype.least_step);
}

/* With n for the log of the ratio of the two sides' weights, KL = n - mean(d). Where the two are
 * close, that is mean(h(d)) - h(n) with h for exp_curvature, whose terms are as small as itself. */
PORTABLE void compare_distributions(const struct row_piece *row, struct divergence *one)
{
    const struct row_sums *sums = &row->sums;
    double weight = sums->b.weight, gained = (sums->curvature + sums->wd) / weight;
    double n = is_small_change(gained) ? log1p(gained) : log(sums->c.weight / weight);
    double dropped = FAR_BELOW * sums->dropped_w, mean = (sums->wd + dropped) / weight;
    double kl =
        is_small_change(n) ? (sums->curvature - dropped) / weight - exp_curvature(n) : n - mean;
    double offset = row->tops.c.score - row->tops.b.score + mean;
    one->sum = one->worst =
        is_choice(row->tops.b.other, row->tops.c.score) ? fmax(kl, 0.0) : HUGE_VAL;
    one->largest_change = fmin(fmax(sums->c.lead[0] - n, sums->b.lead[0] + n), -FAR_BELOW);
    one->offset = offset * offset;
    one->variance = (sums->wdd + FAR_BELOW * dropped) / weight - mean * mean;
    one->covariance = (sums->wdx + FAR_BELOW * sums->dropped_wx - mean * sums->wx) / weight;
}

PORTABLE void compare_rows(const struct row_piece *row, double spacing, uint64_t position,
                           struct divergence *one)
{
    struct top_score b = row->tops.b, c = row->tops.c;
    if (!is_distribution(b) || !is_distribution(c)) {
        struct positions here = {1, position};
        if (b.has_nan && c.has_nan)
            one->both_nan = here;
        else if (b.has_nan || c.has_nan || b.score > -HUGE_VAL || c.score > -HUGE_VAL)
            one->broken = here;
        return;
    }
    compare_distributions(row, one);
    one->judged = 1;
    one->worst_at = position;
    one->same_choice = b.score - c.other <= spacing;
    one->lower_choice = c.choice + 1 == b.choice;
    one->higher_choice = c.choice == b.choice + 1;
}

PORTABLE struct divergence_part part_of_position(const struct row_piece *row,
                                                 struct score_spacing dtype, uint64_t position)
{
    struct divergence_part one = {.rows = 1,
                                  .unsettled = row->is_unsettled,
                                  .first_choices = {row->tops.b.choice, row->tops.c.choice},
                                  .last_choices = {row->tops.b.choice, row->tops.c.choice}};
    double spacing = 0;
    if (is_distribution(row->tops.b)) {
        double weight = row->sums.b.weight, mean = row->sums.wx / weight;
        spacing = spacing_of(row, dtype);
        one.positions = 1;
        one.squared_spacing = spacing * spacing;
        one.variance = row->sums.wxx / weight - mean * mean;
        one.from_uniform = one.worst_from_uniform = log(row->sums.choices / weight) + mean;
    }
    compare_rows(row, spacing, position, &one.subject);
    return one;
}

#endif
