/* A few wrong elements, perhaps by one bit each. */
#include "framework/base/number.h"
#include "framework/diagnose/places.h"
#include "framework/tensor/element.h"

enum { FEWEST_ELEMENTS = 64, MOST_OUTLIERS = 32, NO_BIT = -1 };

/* The bit of the candidate whose flip brings it within noise of the baseline. */
static int flipped_bit(const struct detector_context *context, const struct extreme *spike,
                       double noise)
{
    parity_dtype dtype = dtype_info(context->candidate->dtype)->component;
    const struct dtype_info *info = dtype_info(dtype);
    uint64_t stored = 0;
    if (info->kind == DTYPE_FLOAT)
        element_store(&stored, dtype, 0, spike->candidate);
    else if (fabs(spike->candidate) < 0x1p53)
        stored = (uint64_t)(int64_t)spike->candidate;
    double rms = context->scan->rms / context->scan->unit;
    /* Flips are powers of two apart, so a looser fit would often come by chance. */
    double nearest = fmin(noise * fmax(fabs(spike->baseline), rms),
                          fabs(spike->candidate - spike->baseline) / 32);
    int found = NO_BIT;
    for (int bit = 0; bit < 8 * (int)info->size && info->kind != DTYPE_BOOL; bit++) {
        uint64_t mended = stored ^ UINT64_C(1) << bit;
        double distance = fabs(element_load(&mended, dtype, 0) - spike->baseline);
        /* A small value is near many others; only its own flip also keeps its digits. */
        if (distance <= nearest && distance <= fabs(spike->baseline) / 2) {
            nearest = distance;
            found = bit;
        }
    }
    return found;
}

static const char *describe_bit(const struct detector_context *context, int bit)
{
    const struct dtype_info *info = dtype_info(context->candidate->dtype);
    if (bit == NO_BIT)
        return "";
    const char *field = !info->fraction_bits                              ? ""
                        : bit < info->fraction_bits                       ? ", in the fraction,"
                        : bit < info->fraction_bits + info->exponent_bits ? ", in the exponent,"
                                                                          : ", the sign,";
    return arena_format(context->arena, ", as if bit %d%s had flipped", bit, field);
}

static bool is_in_range(const struct detector_context *context)
{
    return fabs(context->scan->spikes[0].candidate) <= 2 * context->metrics->baseline_max;
}

/* Rounding can tip an element over a step: a sign in Adam's first update, a ReLU's mask. */
static bool may_have_tipped_over(const struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    double nonzero = side_nonzero_share(&scan->baseline);
    bool signs_only =
        scan_effective_count(scan) > 0.9 * nonzero * scan_present(scan) &&
        fabs(scan->b_sum) < 0.9 * sqrt(scan->profiles.total.bb * nonzero * scan_present(scan));
    bool masked =
        nonzero < 0.95 && (scan->spikes[0].baseline == 0 || scan->spikes[0].candidate == 0);
    return is_in_range(context) && (signs_only || masked);
}

bool detect_outlier(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    size_t count = count_spikes(context);
    double rest = dd_without_spikes(context, count);
    if (count == 0 || scan->elements < FEWEST_ELEMENTS * count || count > MOST_OUTLIERS ||
        may_have_tipped_over(context) ||
        relative(rest, scan->profiles.total.bb) >
            fmax(context->noise.scatter, fmin(0.15, scan->spikes[count - 1].value / 1000)))
        return false;
    const struct extreme *worst = &scan->spikes[0];
    int bit = flipped_bit(context, worst, 2 * scan->spikes[count].value);
    int digits = number_digits_apart(worst->baseline, worst->candidate, 6);
    set_diagnosis(
        context, DIAGNOSIS_OUTLIER,
        bit == NO_BIT
            ? "Likely: a stray write, a race, or an index that is out of range."
            : "Likely: a fault in memory or in transit, or a stray write. See whether it repeats.",
        "%s %s is %.*g where the baseline has %.*g%s; %s.",
        count == 1 ? "One element stands out:"
                   : arena_format(context->arena, "%zu elements stand out; the worst:", count),
        place_element(context, worst->index), digits, worst->candidate, digits, worst->baseline,
        describe_bit(context, bit), describe_rest(context, rest));
    add_evidence(context, "count", (double)count);
    add_evidence(context, "index", (double)worst->index);
    add_evidence_text(context, "size",
                      is_in_range(context) ? "ordinary" : "beyond the baseline's range");
    if (bit != NO_BIT)
        add_evidence(context, "bit", bit);
    struct energy place = {.bb = scan_energy_at(scan, worst).bb, .count = (double)count};
    return stands_out(context, place, rest);
}
