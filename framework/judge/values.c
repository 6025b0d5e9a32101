/* Judges the values of a pair: masks and non-finite elements first, integers exactly, and the rest
 * by the rule, without the large values that would hide it. */
#include "framework/base/number.h"
#include "framework/judge/absent.h"
#include "framework/judge/pair.h"
#include "framework/judge/summary.h"
#include "framework/measure/large_values.h"
#include "framework/rules/evidence.h"
#include "framework/tensor/dtype.h"

#include <math.h>
#include <stdlib.h>

/* Fill values of several sizes may each need a pass of their own. */
enum { MOST_SPLITS = 4 };

/* A place stands out if it differs by so much more than the others, and than the rule allows. */
static const double STANDING_OUT = 4;

static bool holds_integers(const struct trial *trial)
{
    return !dtype_info(trial->baseline->dtype)->fraction_bits ||
           !dtype_info(trial->candidate->dtype)->fraction_bits;
}

bool must_be_equal(const struct trial *trial)
{
    return holds_integers(trial) && !trial->rule->integers;
}

static struct allowance tolerance_for(const struct trial *trial)
{
    if (must_be_equal(trial))
        return (struct allowance){0};
    if (trial->rule->kind->tolerance)
        return trial->rule->kind->tolerance(trial->rule);
    return rule_default_tolerance(trial->baseline->dtype, trial->candidate->dtype);
}

/* Gives the trial the metrics of what its masks leave. */
static bool measure_trial(struct trial *trial, struct magnitude_sample *sample, parity_error *error)
{
    struct metrics *metrics = arena_alloc(trial->arena, 1, sizeof *metrics);
    if (!metrics)
        return fail_no_memory(error);
    trial->metrics = metrics;
    trial->operands.finite_only = false;
    trial->allowance = tolerance_for(trial);
    trial->prepared = NULL;
    const struct rule_kind *kind = trial->rule->kind;
    bool ok = (!kind->prepare || holds_integers(trial) || kind->prepare(trial, error)) &&
              trial->statistics->pair(&trial->operands, trial->allowance, metrics, sample, error);
    trial->operands.finite_only = has_non_finite(metrics);
    return ok;
}

static void judge_integers(const struct trial *trial, struct tensor_result *result)
{
    const struct metrics *metrics = trial->metrics;
    result->detectable_scale = 0;
    if (rule_decide(result, CRITERION_UNEQUAL_INTEGERS, (double)metrics->mismatched, 0))
        return;
    if (trial->baseline->shape.ndim == 0)
        result->message = "integers must be equal, but these differ";
    else
        result->message = arena_format(
            trial->arena, "integers must be equal, but %s of %s differ, the first at %s",
            number_grouped(metrics->mismatched).text, number_grouped(metrics->elements).text,
            tensor_index_text(trial->baseline, metrics->first_mismatch).text);
}

/* Storing a scaled value may round half a step of the error away. */
static double allow_for_rounding(const struct trial *trial, double scale)
{
    if (trial->metrics->baseline_max == 0 || isnan(scale))
        return INFINITY;
    if (holds_integers(trial))
        scale += 0.5 / trial->metrics->baseline_max;
    return isinf(scale) ? scale : scale + (1 + scale) * dtype_epsilon(trial->dtype) / 2;
}

static bool is_all_for_the_rule(const struct trial *trial)
{
    return trial->rule->kind->judges_every_value && !holds_integers(trial);
}

static bool judge_trial(const struct trial *trial, struct tensor_result *result,
                        parity_error *error)
{
    result->metrics = trial->metrics;
    if (!absent_masks_agree(trial, result) ||
        (!is_all_for_the_rule(trial) && !absent_non_finite_agree(trial, result)))
        return true;
    result->criterion = CRITERION_NONE;
    if (must_be_equal(trial))
        judge_integers(trial, result);
    else if (!trial->rule->kind->judge(trial, result, error))
        return false;
    result->detectable_scale = allow_for_rounding(trial, result->detectable_scale);
    absent_weaken_pass(trial->metrics, result);
    return true;
}

/* A pair without the large values that hide the rest. */
struct narrowed {
    struct trial trial;
    bool large_differ;        /* so that those need a verdict too */
    struct large_values left; /* larger than the rest, which they may explain */
    struct differing_part differing;
};

static bool find_large_values(struct narrowed *narrowed, const struct magnitude_sample *sample,
                              parity_error *error)
{
    const struct trial *trial = &narrowed->trial;
    size_t parts = values_per_element(trial->baseline);
    narrowed->left = (struct large_values){.role = LARGE_NONE};
    narrowed->differing.count = 0;
    /* Equal tensors pass anyway, unless a reference has the masks of a wider dtype. */
    bool matters = trial->metrics->max_abs.value > 0 || (trial->evidence && trial->evidence->count);
    if (!matters || trial->metrics->mask_mismatched ||
        parts != values_per_element(trial->candidate) ||
        !large_values_suspected(trial->metrics, sample))
        return true;
    struct binades *binades = malloc(sizeof *binades);
    bool ok = binades ? trial->statistics->binades(&trial->operands, binades, error)
                      : fail_no_memory(error);
    if (ok) {
        narrowed->left =
            large_values_find(binades, trial->dtype, parts == 2, trial->metrics->rel_norm);
        narrowed->differing = large_values_differing_part(binades, trial->dtype, trial->metrics);
    }
    free(binades);
    return ok;
}

