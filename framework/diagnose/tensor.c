#include "framework/diagnose/tensor.h"

#include "framework/diagnose/detector_context.h"
#include "framework/diagnose/picture.h"
#include "framework/rules/rule.h"

#include <stdlib.h>

/* The first to account for a failure names it, so the more particular come first. */
static const struct {
    detector *detect;
    bool of_all_replicas;
} detectors[] = {
    {detect_mask, false},           {detect_non_finite, false},
    {detect_unreduced, true},       {detect_unequal_replicas, true},
    {detect_last_digit, false},     {detect_flushed, false},
    {detect_other_mask, false},     {detect_zeroed, false},
    {detect_scale, false},          {detect_scaled_scalar, false},
    {detect_other_tensor, false},   {detect_lost_bits, false},
    {detect_truncated, false},      {detect_negated, false},
    {detect_shard_edge, false},     {detect_tile_edges, false},
    {detect_spread_edges, false},   {detect_shard_scale, false},
    {detect_scaled_box, false},     {detect_offset, false},
    {detect_transposed, false},     {detect_permuted_slices, false},
    {detect_moved_elements, false}, {detect_outlier, false},
    {detect_tf32, false},           {detect_rounding, false},
    {detect_fine_factor, false},    {detect_nothing, false},
};

static bool is_farther(const struct metrics *a, const struct metrics *b)
{
    if (a->mask_mismatched != b->mask_mismatched)
        return a->mask_mismatched > b->mask_mismatched;
    if (a->non_finite_mismatched != b->non_finite_mismatched)
        return a->non_finite_mismatched > b->non_finite_mismatched;
    return a->difference_norm > b->difference_norm;
}

/* Measures again, unless the result's figures are of the only replica. */
static bool choose_replica(struct detector_context *context, struct metrics *farthest)
{
    const struct tensor_result *result = context->result;
    context->replicas_differ = result->criterion == CRITERION_REPLICAS_DIFFERING;
    if (result->metrics && context->candidate->replicas == 1) {
        *farthest = *result->metrics;
        return true;
    }
    for (size_t replica = 0; replica < context->candidate->replicas; replica++) {
        const struct operand items[] = {{context->baseline, 0}, {context->candidate, replica}};
        struct operands pair = context->pair;
        pair.items = items;
        struct metrics metrics;
        if (!placed_statistics.pair(&pair, (struct allowance){0}, &metrics, NULL, &context->error))
            return false;
        context->replicas_differ |=
            replica > 0 && (is_farther(&metrics, farthest) || is_farther(farthest, &metrics));
        if (replica == 0 || is_farther(&metrics, farthest)) {
            *farthest = metrics;
            context->replica = replica;
        }
    }
    return true;
}

static void run_detectors(struct detector_context *context)
{
    size_t i = 0;
    while ((detectors[i].of_all_replicas && !context->replicas_differ) ||
           !detectors[i].detect(context))
        i++;
    struct diagnosis *diagnosis = &context->result->diagnosis;
    if (!context->replicas_differ || detectors[i].of_all_replicas ||
        context->candidate->replicas < 2 || !diagnosis->text)
        return;
    diagnosis->text =
        arena_format(context->arena, "The replicas differ; replica %zu is farthest off. %s",
                     context->replica, diagnosis->text);
    add_evidence(context, "replica", (double)context->replica);
}

static bool can_be_paired(const struct detector_context *context)
{
    const struct tensor *b = context->baseline, *c = context->candidate;
    if (!b || !c || b->defect || c->defect || shape_elements(&b->shape) == 0)
        return false;
    struct shape b_shape = shape_of_values(b), c_shape = shape_of_values(c);
    return shape_elements(&b_shape) == shape_elements(&c_shape) &&
           shape_elements(&b->shape) == shape_elements(&c->shape);
}

/* Those that the rule states, and the fill values that the judge found. */
static struct masks masks_of(const struct tensor_result *result)
{
    struct rule rule;
    struct masks masks = rule_from_applied(result->rule, &rule) ? rule.masks : (struct masks){0};
    masks.beyond = result->metrics ? result->metrics->masked_beyond : 0;
    return masks;
}

/* What unrelated values would score. Beside a candidate so large that the scan cuts it off, the
 * baseline's order makes no difference. */
