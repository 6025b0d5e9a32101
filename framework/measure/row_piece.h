/* Joins pieces of one position that were summed apart, as an online softmax does. The result is
 * that of the whole row but for rounding, wherever it was cut. */
#ifndef FRAMEWORK_MEASURE_ROW_PIECE_H
#define FRAMEWORK_MEASURE_ROW_PIECE_H

#include "framework/measure/row_sums.h"

struct row_piece {
    struct row_tops tops;
    struct row_sums sums;

    /* A higher top has left some of a piece's choices far below, but not all. Its sums cannot tell
     * them apart, so the row must be summed again as a whole. */
    bool is_unsettled;
};

PORTABLE struct row_piece no_row_piece(void)
{
    return (struct row_piece){no_row_tops(), no_row_sums(), false};
}

/* Its lowest level rises by `rise`, and each lead by `change`. */
PORTABLE void side_sums_move(struct side_sums *side, double scale, double rise, double change)
{
    side->weight *= scale;
    for (int i = 0; i < LEVELS; i++) {
        double lead = -HUGE_VAL;
        for (int from = i; from < LEVELS; from++)
            lead = rise == (from - i) * LEVEL_STEP ? side->lead[from] : lead;
        side->lead[i] = isinf(lead) ? lead : lead + change;
    }
}

PORTABLE void move_nearest(struct row_sums *sums, double old_top, double binade)
{
    double nearest[BINADES_BELOW] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    note_nearest(nearest, binade, old_top);
    for (int i = 0; i < BINADES_BELOW; i++)
        note_nearest(nearest, binade, sums->nearest[i]);
    for (int i = 0; i < BINADES_BELOW; i++)
        sums->nearest[i] = nearest[i];
}

/* Each w is scaled, each x grows by `x`, and each d by `d`. */
PORTABLE void move_moments(struct row_sums *sums, double scale, double x, double d)
{
    double w = sums->b.weight, wx = sums->wx, wd = sums->wd;
    double kept_w = w - sums->dropped_w, kept_wx = wx - sums->dropped_wx;
    sums->wx = scale * (wx + x * w);
    sums->wxx = scale * (sums->wxx + x * (2 * wx + x * w));
    if (isinf(d)) {
        sums->dropped_w = scale * w;
        sums->dropped_wx = sums->wx;
        sums->wd = sums->wdd = sums->wdx = 0;
        return;
    }
    sums->dropped_wx = scale * (sums->dropped_wx + x * sums->dropped_w);
    sums->dropped_w *= scale;
    sums->wd = scale * (wd + d * kept_w);
    sums->wdd = scale * (sums->wdd + d * (2 * wd + d * kept_w));
    sums->wdx = scale * (sums->wdx + d * kept_wx + x * (wd + d * kept_w));
}

/* With h for exp_curvature, h(e + d) = exp(d) * h(e) + expm1(d) * e + h(d) for each change e. */
PORTABLE double moved_curvature(const struct row_sums *sums, double d)
{
    double h = exp_curvature(d);
    return sums->curvature + (d + h) * (sums->curvature + sums->wd) + h * sums->b.weight +
           d * sums->dropped_w;
}

/* To an origin that is no lower on either side. The old tops change as any two scores would. */
PORTABLE void row_sums_move(struct row_sums *sums, const struct row_origin *from,
                            const struct row_origin *to)
{
    double d = change_of(to, from->b, from->c), scale = weight_of(from->b, to->b);
    double curvature = is_small_change(d) ? scale * moved_curvature(sums, d) : 0;
    bool has_choices = is_choice(from->b, to->b);
    move_moments(sums, scale, has_choices ? from->b - to->b : 0, d);
    move_nearest(sums, from->b, to->binade);
    side_sums_move(&sums->b, scale, to->b_level - from->b_level, -d);
    side_sums_move(&sums->c, weight_of(from->c, to->c), to->c_level - from->c_level, d);
    sums->choices = has_choices ? sums->choices : 0;
    sums->b.least = has_choices ? sums->b.least : HUGE_VAL;
    sums->c.least = is_choice(from->c, to->c) ? sums->c.least : HUGE_VAL;
    sums->curvature = is_small_change(d) ? curvature : sums->c.weight - sums->b.weight - sums->wd;
}

PORTABLE bool keeps_its_choices(const struct side_sums *side, double top)
{
    return side->least == HUGE_VAL || is_choice(side->least, top);
}

/* Lets it take the tops of another piece where those are higher. */
PORTABLE void row_piece_raise(struct row_piece *piece, const struct row_tops *other)
{
    struct row_origin from = row_origin_of(&piece->tops);
    row_tops_merge(&piece->tops, other);
    struct row_origin to = row_origin_of(&piece->tops);
    if (from.b == to.b && from.c == to.c)
        return;
    row_sums_move(&piece->sums, &from, &to);
    piece->is_unsettled |=
        !keeps_its_choices(&piece->sums.b, to.b) || !keeps_its_choices(&piece->sums.c, to.c);
}

/* Changes `next` too. */
PORTABLE void row_piece_merge(struct row_piece *piece, struct row_piece *next)
{
    row_piece_raise(piece, &next->tops);
    row_piece_raise(next, &piece->tops);
    row_sums_add(&piece->sums, &next->sums);
    piece->is_unsettled |= next->is_unsettled;
}

#endif
