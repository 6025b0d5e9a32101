#include "framework/diagnose/tensor.h"

#include "framework/diagnose/inquiry.h"
#include "framework/measure/measure.h"

#include <inttypes.h>
#include <string.h>

/* The first to account for a failure names it, so the more particular come first. */
static const struct {
    detector *detect;
    bool of_all_replicas;
} detectors[] = {
    {detect_non_finite, false},      {detect_unreduced, true},
    {detect_unequal_replicas, true}, {detect_flushed, false},
    {detect_other_mask, false},      {detect_zeroed, false},
    {detect_scale, false},           {detect_lost_bits, false},
    {detect_shard_edge, false},      {detect_shard_scale, false},
    {detect_scaled_box, false},      {detect_transposed, false},
    {detect_permuted_slices, false}, {detect_moved_elements, false},
    {detect_outlier, false},         {detect_tf32, false},
    {detect_rounding, false},        {detect_nothing, false},
};

static parity_dtype narrower(parity_dtype a, parity_dtype b)
{
    return dtype_info(dtype_epsilon(b) > dtype_epsilon(a) ? b : a)->component;
}

static parity_dtype dtype_of_rule(const struct applied_rule *rule, const char *key)
{
    const struct figure *figure = rule ? figures_find(&rule->parameters, key) : NULL;
    parity_dtype dtype;
    return figure && figure->kind == FIGURE_TEXT && dtype_parse(figure->text, &dtype, NULL)
               ? dtype
               : PARITY_NO_DTYPE;
}

struct noise tensor_noise(const struct patient *patient, const struct tensor_result *result)
{
    parity_dtype dtype = narrower(result->dtype, result->candidate_dtype);
    if (dtype_epsilon(dtype) > 0) {
        dtype = narrower(dtype, patient->working_dtype);
        dtype = narrower(dtype, dtype_of_rule(result->rule, "dtype"));
        dtype = narrower(dtype, dtype_of_rule(result->rule, "compute"));
    }
    return noise_of(dtype);
}

/* Both sides may have been widened for storage. */
static struct noise noise_of_values(const struct survey *survey, struct noise stored)
{
    static const parity_dtype usual[] = {PARITY_F32, PARITY_F16, PARITY_BF16};
    for (size_t i = 0; i < COUNT_OF(usual) && stored.epsilon > 0; i++) {
        int bits = dtype_info(usual[i])->fraction_bits;
        if (side_bits(&survey->baseline, 1) == bits && side_bits(&survey->baseline, 0.75) == bits &&
            side_bits(&survey->candidate, 1) <= bits)
            return noise_of(narrower(stored.dtype, usual[i]));
    }
    return stored;
}

static bool is_farther(const struct metrics *a, const struct metrics *b)
{
    if (a->non_finite_mismatched != b->non_finite_mismatched)
        return a->non_finite_mismatched > b->non_finite_mismatched;
    return a->difference_norm > b->difference_norm;
}

/* Measures again, unless the result's figures are of the only replica. */
static bool choose_replica(struct inquiry *inquiry, struct metrics *farthest)
{
    const struct tensor_result *result = inquiry->result;
    inquiry->metrics = farthest;
    inquiry->replicas_differ = result->criterion == CRITERION_REPLICAS_DIFFERING;
    if (result->metrics && inquiry->candidate->replicas == 1) {
        *farthest = *result->metrics;
        return true;
    }
    for (size_t replica = 0; replica < inquiry->candidate->replicas; replica++) {
        struct measure_request request = {.baseline = inquiry->baseline,
                                          .candidate = inquiry->candidate,
                                          .candidate_replica = replica};
        struct metrics metrics;
        if (!measure(&request, &metrics, &inquiry->error))
            return false;
        inquiry->replicas_differ |=
            replica > 0 && (is_farther(&metrics, farthest) || is_farther(farthest, &metrics));
        if (replica == 0 || is_farther(&metrics, farthest)) {
            *farthest = metrics;
            inquiry->replica = replica;
        }
    }
    return true;
}

