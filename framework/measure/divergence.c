#include "framework/measure/statistics.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

/* Distances below the top score. Beyond the first, a probability is under 1e-4 of the top's, and
 * beyond the second it adds nothing to a sum of doubles. */
static const double LIKELY = 9.2, NEGLIGIBLE = 60;

/* Stands for -inf in a difference, so that a score without probability may have any value. */
static const double FAR_BELOW = -1e3;

struct divergence_pass {
    size_t width, operands;
    double epsilon, least_step;
    struct divergences *total;
    size_t last_choices[2]; /* see divergence_partial */
};

struct divergence_partial {
    struct divergences sums;
    size_t first_choices[2], last_choices[2]; /* of the baseline and the last subject */
    size_t rows, filled;
    double scores[]; /* one position of each operand, and then p */
};

struct row {
    const double *scores;
    size_t choice; /* the first of the greatest */
    bool has_nan, is_distribution;
};

static struct row row_of(const double *scores, size_t width)
{
    struct row row = {.scores = scores};
    for (size_t i = 0; i < width; i++) {
        row.has_nan |= isnan(scores[i]);
        row.choice = scores[i] > scores[row.choice] ? i : row.choice;
    }
    row.is_distribution = !row.has_nan && isfinite(scores[row.choice]);
    return row;
}

struct softmax {
    struct row row;
    double *p;
    double top, total; /* p is exp(score - top) / total */
    double mean;       /* of score - top */
    double spacing;
};

static void add_baseline(const struct divergence_pass *pass, struct softmax *b,
                         struct divergences *sums)
{
    const double *scores = b->row.scores;
    double size = 0, choices = 0, squares = 0;
    b->top = scores[b->row.choice];
    for (size_t i = 0; i < pass->width; i++) {
        double below = scores[i] - b->top;
        b->total += b->p[i] = below > -NEGLIGIBLE ? exp(below) : 0;
        size = below > -LIKELY ? fmax(size, fabs(scores[i])) : size;
        choices += below > FAR_BELOW;
    }
    for (size_t i = 0; i < pass->width; i++) {
        double below = b->p[i] > 0 ? scores[i] - b->top : 0;
        b->p[i] /= b->total;
        b->mean += b->p[i] * below;
        squares += b->p[i] * below * below;
    }
    /* Scores near 0 are sums of larger terms, and round as those do. */
    b->spacing = fmax(ldexp(pass->epsilon, ilogb(fmax(size, 1))), pass->least_step);
    double from_uniform = log(choices) + b->mean - log(b->total);
    sums->positions++;
    sums->squared_spacing += b->spacing * b->spacing;
    sums->variance += squares - b->mean * b->mean;
    sums->from_uniform += from_uniform;
    sums->worst_from_uniform = fmax(sums->worst_from_uniform, from_uniform);
}

/* With d = c - b less its value at the top choice, KL = log(1 + sum(p * expm1(d))) - sum(p * d).
 * Unlike a difference of two log-sums, that keeps its digits where the two are close. */
static double add_distribution(const struct softmax *b, const double *c, size_t width,
                               struct divergence *sums)
{
    const double *scores = b->row.scores;
    double c_top = c[b->row.choice], gained = 0, mean = 0, square = 0, product = 0;
    double least = 0, greatest = 0;
    if (isinf(c_top))
        return INFINITY;
    for (size_t i = 0; i < width; i++) {
        double p = b->p[i], b_below = scores[i] - b->top, c_below = c[i] - c_top;
        if (b_below <= -NEGLIGIBLE && c_below <= -NEGLIGIBLE)
            continue;
        double d = fmax(c_below, FAR_BELOW) - fmax(b_below, FAR_BELOW);
        gained += p > 0 && fabs(d) < 1 ? p * expm1(d) : exp(c_below) / b->total - p;
        mean += p * d;
        square += p * d * d;
        product += p > 0 ? p * d * (b_below - b->mean) : 0;
        if (b_below > -LIKELY || c_below > -LIKELY) {
            least = fmin(least, d);
            greatest = fmax(greatest, d);
        }
    }
    double normaliser = log1p(gained);
    sums->largest_change =
        fmax(sums->largest_change, fmax(greatest - normaliser, normaliser - least));
    sums->offset += pow(c_top - b->top + mean, 2);
    sums->variance += square - mean * mean;
    sums->covariance += product;
    return fmax(normaliser - mean, 0);
}

static void positions_add(struct positions *positions, struct positions more)
{
    positions->first = positions->count ? positions->first : more.first;
    positions->count += more.count;
}