static bool narrow(struct magnitude_sample *sample, struct narrowed *narrowed, parity_error *error)
{
    for (int split = 0; split < MOST_SPLITS; split++) {
        struct trial rest = narrowed->trial;
        if (!find_large_values(narrowed, sample, error))
            return false;
        if (narrowed->left.role != LARGE_HIDE)
            break;
        rest.operands.masks.beyond = narrowed->left.beyond;
        if (!measure_trial(&rest, sample, error))
            return false;
        /* A rule for single elements has its own say on one that is large on one side alone. */
        if (rest.metrics->mask_mismatched && !rest.rule->kind->weighs_by_size)
            break;
        narrowed->trial = rest;
        narrowed->large_differ |= narrowed->left.differ;
    }
    return true;
}

static bool is_below_floor(const struct rule *rule, double norm, double elements)
{
    return rule->kind->floor && norm <= rule->kind->floor(rule) * sqrt(elements);
}

static void weaken(struct tensor_result *result, const char *weakness)
{
    result->weakness = result->weak ? result->weakness : weakness;
    result->weak = true;
}

/* The data cannot tell rounding noise beside large values from wrong small ones. */
static bool doubt_small_values(const struct narrowed *narrowed, struct tensor_result *result,
                               parity_error *error)
{
    struct trial small = narrowed->trial;
    small.operands.masks.beyond = narrowed->left.beyond;
    if (!measure_trial(&small, NULL, error))
        return false;
    struct tensor_result of_small = {.name = result->name, .status = VERDICT_PASS};
    if (narrowed->left.like_fill && !judge_trial(&small, &of_small, error))
        return false;
    const struct metrics *metrics = small.metrics;
    if (narrowed->left.like_fill
            ? of_small.status == VERDICT_PASS
            : metrics->rel_norm <= UNLIKE ||
                  is_below_floor(small.rule, metrics->difference_norm, rule_judged_pairs(metrics)))
        return true;
    figures_add(&result->details, small.arena,
                (struct figure){SUMMARY_SMALL_KEY, FIGURE_NUMBER, metrics->rel_norm, NULL});
    if (narrowed->left.are_huge)
        weaken(result, "passes by its large elements alone, and the rest disagree");
    return true;
}

static void doubt_differing_part(const struct trial *trial, struct differing_part part,
                                 struct tensor_result *result)
{
    double difference = trial->metrics->difference_norm;
    if (part.count && difference > fmax(UNLIKE, result->detectable_scale) * part.norm &&
        !is_below_floor(trial->rule, difference, (double)part.count))
        weaken(result, "passes by its equal elements alone, and the rest disagree");
}

/* A norm over many rows passes one that is lost. Honest runs can differ so too, where a ReLU or a
 * router flips. The rules that limit rounding judge each place themselves. */
static void doubt_one_place(const struct trial *trial, struct unlike_block block,
                            struct tensor_result *result)
{
    const struct metrics *metrics = trial->metrics;
    double other_blocks = rule_judged_pairs(metrics) / BLOCK - 1;
    double in_others = fmax(pow(metrics->difference_norm, 2) - block.difference, 0);
    double share = sqrt(block.difference / block.baseline);
    if (trial->rule->kind->limits_rounding ||
        !(block.difference * other_blocks > STANDING_OUT * STANDING_OUT * in_others) ||
        share <= STANDING_OUT * result->detectable_scale ||
        is_below_floor(trial->rule, sqrt(block.difference), BLOCK))
        return;
    weaken(result,
           arena_format(trial->arena,
                        "passes only as a whole: the block from %s differs by %.2g of its norm",
                        tensor_index_text(trial->baseline, block.first).text, share));
}

static bool judge_narrowed(const struct trial *whole, const struct narrowed *narrowed,
                           struct tensor_result *result, parity_error *error)
{
    struct tensor_result of_whole = *result;
    if (!judge_trial(&narrowed->trial, result, error))
        return false;
    if (result->status != VERDICT_PASS || !narrowed->large_differ)
        return true;
    if (!judge_trial(whole, &of_whole, error))
        return false;
    if (of_whole.status == VERDICT_FAIL)
        *result = of_whole;
    else if (of_whole.weak)
        weaken(result, of_whole.weakness);
    return true;
}

static bool judge_whole(struct trial *whole, struct tensor_result *result, parity_error *error)
{
    struct magnitude_sample sample;
    if (!measure_trial(whole, &sample, error))
        return false;
    struct narrowed narrowed = {.trial = *whole};
    if (must_be_equal(whole) || is_all_for_the_rule(whole))
        return judge_trial(whole, result, error);
    if (!narrow(&sample, &narrowed, error) || !judge_narrowed(whole, &narrowed, result, error))
        return false;
    if (result->status != VERDICT_PASS || !whole->rule->kind->weighs_by_size)
        return true;
    if (narrowed.left.role == LARGE_MAY_EXPLAIN && !doubt_small_values(&narrowed, result, error))
        return false;
    doubt_one_place(&narrowed.trial, sample.unlike, result);
    doubt_differing_part(&narrowed.trial, narrowed.differing, result);
    return true;
}

bool pair_judge_values(const struct pair *pair, const struct rule *rule, size_t replica,
                       struct tensor_result *result, parity_error *error)
{
    const struct operand operands[] = {{pair->baseline, 0}, {pair->candidate, replica}};
    struct trial whole = {
        .rule = rule,
        .baseline = pair->baseline,
        .candidate = pair->candidate,
        .dtype = pair_dtype(pair, rule),
        .operands = {operands, 2, .masks = rule->masks, .progress = pair->progress},
        .statistics = &placed_statistics,
        .evidence = pair->comparison->evidence,
        .arena = pair->arena,
    };
    struct expected expected = {whole.operands, tolerance_for(&whole), .statistics = EXPECTS_PAIR};
    if (rule->kind->expect && !must_be_equal(&whole) && expected_matters(&expected))
        rule->kind->expect(&whole, &expected);
    whole.operands.expected = &expected;
    bool ok = judge_whole(&whole, result, error);
    expected_free(&expected);
    return ok;
}
