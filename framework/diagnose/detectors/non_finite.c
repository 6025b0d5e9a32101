#include "framework/base/number.h"
#include "framework/diagnose/places.h"

static const char *hint_for(const struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    struct non_finite_counts b = metrics->baseline_non_finite, c = metrics->candidate_non_finite;
    if (metrics->non_finite_mismatched == 0)
        return "Both sides hold NaN there. If that is meant, say `equal_nan: true` in the rule.";
    if (c.nan + c.infinite == 0)
        return "The baseline itself is not finite: mend it first.";
    if (b.nan + b.infinite > 0)
        return NULL;
    if (c.nan == 0)
        return "Likely: an overflow or a division by zero in the candidate.";
    return "Likely: 0/0, inf - inf or memory that was never written, in the candidate.";
}

static const char *describe_place(const struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    const struct metrics *metrics = context->metrics;
    uint64_t parts = scan->elements / metrics->elements, first = metrics->first_non_finite * parts;
    uint64_t count = metrics->non_finite_mismatched, end = scan->last_absent + 1;
    if (count == metrics->elements && count > 1)
        return "everywhere";
    if (count < 2 || end - first != count * parts)
        return arena_format(context->arena, "%sat %s", count == 1 ? "" : "first ",
                            place_element(context, first));
    const struct profile *profile = &scan->profiles.items[0];
    if (first % profile->stride || end % profile->stride)
        profile = &scan->profiles.items[scan->profiles.count - 1];
    return arena_format(
        context->arena, "in all of %s",
        place_range(context, profile, first / profile->stride, end / profile->stride));
}

bool detect_non_finite(struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    if (!metrics->non_finite_mismatched && context->result->criterion != CRITERION_NON_FINITE)
        return false;
    struct non_finite_counts b = metrics->baseline_non_finite, c = metrics->candidate_non_finite;
    set_diagnosis(
        context, DIAGNOSIS_NON_FINITE, hint_for(context),
        "The candidate has %s NaN and %s infinite elements, the baseline %s and %s; they fail %s.",
        number_grouped(c.nan).text, number_grouped(c.infinite).text, number_grouped(b.nan).text,
        number_grouped(b.infinite).text, describe_place(context));
    add_evidence(context, "count",
                 (double)(metrics->non_finite_mismatched ? metrics->non_finite_mismatched
                                                         : metrics->nan_pairs));
    add_evidence(context, "index", (double)metrics->first_non_finite);
    return true;
}
