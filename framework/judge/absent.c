#include "framework/judge/absent.h"

#include "framework/base/number.h"

/* Digests hold no places, and count the fewest elements that can differ. */
static const char *first_place(const struct trial *trial, const char *words, uint64_t index)
{
    const char *text = trial->metrics->estimate.is_made
                           ? NULL
                           : arena_format(trial->arena, "%s at %s", words,
                                          tensor_index_text(trial->baseline, index).text);
    return text ? text : "";
}

bool absent_masks_agree(const struct trial *trial, struct tensor_result *result)
{
    const struct metrics *metrics = trial->metrics;
    if (rule_decide(result, CRITERION_MASKS_DIFFERING, (double)metrics->mask_mismatched, 0))
        return true;
    result->message = arena_format(
        trial->arena, "%s%s of %s elements are %s on one side alone%s",
        metrics->estimate.is_made ? "at least " : "", number_grouped(metrics->mask_mismatched).text,
        number_grouped(metrics->elements).text,
        metrics->masked_beyond > 0 ? "far larger than the rest" : "masked",
        first_place(trial, ", the first", metrics->first_mask_mismatch));
    return false;
}

bool absent_non_finite_agree(const struct trial *trial, struct tensor_result *result)
{
    const struct metrics *metrics = trial->metrics;
    bool nan_may_match = trial->rule->equal_nan || trial->rule->kind->compares_nan_bits;
    uint64_t wrong = metrics->non_finite_mismatched + (nan_may_match ? 0 : metrics->nan_pairs);
    if (rule_decide(result, CRITERION_NON_FINITE, (double)wrong, 0))
        return true;
    result->message = arena_format(
        trial->arena, "the candidate has %s NaN and %s infinite elements, the baseline %s and %s%s",
        number_grouped(metrics->candidate_non_finite.nan).text,
        number_grouped(metrics->candidate_non_finite.infinite).text,
        number_grouped(metrics->baseline_non_finite.nan).text,
        number_grouped(metrics->baseline_non_finite.infinite).text,
        metrics->estimate.is_made && metrics->non_finite_mismatched
            ? ", not in the same places"
            : first_place(trial, "; the first to fail is", metrics->first_non_finite));
    return false;
}

void absent_weaken_pass(const struct metrics *metrics, struct tensor_result *result)
{
    if (metrics->masked == metrics->elements) {
        result->weak = true;
        result->weakness = "is masked in every element";
    }
}
