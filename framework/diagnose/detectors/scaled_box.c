/* One factor in a box that is narrow in several dimensions: one rank's tile in a 2-D split. */
#include "framework/diagnose/factor.h"
#include "framework/diagnose/places.h"
#include "framework/measure/scan/region.h"

/* Has an axis for each dimension in which the box is narrow. */
static struct region hot_box(const struct detector_context *context, struct index_range *ranges)
{
    const struct profiles *profiles = &context->scan->profiles;
    struct region box = {0};
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        size_t first = 0, end = profile->dim == FLATTENED ? 0 : profile->bin_count;
        while (first < end && !bin_is_hot(context, profile->bins[first]))
            first++;
        while (first < end && !bin_is_hot(context, profile->bins[end - 1]))
            end--;
        if (end - first < 2 || end - first == profile->bin_count)
            continue;
        ranges[box.count] =
            (struct index_range){bin_start(profile, first), bin_start(profile, end)};
        box.axes[box.count] = (struct region_axis){profile, &ranges[box.count], 1};
        box.count++;
    }
    return box;
}

bool detect_scaled_box(struct detector_context *context)
{
    struct index_range ranges[PARITY_MAX_DIMS];
    struct region box = hot_box(context, ranges);
    struct energy total = context->scan->profiles.total;
    double share = 1;
    for (size_t k = 0; k < box.count; k++)
        share *= (double)(ranges[k].end - ranges[k].first) / (double)box.axes[k].profile->length;
    if (box.count < 2 || share > 0.5 || share * total.count < 64 || count_spikes(context))
        return false;
    struct region_sums sums;
    if (!succeeded(context, placed_statistics.region(&context->pair, context->scan->unit, &box,
                                                     &sums, &context->error)))
        return false;
    double residual = energy_residual(sums.inside), factor = 1 + energy_bias(sums.inside);
    /* Values outside may be small beside the box, and yet as far off for their own size. */
    if (fabs(factor - 1) < 3 * relative(sums.outside.dd, sums.outside.bb) ||
        relative(residual, sums.inside.cc) > fmax(context->noise.scatter, 1e-6) ||
        relative(energy_fitted(sums.inside), residual) < 5 ||
        !rest_is_quiet(context, sums.outside.dd))
        return false;
    struct text text = {0};
    for (size_t k = 0; k < box.count; k++)
        text_format(&text, "%s%s", k ? " and " : "",
                    place_range(context, box.axes[k].profile, ranges[k].first, ranges[k].end));
    const char *where = text_move_to_arena(&text, context->arena);
    set_diagnosis(context, DIAGNOSIS_SHARD_SCALE,
                  by_ranks(context,
                           "Likely: one rank scales its shard differently, or adds its part twice.",
                           "Likely: one tile that is scaled differently, or added twice."),
                  "The candidate is %#.*g × the baseline in %s; %s.", factor_digits(factor), factor,
                  where, describe_rest(context, sums.outside.dd));
    add_evidence(context, "factor", factor);
    add_evidence_text(context, "where", where);
    return stands_out(context, sums.inside, residual + sums.outside.dd);
}
