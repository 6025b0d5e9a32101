/* One factor for the whole tensor, or one for each of a few stretches along a dimension. */
#include "framework/diagnose/factor.h"
#include "framework/diagnose/places.h"
#include "framework/diagnose/segments.h"

/* The scatter about the fitted line, relative to the candidate. */
static double scatter_of(struct energy energy)
{
    return relative(energy_residual(energy), energy.cc);
}

/* How many times larger the factor's effect is than all else. */
static double clarity_of(struct energy energy)
{
    return relative(energy_fitted(energy), energy_residual(energy));
}

static struct factor_meaning meaning_of(const struct detector_context *context,
                                        struct energy energy)
{
    /* Rounding errors are correlated, so they do not average out as 1 / sqrt(count). */
    double doubt =
        scatter_of(energy) * (0.5 + 3 / sqrt(energy.count)) + context->noise.epsilon / 4 + 1e-12;
    return factor_meaning(1 + energy_bias(energy), doubt, &context->input->ranks, context->arena);
}

/* On constant data a factor cannot be told from an offset, or from a sum that stopped growing. */
static bool varies_enough(const struct pair_scan *scan)
{
    struct energy total = scan->profiles.total;
    double variance = total.bb - scan->b_sum * scan->b_sum / scan_present(scan),
           bias = energy_bias(total);
    return variance > 1e-9 * total.bb && bias * bias * variance >= 4 * energy_residual(total);
}

bool detect_scale(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    struct energy total = scan->profiles.total;
    double clarity = clarity_of(total), scatter = scatter_of(total);
    /* A random direction in n dimensions is this well aligned once in clarity^(n - 1) times. */
    double dimensions = fmin(total.count, 3 * scan_effective_count(scan));
    bool broad =
        scan_effective_count(scan) >= 256 && fabs(energy_bias(total)) > 2.5 * context->noise.bias;
    if (fabs(energy_bias(total)) <= context->noise.bias || scan_present(scan) < 8 ||
        clarity < (broad ? 2 : 3) || scatter > 0.15 || total.cc == 0 ||
        pow(clarity, dimensions - 1) < 1e8 || !varies_enough(scan))
        return false;
    struct factor_meaning meaning = meaning_of(context, total);
    if (scatter > context->noise.scatter && clarity < (meaning.equals ? 5 : 20))
        return false;
    double factor =
        fabs(context->metrics->scale) < 0.5 ? context->metrics->scale : 1 + energy_bias(total);
    set_diagnosis(context, DIAGNOSIS_SCALE, meaning.hint,
                  "The candidate is %#.*g × the baseline%s.", factor_digits(factor), factor,
                  scatter > fmax(context->noise.scatter, 1e-7)
                      ? arena_format(context->arena, ", give or take %.2g of its norm", scatter)
                      : "");
    add_evidence(context, "factor", factor);
    add_evidence_text(context, "equals", meaning.equals);
    add_evidence(context, "residual", scatter);
    return stands_out(context, total, energy_residual(total));
}

/* One huge element would decide the factor alone. */
static bool rests_on_one(const struct detector_context *context, const struct profile *profile,
                         const struct segment *segment)
{
    for (const struct extreme *probe = context->scan->probes;
         probe < context->scan->probes + PROBES; probe++) {
        uint64_t bin = probe->index / profile->stride % profile->length / profile->width;
        double share = probe->value * probe->value / segment->energy.dd;
        if (bin >= segment->first && bin < segment->end &&
            share > fmin(0.5, fmax(24 / segment->energy.count, 0.05)))
            return true;
    }
    return false;
}

static bool is_scaled(const struct detector_context *context, const struct profile *profile,
                      const struct segment *segment)
{
    /* A few rows, or the values of one attention head, may share a rounded factor of their own. */
    struct energy energy = segment->energy;
    size_t bins = segment->end - segment->first;
    bool narrow = bins < 4 || bins < profile->bin_count / 16 || energy.count <= 64;
    double least = 1.5 * fmax(context->noise.bias, narrow ? context->noise.scatter : 0);
    /* They may also all come from one sum and share its error, which then is no exact factor or is
     * small beside the tensor. */
    if (narrow &&
        (!bin_is_hot(context, energy) || scatter_of(energy) > fmax(context->noise.scatter, 1e-7)))
        return false;
    return fabs(energy_bias(energy)) > least && energy.count >= 16 &&
           clarity_of(energy) >= (energy.count >= 256 && !narrow ? 3 : 5) && energy.cc > 0 &&
           !rests_on_one(context, profile, segment) &&
           scatter_of(energy) <=
               fmax(context->noise.scatter, fmin(0.15, fabs(energy_bias(energy)) / 20));
}

