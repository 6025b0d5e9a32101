/* What is left when no pattern fits. */
#include "framework/base/number.h"
#include "framework/diagnose/places.h"
#include "framework/rules/rule.h"

static const struct profile *narrowest_hot_profile(const struct inquiry *inquiry)
{
    const struct profiles *profiles = &inquiry->survey->profiles;
    const struct profile *best = NULL;
    double least_share = 0.6;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        double hot = 0, rest = 0;
        for (const struct energy *bin = profile->bins; bin < profile->bins + profile->bin_count;
             bin++) {
            bool is_hot = inquiry_is_hot(inquiry, *bin);
            hot += is_hot ? bin->count : 0;
            rest += is_hot ? 0 : bin->dd;
        }
        double share = hot / profiles->total.count;
        bool whole_slices = profile->bins[0].count >= 8 && (profile->dim != FLATTENED || !best);
        if (whole_slices && share > 0 && share < least_share &&
            relative(rest, profiles->total.bb) <= inquiry->noise.scatter) {
            best = profile;
            least_share = share;
        }
    }
    return best;
}

bool detect_rounding(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    struct noise noise = inquiry->noise;
    double error = inquiry->metrics->rel_norm, bias = fabs(energy_bias(survey->profiles.total));
    if (noise.epsilon == 0 || error > noise.scatter || bias > noise.bias ||
        inquiry_spikes(inquiry) || survey->spikes[0].value > 16 * noise.scatter ||
        narrowest_hot_profile(inquiry) || rule_limits_rounding(inquiry->result->rule) ||
        inquiry->result->criterion == CRITERION_REPLICAS_DIFFERING)
        return false;
    if (error == 0)
        return inquiry_conclude(
            inquiry, DIAGNOSIS_ROUNDING, NULL,
            "The values are equal; only the signs of zeros or the bits of NaNs differ.");
    inquiry_conclude(inquiry, DIAGNOSIS_ROUNDING,
                     "Likely: sums in another order. A bug this small would look the same; the "
                     "`calibrated` rule can tell.",
                     "The difference looks like rounding: %.2g of the norm, %.2g × the epsilon of "
                     "%s, with no pattern.",
                     error, error / noise.epsilon, parity_dtype_name(noise.dtype));
    inquiry_number(inquiry, "epsilons", error / noise.epsilon);
    inquiry_text(inquiry, "dtype", parity_dtype_name(noise.dtype));
    return true;
}

/* An observation that falls short of a cause. */
static const char *remark(const struct inquiry *inquiry, const char *where)
{
    const struct survey *survey = inquiry->survey;
    struct energy total = survey->profiles.total;
    double factor = 1 + energy_bias(total), offset = survey->d_sum / total.count;
    if (where)
        return arena_format(inquiry->arena, ", in %s alone", where);
    if (total.count < 16)
        return "; too few elements to tell why";
    if (total.bb == 0)
        return ", and the baseline is all zero";
    if (offset * survey->d_sum > 0.95 * total.dd)
        return arena_format(inquiry->arena, ", mostly a constant offset of %.3g",
                            offset / survey->unit);
    if (fabs(factor) * sqrt(total.bb) < 0.2 * sqrt(total.cc))
        return "; the two look unrelated";
    if (energy_fitted(total) > total.dd / 3)
        return arena_format(inquiry->arena, "; the best factor, %#.4g, still leaves %.2g", factor,
                            relative(energy_residual(total), total.bb));
    return ", in no pattern that is known";
}

bool detect_nothing(struct inquiry *inquiry)
{
    const struct metrics *metrics = inquiry->metrics;
    const struct profile *profile = narrowest_hot_profile(inquiry);
    const char *where = profile ? place_bins(inquiry, profile, inquiry_is_hot) : NULL;
    if (metrics->differing == 0 && inquiry->result->message)
        return inquiry_conclude(inquiry, DIAGNOSIS_UNEXPLAINED, NULL, "%s",
                                inquiry->result->message);
    if (inquiry->noise.epsilon == 0 || !isfinite(metrics->rel_norm))
        inquiry_conclude(inquiry, DIAGNOSIS_UNEXPLAINED, NULL, "%s of %s elements differ%s.",
                         number_grouped(metrics->differing).text,
                         number_grouped(metrics->elements).text, remark(inquiry, where));
    else
        inquiry_conclude(inquiry, DIAGNOSIS_UNEXPLAINED, NULL,
                         "The difference is %.2g of the norm%s.", metrics->rel_norm,
                         remark(inquiry, where));
    inquiry_text(inquiry, "where", where);
    return true;
}
