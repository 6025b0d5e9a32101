/* Values that one side has, and the other has lost. */
#include "framework/base/number.h"
#include "framework/diagnose/places.h"

struct underflow {
    double limit;
    const char *limit_text, *hint;
    bool rare; /* so low that lost values below it are evidence enough */
};

static const char FLUSH_HINT[] =
    "Likely: subnormals are flushed to zero, as -ffast-math, FTZ and many accelerators do.";

static const struct underflow underflows[] = {
    {0x1p-1022, "the least normal f64", FLUSH_HINT, true},
    {0x1p-126, "the least normal f32 or bf16", FLUSH_HINT, true},
    {0x1p-24, "the least f16", "Likely: the values passed through f16 without a loss scale.",
     false},
    {0x1p-14, "the least normal f16", FLUSH_HINT, false},
};

static bool is_flushed(const struct inquiry *inquiry, const struct side *side,
                       const struct side *other, const struct underflow *underflow)
{
    const struct survey *survey = inquiry->survey;
    double limit = underflow->limit;
    double noise = 8 * sqrt(survey->kept_dd / (double)survey->elements) / survey->unit;
    if (side->lost.count == 0 || side->least < limit || other->least >= limit)
        return false;
    if (underflow->rare)
        return side->lost.greatest <= 2 * limit;
    /* Noise as large as the limit makes a zero now and then, but leaves small values too. */
    return side->lost.count >= (noise < limit ? 3 : 8) && side->least <= 8 * limit &&
           noise <= 32 * limit && side->lost.greatest <= limit + noise;
}

static bool detect_flushed_side(struct inquiry *inquiry, const struct side *side,
                                const struct side *other, const char *name)
{
    for (const struct underflow *underflow = underflows;
         underflow < underflows + COUNT_OF(underflows); underflow++) {
        if (!is_flushed(inquiry, side, other, underflow))
            continue;
        inquiry_conclude(inquiry, DIAGNOSIS_FLUSHED, underflow->hint,
                         "The %s is zero in the %s elements that should be below %.3g, %s.", name,
                         number_grouped(side->lost.count).text, underflow->limit,
                         underflow->limit_text);
        inquiry_number(inquiry, "count", (double)side->lost.count);
        inquiry_number(inquiry, "threshold", underflow->limit);
        return true;
    }
    return false;
}

bool detect_flushed(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    /* What survives an underflow to f16 keeps few bits, so allow it a tenth. */
    double rest = relative(survey->kept_dd, survey->profiles.total.bb);
    bool through_f16 = survey->candidate.least == 0x1p-24 && rest < 0.1;
    return (rest <= inquiry->noise.scatter || through_f16) &&
           (detect_flushed_side(inquiry, &survey->candidate, &survey->baseline, "candidate") ||
            detect_flushed_side(inquiry, &survey->baseline, &survey->candidate, "baseline"));
}

bool detect_other_mask(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    const struct losses *b = &survey->baseline.lost, *c = &survey->candidate.lost;
    double bb = survey->profiles.total.bb, fewer = fmin((double)b->count, (double)c->count);
    /* Rounding moves a ReLU's mask too, but in fewer places. */
    if (fewer < 32 || fewer < 0.03 * (double)survey->elements ||
        fmin(b->energy, c->energy) < 0.03 * bb ||
        fmax((double)b->count, (double)c->count) > 2 * fewer || bb - c->energy < 0.1 * bb ||
        relative(survey->kept_dd, bb - c->energy) > inquiry->noise.scatter ||
        inquiry->noise.epsilon == 0)
        return false;
    double share = (double)(b->count + c->count) / (double)survey->elements;
    inquiry_conclude(
        inquiry, DIAGNOSIS_NONDETERMINISTIC,
        "Likely: a random mask, such as dropout's, was drawn again or from another seed.",
        "Each side is zero where the other is not, in %.0f%% of the elements; the rest agree.",
        100 * share);
    inquiry_number(inquiry, "share", share);
    return true;
}

/* Rounding zeroes a value now and then, but none that is large, and no whole slice. */
static bool is_lost(const struct inquiry *inquiry, struct energy bin)
{
    (void)inquiry;
    return bin.cc == 0 && bin.bb > 0 && bin.count >= 8;
}

static double lost_energy(const struct inquiry *inquiry, const struct profile *profile)
{
    double energy = 0;
    for (size_t bin = 0; bin < profile->bin_count; bin++)
        energy += is_lost(inquiry, profile->bins[bin]) ? profile->bins[bin].bb : 0;
    return energy;
}

static const char *describe_runs(const struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    const struct losses *lost = &survey->candidate.lost;
    if (lost->last + 1 - lost->first <= lost->in_runs + lost->in_runs / 64)
        return place_range(inquiry, &survey->profiles.items[survey->profiles.count - 1],
                           lost->first, lost->last + 1);
    return arena_format(inquiry->arena, "%s elements from %s to %s",
                        number_grouped(lost->in_runs).text, place_element(inquiry, lost->first),
                        place_element(inquiry, lost->last));
}

static bool conclude_zeroed(struct inquiry *inquiry, const char *where, const char *hint)
{
    inquiry_conclude(inquiry, DIAGNOSIS_ZEROED, hint,
                     "The candidate is zero in %s, where the baseline is not.", where);
    inquiry_text(inquiry, "where", where);
    inquiry_number(inquiry, "count", (double)inquiry->survey->candidate.lost.count);
    return true;
}

bool detect_zeroed(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    const struct losses *lost = &survey->candidate.lost;
    struct energy total = survey->profiles.total;
    if (isinf(survey->candidate.least) && lost->count >= 4)
        return conclude_zeroed(
            inquiry, "every element",
            "Likely: it was never computed, or was cleared before it was recorded.");
    const struct profile *best = NULL;
    double energy = lost->run_energy * (1 - 1e-9);
    for (size_t p = 0; p < survey->profiles.count; p++) {
        const struct profile *profile = &survey->profiles.items[p];
        double more =
            profile->dim == FLATTENED || profile->width > 1 ? 0 : lost_energy(inquiry, profile);
        if (more > energy) {
            best = profile;
            energy = more;
        }
    }
    double rest = fmax(total.dd - energy, 0);
    if (energy == 0 || survey->baseline.lost.run_energy > energy / 4 ||
        !inquiry_rest_is_quiet(inquiry, rest) || relative(energy, 8 * rest / total.count) < 3)
        return false;
    conclude_zeroed(inquiry, best ? place_bins(inquiry, best, is_lost) : describe_runs(inquiry),
                    "Likely: a shard, or the remainder of an uneven split, that no rank wrote.");
    if (best)
        place_note_dimension(inquiry, best);
    return true;
}