static void run_detectors(struct inquiry *inquiry)
{
    size_t i = 0;
    while ((detectors[i].of_all_replicas && !inquiry->replicas_differ) ||
           !detectors[i].detect(inquiry))
        i++;
    struct diagnosis *diagnosis = &inquiry->result->diagnosis;
    if (!inquiry->replicas_differ || detectors[i].of_all_replicas ||
        inquiry->candidate->replicas < 2 || !diagnosis->text)
        return;
    diagnosis->text =
        arena_format(inquiry->arena, "The replicas differ; replica %zu is farthest off. %s",
                     inquiry->replica, diagnosis->text);
    inquiry_number(inquiry, "replica", (double)inquiry->replica);
}

/* NULL unless the shapes differ in one dimension alone. */
static const char *hint_at_length(const struct shape *b, const struct shape *c, struct arena *arena)
{
    int dim = 0, differing = 0;
    for (int d = 0; d < b->ndim && b->ndim == c->ndim; d++)
        if (b->dims[d] != c->dims[d] && differing++ == 0)
            dim = d;
    if (differing != 1 || b->dims[dim] == 0 || c->dims[dim] == 0)
        return NULL;
    uint64_t whole = b->dims[dim], part = c->dims[dim];
    if (whole % part == 0)
        return arena_format(arena,
                            "Likely: one of %" PRIu64 " shards along dimension %d, never gathered.",
                            whole / part, dim);
    if (part % whole == 0)
        return arena_format(
            arena, "Likely: %" PRIu64 " replicas joined along dimension %d as if they were shards.",
            part / whole, dim);
    return arena_format(
        arena, "Likely: padding, or a remainder that was dropped, along dimension %d.", dim);
}

static void examine_shapes(struct inquiry *inquiry)
{
    if (inquiry->metrics->rel_norm <= inquiry->noise.scatter &&
        !inquiry->metrics->non_finite_mismatched)
        inquiry->result->diagnosis.hint = "The elements agree in order: one side was reshaped.";
    else
        detect_transposed(inquiry);
}

static bool can_be_paired(const struct inquiry *inquiry)
{
    const struct tensor *b = inquiry->baseline, *c = inquiry->candidate;
    if (!b || !c || b->defect || c->defect || shape_elements(&b->shape) == 0)
        return false;
    struct shape b_shape = cursor_shape(b), c_shape = cursor_shape(c);
    return shape_elements(&b_shape) == shape_elements(&c_shape) &&
           shape_elements(&b->shape) == shape_elements(&c->shape);
}

static void examine(struct inquiry *inquiry, struct progress progress)
{
    struct metrics metrics;
    struct survey *survey = NULL;
    if (choose_replica(inquiry, &metrics))
        survey = survey_take(&(struct survey_request){inquiry->baseline, inquiry->candidate,
                                                      inquiry->replica, &metrics, progress},
                             &inquiry->error);
    inquiry->failed = !survey;
    if (survey) {
        inquiry->survey = survey;
        inquiry->noise = noise_of_values(survey, inquiry->noise);
        if (inquiry->result->candidate_shape)
            examine_shapes(inquiry);
        else
            run_detectors(inquiry);
    }
    survey_free(survey);
    inquiry->survey = NULL;
    inquiry->metrics = NULL;
}

void tensor_diagnose(const struct patient *patient, struct tensor_result *result)
{
    struct inquiry inquiry = {.baseline = run_find(patient->baseline, result->name),
                              .candidate = run_find(patient->candidate, result->name),
                              .noise = tensor_noise(patient, result),
                              .hardware = &patient->test->hardware,
                              .result = result,
                              .arena = &patient->test->arena};
    if (result->candidate_shape && !result->diagnosis.hint)
        result->diagnosis.hint =
            hint_at_length(&result->shape, result->candidate_shape, inquiry.arena);
    /* A weak pass that --strict fails has no difference to explain. */
    if (!result->weak && (result->metrics || result->candidate_shape) && can_be_paired(&inquiry))
        examine(&inquiry, patient->progress);
    if (inquiry.failed && !result->candidate_shape)
        inquiry_conclude(&inquiry, DIAGNOSIS_UNEXPLAINED, NULL, "No diagnosis: %s",
                         inquiry.error.message);
    else if (!result->diagnosis.kind)
        result->diagnosis =
            (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED, .text = result->message};
}