static void add_subject(const struct softmax *b, struct row c, size_t width, uint64_t position,
                        struct divergence *sums)
{
    if (!b->row.is_distribution || !c.is_distribution) {
        bool both_nan = b->row.has_nan && c.has_nan;
        bool both_empty = !b->row.has_nan && !c.has_nan &&
                          b->row.scores[b->row.choice] == -INFINITY &&
                          c.scores[c.choice] == -INFINITY;
        if (!both_empty)
            positions_add(both_nan ? &sums->both_nan : &sums->broken,
                          (struct positions){1, position});
        return;
    }
    double kl = add_distribution(b, c.scores, width, sums);
    sums->judged++;
    sums->sum += kl;
    sums->worst_at = kl > sums->worst ? position : sums->worst_at;
    sums->worst = fmax(sums->worst, kl);
    sums->same_choice += b->top - b->row.scores[c.choice] <= b->spacing;
    sums->lower_choice += c.choice + 1 == b->row.choice;
    sums->higher_choice += c.choice == b->row.choice + 1;
}

static void add_neighbours(const size_t before[2], const size_t after[2], struct divergence *sums)
{
    sums->previous_choice += after[1] == before[0];
    sums->next_choice += before[1] == after[0];
}

static void add_position(const struct divergence_pass *pass, struct divergence_partial *partial,
                         uint64_t position)
{
    size_t width = pass->width;
    struct softmax b = {row_of(partial->scores, width),
                        .p = partial->scores + pass->operands * width};
    size_t choices[2] = {b.row.choice, 0};
    if (b.row.is_distribution)
        add_baseline(pass, &b, &partial->sums);
    for (size_t k = 1; k < pass->operands; k++) {
        struct row c = row_of(partial->scores + k * width, width);
        add_subject(&b, c, width, position, &partial->sums.of[k - 1]);
        choices[1] = c.choice;
    }
    if (partial->rows++)
        add_neighbours(partial->last_choices, choices, &partial->sums.of[pass->operands - 2]);
    else
        memcpy(partial->first_choices, choices, sizeof choices);
    memcpy(partial->last_choices, choices, sizeof choices);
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
            stretch_load(stretch, k, at, count, 1, NULL, scores);
            for (size_t i = 0; stretch->presence && i < count; i++)
                scores[i] = stretch->presence[at + i] ? -INFINITY : scores[i];
        }
        partial->filled = (partial->filled + count) % pass->width;
        if (partial->filled == 0)
            add_position(pass, partial, (stretch->first + at) / pass->width);
    }
}

static void divergence_add(struct divergence *sum, const struct divergence *more)
{
    sum->judged += more->judged;
    positions_add(&sum->broken, more->broken);
    positions_add(&sum->both_nan, more->both_nan);
    sum->sum += more->sum;
    sum->worst_at = more->worst > sum->worst ? more->worst_at : sum->worst_at;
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

static void merge(void *context, void *state)
{
    struct divergence_pass *pass = context;
    struct divergence_partial *partial = state;
    struct divergences *total = pass->total;
    if (pass->last_choices[0] < pass->width)
        add_neighbours(pass->last_choices, partial->first_choices, &total->of[pass->operands - 2]);
    memcpy(pass->last_choices, partial->last_choices, sizeof pass->last_choices);
    total->positions += partial->sums.positions;
    total->squared_spacing += partial->sums.squared_spacing;
    total->variance += partial->sums.variance;
    total->from_uniform += partial->sums.from_uniform;
    total->worst_from_uniform = fmax(total->worst_from_uniform, partial->sums.worst_from_uniform);
    for (size_t k = 0; k + 1 < pass->operands; k++)
        divergence_add(&total->of[k], &partial->sums.of[k]);
    memset(partial, 0, sizeof *partial);
}

bool cpu_divergences(const struct operands *runs, parity_dtype dtype,
                     struct divergences *divergences, parity_error *error)
{
    const struct shape *shape = &runs->items[0].tensor->shape;
    struct divergence_pass pass = {.width = (size_t)shape->dims[shape->ndim - 1],
                                   .operands = runs->count,
                                   .epsilon = dtype_epsilon(dtype),
                                   .least_step = dtype_least_step(dtype),
                                   .total = divergences,
                                   .last_choices = {SIZE_MAX}};
    size_t size =
        sizeof(struct divergence_partial) + (runs->count + 1) * pass.width * sizeof(double);
    struct operands whole_rows = *runs;
    whole_rows.row = pass.width;
    *divergences = (struct divergences){0};
    return engine_run(&whole_rows, &(struct statistic){&pass, size, add, merge, NULL}, error);
}
