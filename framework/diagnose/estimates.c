/* The diagnosis of a tensor that was judged by digests. They show no place and no pattern, so a
 * difference is never called rounding. */
#include "framework/diagnose/detector_context.h"
#include "framework/diagnose/factor.h"

static const char IN_FULL[] = "To see where it differs, compare this tensor in full.";

static bool names_absent_values(struct detector_context *context)
{
    const struct tensor_result *result = context->result;
    if (result->criterion != CRITERION_MASKS_DIFFERING && result->criterion != CRITERION_NON_FINITE)
        return false;
    bool is_mask = result->criterion == CRITERION_MASKS_DIFFERING;
    return set_diagnosis(context, is_mask ? DIAGNOSIS_MASK : DIAGNOSIS_NON_FINITE,
                         is_mask || result->metrics->non_finite_mismatched
                             ? IN_FULL
                             : "If NaN is meant to be there, say `equal_nan: true` in the rule.",
                         "By the digests, %s.", result->message ? result->message : "they differ");
}

/* In a narrow dtype, rounding leaves a residual that is large beside a small factor's effect. */
static bool names_scale(struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    double factor = metrics->scale, residual = metrics->estimate.residual, bias = fabs(factor - 1);
    double least = residual <= context->noise.scatter * fabs(factor) ? 3 : 20;
    /* On constant data a factor cannot be told from an offset, nor where one element has the norm.
     */
    double share = metrics->baseline_max / metrics->baseline_norm;
    bool is_varied =
        isnan(metrics->estimate.norm_ratio) ||
        (share < 0.5 && share * sqrt((double)metrics->elements) > 1 + 4 * residual / bias);
    if (!(bias > context->noise.bias && bias > least * residual &&
          residual <= 0.15 * fabs(factor) && is_varied))
        return false;
    double scatter = residual / fabs(factor);
    struct factor_meaning meaning =
        factor_meaning(factor,
                       scatter / 2 + metrics->estimate.scale_doubt / fabs(factor) +
                           context->noise.epsilon / 4 + 1e-12,
                       &context->input->ranks, context->arena);
    set_diagnosis(context, DIAGNOSIS_SCALE, meaning.hint, "The candidate is %#.*g × the baseline.",
                  factor_digits(factor), factor);
    add_evidence(context, "factor", factor);
    add_evidence_text(context, "equals", meaning.equals);
    add_evidence(context, "residual", scatter);
    add_evidence(context, "strength", bias);
    return true;
}

static void describe_size(struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    bool keeps_norm =
        metrics->rel_norm > 4 * context->noise.scatter &&
        fabs(metrics->estimate.norm_ratio - 1) < 1e-6 * metrics->rel_norm * metrics->rel_norm;
    if (metrics->rel_norm == 0)
        set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, IN_FULL,
                      "The bits differ, by less than digests can measure.");
    else if (!isfinite(metrics->rel_norm))
        set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, IN_FULL,
                      "The difference has a norm of about %.2g, and the baseline has none.",
                      metrics->difference_norm);
    else
        set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, IN_FULL,
                      "The difference is about %.2g of the norm; %s.", metrics->rel_norm,
                      keeps_norm ? "the norms agree, as after moving or negating elements"
                                 : "digests show no pattern");
}

void diagnose_estimates(struct detector_context *context)
{
    struct tensor_result *result = context->result;
    if (result->weak || result->criterion == CRITERION_REPLICAS_DIFFERING)
        result->diagnosis = unexplained(result->message);
    else if (names_absent_values(context))
        return;
    else if (result->metrics->estimate.norm_ratio == 0)
        set_diagnosis(context, DIAGNOSIS_ZEROED,
                      "Likely: it was never computed, or was cleared before it was recorded.",
                      "The candidate is zero in every element that holds data.");
    else if (!names_scale(context))
        describe_size(context);
}
