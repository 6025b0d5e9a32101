/* Results that kept fewer bits than their dtype has. */
#include "framework/diagnose/detector_context.h"

/* A product of two values rounded to p fraction bits is off by this times 2^-p, in the mean. */
static const double ERROR_PER_STEP = 0.3;

static const char *format_with(int bits)
{
    return bits <= 3                  ? "fp8"
           : bits <= 8                ? "bf16"
           : bits <= 11               ? "f16 or TF32"
           : bits <= 24 && bits >= 21 ? "f32"
                                      : "a narrower format";
}

static bool conclude_precision(struct detector_context *context, const char *side, int bits,
                               const char *seen)
{
    set_diagnosis(context, DIAGNOSIS_PRECISION,
                  arena_format(context->arena,
                               "Likely: an operand, a product or a reduction of the %s ran in %s.",
                               side, format_with(bits)),
                  "About %d bits kept of %d: %s.", bits,
                  dtype_info(context->noise.dtype)->fraction_bits, seen);
    add_evidence(context, "bits", bits);
    add_evidence_text(context, "side", side);
    return true;
}

static int bits_from_error(double error)
{
    return (int)lround(log2(ERROR_PER_STEP / error));
}

/* Exact values, such as ones or counts, are short too. But they are all alike, or else the other
 * side is far closer to them than rounding to so few bits would leave it. */
static bool may_be_exact(const struct pair_scan *scan, double error, int bits)
{
    double mean_share = scan->b_sum * scan->b_sum / scan_present(scan) / scan->profiles.total.bb;
    return error < ldexp(1, -bits) / 16 || mean_share > 1 - 1e-9;
}

/* A difference of large numbers is a multiple of their step, whatever its own size, so up to half
 * of the values end in one place. Of values in a narrow format, that is true only if they are of
 * one size, and then they have just that format's bits. */
static bool shows_cancellation(const struct side_scan *side)
{
    int most = side_bits(side, 1);
    bool fills_a_format =
        (most <= 3 || most == 7 || most == 10 || most == 23) && side_bits(side, 0.5) + 2 >= most;
    return 16 * side->in_finest_place >= side->sampled - side->sampled_zeros && !fills_a_format;
}

static bool has_quiet_part(const struct profiles *profiles, double error)
{
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++)
        for (const struct energy *bin = profile->bins; bin < profile->bins + profile->bin_count;
             bin++)
            if (bin->count >= 64 && bin->dd < error * error / 64 * bin->bb)
                return true;
    return false;
}

/* Weights from a narrow checkpoint are short too, and differ from trained ones by steps of one
 * size, or only in the rows that were used. One cast is within a step of every value, and its
 * errors are spread evenly, so the largest is at least about sqrt(3) times their level. Narrow
 * arithmetic leaves errors of all sizes everywhere. */
static bool could_be_rounded(const struct detector_context *context, double error, int bits)
{
    const struct metrics *metrics = context->metrics;
    double rms = metrics->difference_norm / sqrt(scan_present(context->scan));
    if (metrics->max_rel.value <= ldexp(1, -bits))
        return metrics->max_abs.value >= 1.6 * rms;
    return metrics->max_abs.value >= 2 * rms && !has_quiet_part(&context->scan->profiles, error);
}

/* One rounding leaves the low bits zero; a sum of a few rounded terms leaves most of them so. */
static bool detect_short_side(struct detector_context *context, const struct side_scan *side,
                              const struct side_scan *other, const char *name)
{
    struct energy total = context->scan->profiles.total;
    double error = relative(total.dd, total.bb);
    int full = dtype_info(context->noise.dtype)->fraction_bits;
    int most = side_bits(side, 1), usual = side_bits(side, 0.5), others = side_bits(other, 0.5);
    if (most < 0 || others <= 0 || others < most / 2 || error == 0 || error > 0.2 ||
        isinf(side->least) || side->lost.in_runs || may_be_exact(context->scan, error, most))
        return false;
    /* Lost bits shift no value by more than a step. */
    if ((full >= 23 && shows_cancellation(side)) || fabs(energy_bias(total)) > ldexp(1, -usual))
        return false;
    /* Cancellation of many sizes also leaves the small values fewer bits than the large. */
    bool cancelled = full >= 23 && usual + 2 < most && error <= context->noise.scatter;
    if (!cancelled && most + 3 <= full && most < others && error <= ldexp(8, -most))
        return could_be_rounded(context, error, usual) &&
               conclude_precision(
                   context, name, most,
                   arena_format(context->arena, "no value of the %s uses more", name));
    bool mostly_short = usual > 0 && usual + 6 <= (others < full ? others : full);
    return mostly_short && error > context->noise.scatter && error <= ldexp(64, -usual) &&
           could_be_rounded(context, error, usual) &&
           conclude_precision(context, name, bits_from_error(error),
                              arena_format(context->arena,
                                           "the low bits of most of the %s's values are zero",
                                           name));
}

bool detect_lost_bits(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    return detect_short_side(context, &scan->candidate, &scan->baseline, "candidate") ||
           detect_short_side(context, &scan->baseline, &scan->candidate, "baseline");
}

static bool is_spread_evenly(const struct detector_context *context, double error)
{
    const struct pair_scan *scan = context->scan;
    const struct profiles *profiles = &scan->profiles;
    return fabs(scan->d_sum) <= 6 * sqrt(profiles->total.dd) + error * fabs(scan->b_sum) &&
           scan->spikes[0].value <= 32 * error && !has_quiet_part(profiles, error);
}

/* Values that have lost bits to cancellation are noisy in any order, and those of a narrow
 * checkpoint are no products. */
static bool has_full_fractions(const struct side_scan *side)
{
    int usual_bits = side_bits(side, 0.5);
    return usual_bits < 0 || usual_bits >= 18;
}

/* A product of operands cut to 10 bits has a full fraction again. All that shows is white noise
 * of that size, or of a few such products; and, where the operands were truncated, a loss of 0.36
 * steps for each. */
bool detect_tf32(struct detector_context *context)
{
    const double step = 0x1p-10;
    struct energy total = context->scan->profiles.total;
    double count = scan_effective_count(context->scan), bias = energy_bias(total);
    double scatter = relative(energy_residual(total), total.bb);
    bool unbiased = fabs(bias) <= 4 * scatter / sqrt(count);
    bool truncated = bias < -0.55 * step && bias > -0.9 * step && -bias > 1.5 * scatter;
    if (context->noise.dtype != PARITY_F32 || !has_full_fractions(&context->scan->baseline) ||
        !has_full_fractions(&context->scan->candidate) || count < 128 || scatter < 0.17 * step ||
        scatter > step || !(unbiased || truncated) ||
        !is_spread_evenly(context, relative(total.dd, total.bb)))
        return false;
    conclude_precision(
        context, "candidate", 10,
        arena_format(context->arena, "the error is even noise, %.2g of the norm", scatter));
    context->result->diagnosis.hint =
        "Likely: on one side, an f32 matrix product ran in TF32 or f16.";
    add_evidence(context, "scatter", scatter);
    return true;
}
