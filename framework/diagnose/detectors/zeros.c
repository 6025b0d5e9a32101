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

static bool is_flushed(const struct detector_context *context, const struct side_scan *side,
                       const struct side_scan *other, const struct underflow *underflow)
{
    const struct pair_scan *scan = context->scan;
    double limit = underflow->limit;
    double noise = 8 * sqrt(scan->kept_dd / (double)scan->elements) / scan->unit;
    if (side->lost.count == 0 || side->least < limit || other->least >= limit)
        return false;
    if (underflow->rare)
        return side->lost.greatest <= 2 * limit;
    /* Noise as large as the limit makes a zero now and then, but leaves small values too. */
    return side->lost.count >= (noise < limit ? 3 : 8) && side->least <= 8 * limit &&
           noise <= 32 * limit && side->lost.greatest <= limit + noise;
}

static bool detect_flushed_side(struct detector_context *context, const struct side_scan *side,
                                const struct side_scan *other, const char *name)
{
    for (const struct underflow *underflow = underflows;
         underflow < underflows + COUNT_OF(underflows); underflow++) {
        if (!is_flushed(context, side, other, underflow))
            continue;
        set_diagnosis(context, DIAGNOSIS_FLUSHED, underflow->hint,
                      "The %s is zero in the %s elements that should be below %.3g, %s.", name,
                      number_grouped(side->lost.count).text, underflow->limit,
                      underflow->limit_text);
        add_evidence(context, "count", (double)side->lost.count);
        add_evidence(context, "threshold", underflow->limit);
        return true;
    }
    return false;
}

bool detect_flushed(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    /* What survives an underflow to f16 keeps few bits, so allow it a tenth. */
    double rest = relative(scan->kept_dd, scan->profiles.total.bb);
    bool through_f16 = scan->candidate.least == 0x1p-24 && rest < 0.1;
    return (rest <= context->noise.scatter || through_f16) &&
           (detect_flushed_side(context, &scan->candidate, &scan->baseline, "candidate") ||
            detect_flushed_side(context, &scan->baseline, &scan->candidate, "baseline"));
}

bool detect_other_mask(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    const struct losses *b = &scan->baseline.lost, *c = &scan->candidate.lost;
    double bb = scan->profiles.total.bb, fewer = fmin((double)b->count, (double)c->count);
    /* Rounding moves a ReLU's mask too, but in fewer places. */
    if (fewer < 32 || fewer < 0.03 * (double)scan->elements ||
        fmin(b->energy, c->energy) < 0.03 * bb ||
        fmax((double)b->count, (double)c->count) > 2 * fewer || bb - c->energy < 0.1 * bb ||
        relative(scan->kept_dd, bb - c->energy) > context->noise.scatter ||
        context->noise.epsilon == 0)
        return false;
    double share = (double)(b->count + c->count) / scan_present(scan);
    set_diagnosis(
        context, DIAGNOSIS_NONDETERMINISTIC,
        "Likely: a random mask, such as dropout's, was drawn again or from another seed.",
        "Each side is zero where the other is not, in %.0f%% of the elements; the rest agree.",
        100 * share);
    add_evidence(context, "share", share);
    return true;
}

/* Rounding zeroes a value now and then, but none that is large, and no whole slice. */
static bool is_lost(const struct detector_context *context, struct energy bin)
{
    (void)context;
    return bin.cc == 0 && bin.bb > 0 && bin.count >= 8;
}

static double lost_energy(const struct detector_context *context, const struct profile *profile)
{
    double energy = 0;
    for (size_t bin = 0; bin < profile->bin_count; bin++)
        energy += is_lost(context, profile->bins[bin]) ? profile->bins[bin].bb : 0;
    return energy;
}

static const char *describe_runs(const struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    const struct losses *lost = &scan->candidate.lost;
    if (lost->last + 1 - lost->first <= lost->in_runs + lost->in_runs / 64)
        return place_range(context, &scan->profiles.items[scan->profiles.count - 1], lost->first,
                           lost->last + 1);
    return arena_format(context->arena, "%s elements from %s to %s",
                        number_grouped(lost->in_runs).text, place_element(context, lost->first),
                        place_element(context, lost->last));
}

static bool conclude_zeroed(struct detector_context *context, const char *where, uint64_t count,
                            const char *hint)
{
    set_diagnosis(context, DIAGNOSIS_ZEROED, hint,
                  "The candidate is zero in %s, where the baseline is not.", where);
    add_evidence_text(context, "where", where);
    add_evidence(context, "count", (double)count);
    return true;
}

bool conclude_all_zero(struct detector_context *context, uint64_t count)
{
    return conclude_zeroed(
        context, context->metrics->masked ? "every element that is not masked" : "every element",
        count, "Likely: it was never computed, or was cleared before it was recorded.");
}

bool detect_zeroed(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    const struct losses *lost = &scan->candidate.lost;
    struct energy total = scan->profiles.total;
    if (isinf(scan->candidate.least) && lost->count >= 4)
        return conclude_all_zero(context, lost->count);
    const struct profile *best = NULL;
    double energy = lost->run_energy * (1 - 1e-9);
    for (size_t p = 0; p < scan->profiles.count; p++) {
        const struct profile *profile = &scan->profiles.items[p];
        double more =
            profile->dim == FLATTENED || profile->width > 1 ? 0 : lost_energy(context, profile);
        if (more > energy) {
            best = profile;
            energy = more;
        }
    }
    double rest = fmax(total.dd - energy, 0);
    if (energy == 0 || scan->baseline.lost.run_energy > energy / 4 || !rest_is_quiet(context, rest))
        return false;
    conclude_zeroed(
        context, best ? place_bins(context, best, is_lost) : describe_runs(context), lost->count,
        by_ranks(context,
                 "Likely: a shard, or the remainder of an uneven split, that no rank wrote.",
                 "Likely: a part, or the remainder of an uneven split, that was never written."));
    if (best)
        place_note_dimension(context, best);
    return stands_out(context, (struct energy){.bb = energy, .count = (double)lost->count}, rest);
}
