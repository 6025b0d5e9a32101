#include "framework/measure/divergence_row.h"
#include "framework/measure/statistics.h"
#include "framework/tensor/dtype.h"

#include <string.h>

struct divergence_pass {
    size_t width, operands;
    struct score_spacing spacing;
    struct divergence_part totals[MOST_DIVERGENCES];
};

struct divergence_partial {
    struct divergence_part parts[MOST_DIVERGENCES];
    size_t filled;
    double scores[]; /* one position of each operand, and then the baseline's weights */
};

static struct row_tops tops_of(const double *b, const double *c, size_t width)
{
    struct row_tops tops = no_row_tops();
    for (uint32_t i = 0; i < width; i++)
        row_tops_take(&tops, i, b[i], c[i]);
    return tops;
}

/* Scores in a narrow dtype give many equal terms, whose roundings do not cancel. Adding them in two
 * levels keeps the error of the longest row below 2^-41. */
static struct row_sums sums_of(const double *b, const double *c, const double *weights,
                               size_t width, struct row_origin origin)
{
    enum { AT_ONCE = 1024 };
    struct row_sums sums = no_row_sums();
    for (size_t first = 0; first < width; first += AT_ONCE) {
        struct row_sums recent = no_row_sums();
        for (size_t i = first; i < first + AT_ONCE && i < width; i++)
            row_sums_take(&recent, &origin, b[i], c[i], weights[i]);
        row_sums_add(&sums, &recent);
    }
    return sums;
}

static void add_position(const struct divergence_pass *pass, struct divergence_partial *partial,
                         uint64_t position)
{
    size_t width = pass->width;
    double *b = partial->scores, *weights = b + pass->operands * width;
    for (size_t k = 1; k < pass->operands; k++) {
        struct row_piece row = {.tops = tops_of(b, b + k * width, width)};
        for (size_t i = 0; k == 1 && i < width; i++)
            weights[i] = weight_of(b[i], row.tops.b.score);
        row.sums = sums_of(b, b + k * width, weights, width, row_origin_of(&row.tops));
        struct divergence_part one = part_of_position(&row, pass->spacing, position);
        divergence_part_merge(&partial->parts[k - 1], &one);
    }
}

/* A masked score is no choice. */
static void add(const void *context, void *state, const struct stretch *stretch)
{
    const struct divergence_pass *pass = context;
    struct divergence_partial *partial = state;
    for (size_t at = 0, count; at < stretch->count; at += count) {
        count = pass->width - partial->filled;
        count = count < stretch->count - at ? count : stretch->count - at;
        for (size_t k = 0; k < pass->operands; k++) {
            double *scores = partial->scores + k * pass->width + partial->filled;
            stretch_load(stretch, k, at, count, 1, scores);
            for (size_t i = 0; stretch->presence && i < count; i++)
                scores[i] = stretch->presence[at + i] ? -INFINITY : scores[i];
        }
        partial->filled = (partial->filled + count) % pass->width;
        if (partial->filled == 0)
            add_position(pass, partial, (stretch->first + at) / pass->width);
    }
}

static void merge(void *context, void *state)
{
    struct divergence_pass *pass = context;
    struct divergence_partial *partial = state;
    for (size_t k = 0; k + 1 < pass->operands; k++)
        divergence_part_merge(&pass->totals[k], &partial->parts[k]);
    memset(partial, 0, sizeof *partial);
}

struct score_spacing score_spacing_of(parity_dtype dtype)
{
    return (struct score_spacing){dtype_epsilon(dtype), dtype_least_step(dtype)};
}

void divergences_finish(struct divergences *divergences, const struct divergence_part *parts,
                        size_t subjects)
{
    *divergences = (struct divergences){.positions = parts->positions,
                                        .squared_spacing = parts->squared_spacing,
                                        .variance = parts->variance,
                                        .from_uniform = parts->from_uniform,
                                        .worst_from_uniform = parts->worst_from_uniform};
    for (size_t k = 0; k < subjects; k++)
        divergences->of[k] = parts[k].subject;
}

bool cpu_divergences(const struct operands *runs, parity_dtype dtype,
                     struct divergences *divergences, parity_error *error)
{
    const struct shape *shape = &runs->items[0].tensor->shape;
    struct divergence_pass pass = {.width = (size_t)shape->dims[shape->ndim - 1],
                                   .operands = runs->count,
                                   .spacing = score_spacing_of(dtype)};
    size_t size =
        sizeof(struct divergence_partial) + (runs->count + 1) * pass.width * sizeof(double);
    struct operands whole_rows = *runs;
    whole_rows.row = pass.width;
    bool ok = engine_run(&whole_rows, &(struct statistic){&pass, size, add, merge, NULL}, error);
    divergences_finish(divergences, pass.totals, runs->count - 1);
    return ok;
}
