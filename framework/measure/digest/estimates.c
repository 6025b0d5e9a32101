/* The table of statistics that answers from digests. */
#include "framework/measure/digest/estimator.h"

static double leaning(struct bounded figure, enum lean lean)
{
    return lean == LEAN_NONE ? figure.estimate : lean == LEAN_NEAR ? figure.least : figure.most;
}

/* A smaller baseline makes the same difference count for more. */
static double baseline_norm(const struct estimator *estimator, struct bounded size)
{
    if (estimator->baseline_norm > 0)
        return estimator->baseline_norm;
    return leaning((struct bounded){size.estimate, size.most, size.least}, estimator->lean);
}

static double leaning_bias(const struct digest_distance *distance, enum lean lean)
{
    double doubt = lean == LEAN_NONE ? 0 : distance->bias_doubt;
    return copysign(fmax(fabs(distance->bias) + (lean == LEAN_FAR ? doubt : -doubt), 0),
                    distance->bias);
}

static uint64_t apart(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static uint64_t in_elements(uint64_t values, size_t parts)
{
    return (values + parts - 1) / parts;
}

/* Where the places differ, the counts are the least that they can be. */
static void count_absent(const struct digest *b, const struct digest *c, size_t parts,
                         struct metrics *metrics)
{
    metrics->baseline_non_finite =
        (struct non_finite_counts){in_elements(b->nan, parts), in_elements(b->infinite, parts)};
    metrics->candidate_non_finite =
        (struct non_finite_counts){in_elements(c->nan, parts), in_elements(c->infinite, parts)};
    uint64_t non_finite = apart(b->nan + b->infinite, c->nan + c->infinite) / parts;
    uint64_t masked = apart(b->masked, c->masked) / parts;
    if (b->non_finite_places == c->non_finite_places)
        metrics->nan_pairs = metrics->baseline_non_finite.nan;
    else
        metrics->non_finite_mismatched = non_finite ? non_finite : 1;
    if (b->mask_places == c->mask_places)
        metrics->masked = b->masked / parts;
    else
        metrics->mask_mismatched = masked ? masked : 1;
}

static bool estimate_metrics(const struct operands *pair, struct allowance allowance,
                             struct metrics *metrics, struct magnitude_sample *sample,
                             parity_error *error)
{
    (void)allowance;
    (void)sample;
    struct estimator *estimator = pair->estimator;
    const struct operand *items = pair->items;
    struct digest_distance distance;
    if (!estimator_distance(estimator, items[0], items[1], &distance, error))
        return false;
    const struct digest *b = estimator_digest(estimator, items[0], error);
    const struct digest *c = estimator_digest(estimator, items[1], error);
    bool is_same = estimator_finds_same_bits(estimator, items[0], items[1]);
    size_t parts = values_per_element(items[0].tensor);
    double size = baseline_norm(estimator, distance.size);
    double norm = leaning(distance.norm, estimator->lean);
    *metrics = (struct metrics){
        .elements = shape_elements(&items[0].tensor->shape),
        .differing = !is_same,
        .max_abs.value = norm / sqrt((double)(shape_elements(&items[0].tensor->shape) * parts)),
        .rel_norm = norm > 0 ? norm / size : 0,
        .scale = size > 0 ? 1 + distance.bias : NAN,
        .baseline_norm = size,
        .difference_norm = norm,
        .baseline_max = estimator->initial
                            ? distance.size.estimate / sqrt(fmax((double)b->finite, 1))
                            : digest_largest(b),
        .estimate = {.is_made = true,
                     .accuracy =
                         is_same ? 0
                                 : digest_accuracy(b->buckets) * (estimator->initial ? M_SQRT2 : 1),
                     .scale_doubt = distance.bias_doubt,
                     .residual = size > 0 ? distance.residual / size : 0,
                     .norm_ratio = estimator->initial ? NAN : c->norm / b->norm}};
    count_absent(b, c, parts, metrics);
    return true;
}

static bool estimate_subject(const struct operands *runs, size_t subject, enum lean lean,
                             double to_level, struct difference_stats *stats, parity_error *error)
{
    struct estimator *estimator = runs->estimator;
    struct operand baseline = runs->items[0], other = runs->items[subject + 1];
    struct digest_distance distance;
    if (!estimator_distance(estimator, baseline, other, &distance, error))
        return false;
    if (!digest_leaves_out_the_same(estimator_digest(estimator, baseline, error),
                                    estimator_digest(estimator, other, error)))
        return fail(error, PARITY_BAD_FILE,
                    "a reference or noise run is masked or not finite in other places than the "
                    "baseline, so digests do not show its noise; give the runs in full");
    stats->magnitude = baseline_norm(estimator, distance.size) * to_level;
    double norm = leaning(distance.norm, lean), root = sqrt((double)stats->sheet.values);
    stats->level[subject] = norm * to_level;
    stats->peak[subject] = estimator->lean == LEAN_NEAR
                               ? fmin(distance.peak, norm) * root * to_level
                               : norm * to_level;
    stats->scale[subject] = estimator->baseline_norm > 0 ? 0 : leaning_bias(&distance, lean);
    return true;
}

/* Of places, digests know nothing. LEAN_NEAR takes what favours the candidate: all runs have jumps,
 * and no row or column stands out. The evidence's norms do not lean: the limits are made from its
 * estimates. The step's three terms are added as if they were independent, which is the least that
 * they can give. */
static bool estimate_differences(const struct operands *runs,
                                 const struct difference_request *request,
                                 struct difference_stats *stats, parity_error *error)
{
    struct estimator *estimator = runs->estimator;
    size_t candidate = request->noise_runs;
    *stats = (struct difference_stats){.sheet = sheet_of(runs->items[0].tensor),
                                       .subjects = candidate + 2};
    stats->sheet.row_bands = stats->sheet.column_bands = 0;
    if (estimator->lean == LEAN_NEAR &&
        !difference_stats_begin(stats, runs->items[0].tensor, request, error))
        return false;
    double to_level = request->unit / sqrt((double)stats->sheet.values), initial = 0;
    for (size_t k = 0; k <= candidate; k++)
        if (!estimate_subject(runs, k, k == candidate ? estimator->lean : LEAN_NONE, to_level,
                              stats, error))
            return false;
    if (estimator->initial)
        initial = estimator_digest(estimator, (struct operand){estimator->initial, 0}, error)->norm;
    stats->level[candidate + 1] =
        hypot(hypot(request->relative * stats->magnitude, request->of_initial * initial * to_level),
              request->least);
    return true;
}

const struct statistics digest_statistics = {.pair = estimate_metrics,
                                             .differences = estimate_differences};