static void add_shifted_norm(const struct detector_context *context)
{
    struct tensor_result *result = context->result;
    double rel_norm = context->metrics->rel_norm;
    double shifted = rel_norm > 0x1p100
                         ? rel_norm
                         : relative(context->scan->shifted_dd, context->scan->profiles.total.bb);
    if (result->criterion == CRITERION_REL_NORM && result->measured > result->limit &&
        context->metrics->elements > 1 && !figures_find(&result->details, "shifted_norm"))
        figures_add(&result->details, context->arena,
                    (struct figure){.key = "shifted_norm", .number = shifted});
}

/* The one that the diagnosis speaks of. */
static size_t replica_to_draw(const struct tensor_result *result)
{
    const struct figure *replica = figures_find(&result->diagnosis.evidence, "replica");
    return replica ? (size_t)replica->number : 0;
}

static void examine_scan(struct detector_context *context, const struct heat_map *map)
{
    context->noise = noise_of_values(context->scan, context->noise);
    if (context->result->candidate_shape) {
        examine_shapes(context);
        return;
    }
    add_shifted_norm(context);
    run_detectors(context);
    if (map && context->replica == replica_to_draw(context->result))
        context->result->picture = picture_of(map, context->candidate, context->arena);
}

static void examine(struct detector_context *context, bool draws)
{
    struct metrics metrics = {0};
    if (!succeeded(context, choose_replica(context, &metrics)))
        return;
    const struct operand items[] = {{context->baseline, 0}, {context->candidate, context->replica}};
    context->metrics = &metrics;
    context->pair.items = items;
    context->pair.finite_only = has_non_finite(&metrics);
    struct heat_map *map = draws ? heat_map_for(context->result) : NULL;
    struct pair_scan *scan = placed_statistics.scan(&context->pair, &metrics, map, &context->error);
    context->scan = scan;
    if (succeeded(context, scan)) {
        context->baseline_values = value_reader_open(&context->pair, 0, &context->error);
        context->candidate_values = value_reader_open(&context->pair, 1, &context->error);
        examine_scan(context, map);
        succeeded(context, value_reader_close(&context->baseline_values));
        succeeded(context, value_reader_close(&context->candidate_values));
    }
    scan_free(scan);
    free(map);
    context->scan = NULL;
    context->metrics = NULL;
    context->pair.items = NULL;
}

void tensor_draw(const struct diagnosis_input *input, struct tensor_result *result)
{
    if (result->metrics->estimate.is_made)
        return;
    const struct tensor *candidate = run_find(input->candidate, result->name);
    const struct operand items[] = {{run_find(input->baseline, result->name), 0},
                                    {candidate, replica_to_draw(result)}};
    struct operands pair = {items, 2, masks_of(result),
                            .finite_only =
                                candidate->replicas > 1 || has_non_finite(result->metrics),
                            .progress = input->progress};
    struct heat_map *map = heat_map_for(result);
    struct pair_scan *scan = map ? placed_statistics.scan(&pair, result->metrics, map, NULL) : NULL;
    if (scan)
        result->picture = picture_of(map, candidate, &input->test->arena);
    scan_free(scan);
    free(map);
}

void tensor_diagnose(const struct diagnosis_input *input, struct tensor_result *result, bool draws)
{
    struct detector_context context = {
        .baseline = run_find(input->baseline, result->name),
        .candidate = run_find(input->candidate, result->name),
        .pair = {.count = 2, .masks = masks_of(result), .progress = input->progress},
        .metrics = result->metrics,
        .noise = tensor_noise(input, result),
        .input = input,
        .result = result,
        .arena = &input->test->arena};
    /* Any pattern in hashes would be chance. */
    if (result->metrics && tensor_annotations(context.baseline)->is_text) {
        result->diagnosis = unexplained("The column is read as text, and that text differs.");
        return;
    }
    if (result->metrics && result->metrics->estimate.is_made) {
        diagnose_estimates(&context);
        return;
    }
    if (result->candidate_shape && !result->diagnosis.hint)
        result->diagnosis.hint = hint_at_length(&context);
    /* A weak pass that --strict fails has no difference to explain. */
    if (!result->weak && (result->metrics || result->candidate_shape) && can_be_paired(&context))
        examine(&context, draws);
    if (context.failed && !result->candidate_shape)
        set_diagnosis(&context, DIAGNOSIS_UNEXPLAINED, NULL, "No diagnosis: %s",
                      context.error.message);
    else if (!result->diagnosis.kind)
        result->diagnosis = unexplained(result->message);
}
