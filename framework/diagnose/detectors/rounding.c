/* What is left when no pattern fits. */
#include "framework/base/number.h"
#include "framework/diagnose/factor.h"
#include "framework/diagnose/places.h"
#include "framework/rules/rule.h"

/* The dd of the bins that are not hot. */
static double dd_beside_hot(const struct detector_context *context, const struct profile *profile)
{
    double rest = 0;
    for (const struct energy *bin = profile->bins; bin < profile->bins + profile->bin_count; bin++)
        rest += bin_is_hot(context, *bin) ? 0 : bin->dd;
    return rest;
}

static const struct profile *narrowest_hot_profile(const struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    const struct profile *best = NULL;
    double least_share = 0.6;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        double hot = 0;
        for (const struct energy *bin = profile->bins; bin < profile->bins + profile->bin_count;
             bin++)
            hot += bin_is_hot(context, *bin) ? bin->count : 0;
        double share = hot / profiles->total.count;
        bool whole_slices = profile->bins[0].count >= 8 && (profile->dim != FLATTENED || !best);
        if (whole_slices && share > 0 && share < least_share &&
            relative(dd_beside_hot(context, profile), profiles->total.bb) <=
                context->noise.scatter) {
            best = profile;
            least_share = share;
        }
    }
    return best;
}

/* One rounding to the narrower of two dtypes moves no value by more than half an epsilon. */
static bool may_be_a_cast(const struct detector_context *context, parity_dtype narrower)
{
    return dtype_epsilon(context->baseline->dtype) != dtype_epsilon(context->candidate->dtype) &&
           context->scan->spikes[0].value <= dtype_epsilon(narrower) / 2;
}

static const char *usual_cause(const struct detector_context *context, bool leans)
{
    parity_dtype narrower =
        rule_narrower_dtype(context->baseline->dtype, context->candidate->dtype);
    if (may_be_a_cast(context, narrower))
        return arena_format(context->arena, "Likely: the same values, cast to %s.",
                            parity_dtype_name(narrower));
    return arena_format(
        context->arena,
        "Likely: %s. A bug this small would look the same; the `calibrated` rule can tell.",
        leans ? "a shared factor that was rounded differently, or another rounding mode"
              : "sums in another order");
}

bool detect_rounding(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    struct usual_noise noise = context->noise;
    double error = context->metrics->rel_norm, bias = fabs(energy_bias(scan->profiles.total));
    if (noise.epsilon == 0 || error > noise.scatter || bias > noise.bias || count_spikes(context) ||
        scan->spikes[0].value > 16 * noise.scatter || narrowest_hot_profile(context) ||
        rule_limits_rounding(context->result->rule) ||
        context->result->criterion == CRITERION_REPLICAS_DIFFERING)
        return false;
    if (error == 0)
        return set_diagnosis(
            context, DIAGNOSIS_ROUNDING, NULL,
            "The values are equal; only the signs of zeros or the bits of NaNs differ.");
    struct energy total = scan->profiles.total;
    bool leans = energy_fitted(total) > total.dd * fmax(1.0 / 16, 8 / scan_effective_count(scan));
    set_diagnosis(
        context, DIAGNOSIS_ROUNDING, usual_cause(context, leans),
        "The difference looks like rounding: %.2g of the norm, %.2g × the epsilon of %s, %s.",
        error, error / noise.epsilon, parity_dtype_name(noise.dtype),
        !leans         ? "with no pattern"
        : total.db < 0 ? "and leans towards zero"
                       : "and leans away from zero");
    add_evidence(context, "epsilons", error / noise.epsilon);
    add_evidence_text(context, "dtype", parity_dtype_name(noise.dtype));
    return true;
}

/* An observation that falls short of a cause. `rest` is the dd outside `where`. */
static const char *remark(const struct detector_context *context, const char *where, double rest)
{
    const struct pair_scan *scan = context->scan;
    struct energy total = scan->profiles.total;
    double factor = 1 + energy_bias(total), offset = scan->d_sum / scan_present(scan);
    if (where && rest == 0)
        return arena_format(context->arena, ", in %s alone", where);
    if (where)
        return arena_format(context->arena, ", mostly in %s; elsewhere it is %.2g", where,
                            relative(rest, total.bb));
    if (scan_present(scan) < 16)
        return "; too few elements to tell why";
    if (total.bb == 0)
        return ", and the baseline is all zero";
    if (offset * scan->d_sum > 0.95 * total.dd)
        return arena_format(context->arena, ", mostly a constant offset of %.3g",
                            offset / scan->unit);
    if (fabs(factor) * sqrt(total.bb) < 0.2 * sqrt(total.cc))
        return "; the two look unrelated";
    if (energy_fitted(total) > total.dd / 3)
        return arena_format(context->arena, "; the best factor, %#.*g, still leaves %.2g",
                            factor_digits(factor), factor,
                            relative(energy_residual(total), total.bb));
    return ", in no pattern that is known";
}

/* Correct runs have such factors too, where gradients are clipped by a norm that has rounded. */
bool detect_fine_factor(struct detector_context *context)
{
    struct energy total = context->scan->profiles.total;
    double bias = energy_bias(total);
    if (fabs(bias) > context->noise.bias || scan_effective_count(context->scan) < 8 ||
        !(energy_fitted(total) > 100 * energy_residual(total)))
        return false;
    set_diagnosis(context, DIAGNOSIS_UNEXPLAINED,
                  "So fine a factor can be a wrong constant, or the rounding of a divisor such as "
                  "a gradient's norm. The `calibrated` rule can tell.",
                  "The candidate is %#.*g × the baseline, give or take %.2g of its norm.",
                  factor_digits(1 + bias), 1 + bias, relative(energy_residual(total), total.cc));
    add_evidence(context, "factor", 1 + bias);
    return true;
}

bool detect_nothing(struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    const struct profile *profile = narrowest_hot_profile(context);
    double rest = profile ? dd_beside_hot(context, profile) : 0;
    bool is_local = profile && 4 * rest <= context->scan->profiles.total.dd;
    const char *where = is_local ? place_bins(context, profile, bin_is_hot) : NULL;
    if (metrics->differing == 0 && context->result->message)
        return set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, NULL, "%s", context->result->message);
    if (context->noise.epsilon == 0 || !isfinite(metrics->rel_norm))
        set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, NULL, "%s of %s elements differ%s.",
                      number_grouped(metrics->differing).text,
                      number_grouped(metrics->elements).text, remark(context, where, rest));
    else
        set_diagnosis(context, DIAGNOSIS_UNEXPLAINED, NULL, "The difference is %.2g of the norm%s.",
                      metrics->rel_norm, remark(context, where, rest));
    add_evidence_text(context, "where", where);
    return true;
}