static bool lie_on_shards(const struct detector_context *context, const struct profile *profile,
                          const struct segments *segments)
{
    uint64_t cuts[MOST_SEGMENTS];
    for (size_t i = 0; i < segments->count; i++)
        cuts[i] = bin_start(profile, segments->items[i].first);
    struct split split;
    return split_through(context, profile, cuts, segments->count, &split);
}

static const char *place_of(const struct detector_context *context, const struct profile *profile,
                            const struct segment *segment)
{
    return place_range(context, profile, bin_start(profile, segment->first),
                       bin_start(profile, segment->end));
}

static bool conclude_shard_scale(struct detector_context *context, const struct profile *profile,
                                 const struct segment *const *scaled, size_t count,
                                 bool is_complete, double rest)
{
    enum { MOST_SHOWN = 3 };
    struct text text = {0};
    struct energy place = {0};
    for (size_t i = 0; i < count; i++)
        energy_add(&place, scaled[i]->energy);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        double factor = 1 + energy_bias(scaled[i]->energy);
        text_format(&text, "%s%#.*g × %sin %s", i ? ", " : "", factor_digits(factor), factor,
                    i ? "" : "the baseline ", place_of(context, profile, scaled[i]));
    }
    if (count > MOST_SHOWN)
        text_format(&text, " and other factors in %zu more stretches", count - MOST_SHOWN);
    set_diagnosis(context, DIAGNOSIS_SHARD_SCALE,
                  by_ranks(context,
                           "Likely: ranks scale their shards by a local count or norm, or one adds "
                           "its part twice.",
                           "Likely: parts that are scaled by their own count or norm, or one that "
                           "is added twice."),
                  "The candidate is %s%s%s.", text_move_to_arena(&text, context->arena),
                  is_complete ? "" : "; ", is_complete ? "" : describe_rest(context, rest));
    add_evidence(context, "factor", 1 + energy_bias(scaled[0]->energy));
    add_evidence_text(context, "equals", meaning_of(context, scaled[0]->energy).equals);
    add_evidence_text(context, "where", place_of(context, profile, scaled[0]));
    place_note_dimension(context, profile);
    return stands_out(context, place, rest);
}

/* The dd that is left once the scaled segments are fitted; infinite if that is no explanation. */
static double fit_segments(const struct detector_context *context, const struct profile *profile,
                           const struct segments *segments, const struct segment **scaled,
                           size_t *count)
{
    double rest = 0;
    *count = 0;
    for (const struct segment *segment = segments->items;
         segment < segments->items + segments->count; segment++) {
        bool straddles = profile->width > 1 && segment->end - segment->first == 1;
        bool lost =
            segment->energy.cc == 0 && segment->energy.bb > 0 && segment->energy.count >= 16;
        bool fitted = !straddles && (lost || is_scaled(context, profile, segment));
        if (fitted)
            scaled[(*count)++] = segment;
        rest += fitted ? energy_residual(segment->energy) : segment->energy.dd;
    }
    bool plausible =
        segments->count >= 2 && (segments->count <= 5 || lie_on_shards(context, profile, segments));
    return plausible && rest_is_quiet(context, rest) ? rest : INFINITY;
}

bool detect_shard_scale(struct detector_context *context)
{
    const struct profiles *profiles = &context->scan->profiles;
    struct energy total = profiles->total;
    /* Unless the steps do clearly better than one factor, they only follow the noise. */
    double least_rest = clarity_of(total) >= 3 ? energy_residual(total) / 2 : INFINITY;
    bool found = false;
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        struct segments segments;
        segments_find(profile, context->noise, &segments);
        const struct segment *scaled[MOST_SEGMENTS];
        size_t count;
        double rest = fit_segments(context, profile, &segments, scaled, &count);
        if (count > 0 && rest < least_rest) {
            least_rest = rest / 2;
            bool is_complete = count == segments.count &&
                               relative(rest, total.bb) <= fmax(context->noise.scatter, 1e-7);
            found = conclude_shard_scale(context, profile, scaled, count, is_complete, rest);
        }
    }
    return found;
}
