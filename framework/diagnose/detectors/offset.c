/* One vector added to every slice, as a bias is. */
#include "framework/diagnose/places.h"
#include "framework/measure/scan/slice_sums.h"

#include <stdlib.h>

enum { FEWEST_SLICES = 4, FEWEST_ELEMENTS = 128, PROBE_STEP = 4 };

/* Spares most tensors the pass: the greatest differences recur half the tensor away. */
static bool differences_recur(struct detector_context *context, const struct profile *profile)
{
    const struct pair_scan *scan = context->scan;
    uint64_t lines = scan->elements / profile->length;
    size_t tried = 0, recurring = 0;
    for (const struct extreme *probe = scan->probes; probe < scan->probes + PROBES;
         probe += PROBE_STEP) {
        uint64_t other =
            line_start(profile, (line_through(profile, probe->index) + lines / 2) % lines) +
            probe->index / profile->stride % profile->length * profile->stride;
        double b = read_value(&context->baseline_values, other);
        double c = read_value(&context->candidate_values, other);
        double d = probe->candidate - probe->baseline;
        if (d == 0 || (b == 0 && c == 0))
            continue;
        tried++;
        recurring += fabs(c - b - d) <= fabs(d) / 2;
    }
    return recurring > 0 && 4 * recurring >= 3 * tried;
}

/* The parts of bb and dd that a mean for each index accounts for. */
static struct energy energy_of_means(struct detector_context *context,
                                     const struct profile *profile)
{
    struct energy means = {0};
    struct slice_sums *sums = context_calloc(context, profile->bin_count, sizeof *sums);
    bool ok =
        sums && succeeded(context, placed_statistics.slices(&context->pair, context->scan->unit,
                                                            profile, sums, &context->error));
    for (size_t i = 0; ok && i < profile->bin_count; i++) {
        double count = fmax(profile->bins[i].count - sums[i].absent, 1);
        means.bb += sums[i].b * sums[i].b / count;
        means.dd += sums[i].d * sums[i].d / count;
    }
    free(sums);
    return means;
}

static bool detect_along(struct detector_context *context, const struct profile *profile)
{
    const struct pair_scan *scan = context->scan;
    struct energy total = scan->profiles.total, means = energy_of_means(context, profile);
    double rest = fmax(total.dd - means.dd, 1e-15 * total.dd), variation = total.bb - means.bb;
    double constant = scan->d_sum * scan->d_sum / scan_present(scan);
    /* Where all slices of the baseline are alike, any error is the same in each. */
    if (rest > total.dd / 16 || !rest_is_quiet(context, rest) || constant > 0.95 * means.dd ||
        variation <= 1e-9 * total.bb || variation * total.dd < 16 * rest * total.bb)
        return false;
    double size = sqrt(means.dd / scan_present(scan)) / scan->unit;
    /* A large mean that is subtracted leaves its rounding error in a whole slice. */
    bool is_slight = context->metrics->rel_norm <= 2 * context->noise.bias;
    const char *hint =
        is_slight
            ? "Rounding can do this where a large mean is subtracted."
            : by_ranks(context,
                       "Likely: a bias that every rank adds before the sum, or that none adds.",
                       "Likely: a bias that is added more than once, or not at all.");
    set_diagnosis(context, is_slight ? DIAGNOSIS_UNEXPLAINED : DIAGNOSIS_OFFSET, hint,
                  "One vector, with a root mean square of %.3g, is added %s; %s.", size,
                  profile->stride == 1    ? "to every row"
                  : scan->shape.ndim == 2 ? "to every column"
                                          : arena_format(context->arena, "along dimension %d",
                                                         profile->dim + place_origin(context)),
                  describe_rest(context, rest));
    add_evidence(context, "rms", size);
    place_note_dimension(context, profile);
    return stands_out(context, total, rest);
}

bool detect_offset(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    double present = scan_present(context->scan);
    if (present < FEWEST_ELEMENTS ||
        context->metrics->rel_norm <= noise_least_effect(context->noise))
        return false;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++)
        if (profile->width == 1 && present >= FEWEST_SLICES * (double)profile->length &&
            differences_recur(context, profile) && detect_along(context, profile))
            return true;
    return false;
}
