/* A few wrong elements, perhaps by one bit each. */
#include "framework/diagnose/places.h"
#include "framework/tensor/element.h"

enum { FEWEST_ELEMENTS = 64, MOST_OUTLIERS = 32, NO_BIT = -1 };

/* The bit of the candidate whose flip brings it within noise of the baseline. */
static int flipped_bit(const struct inquiry *inquiry, const struct extreme *spike, double noise)
{
    parity_dtype dtype = dtype_info(inquiry->candidate->dtype)->component;
    const struct dtype_info *info = dtype_info(dtype);
    uint64_t stored = 0;
    if (info->kind == DTYPE_FLOAT)
        element_store(&stored, dtype, 0, spike->candidate);
    else if (fabs(spike->candidate) < 0x1p53)
        stored = (uint64_t)(int64_t)spike->candidate;
    double rms = inquiry->survey->rms / inquiry->survey->unit;
    double nearest = fmin(noise * fmax(fabs(spike->baseline), rms),
                          fabs(spike->candidate - spike->baseline) / 8);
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

static const char *describe_bit(const struct inquiry *inquiry, int bit)
{
    const struct dtype_info *info = dtype_info(inquiry->candidate->dtype);
    if (bit == NO_BIT)
        return "";
    const char *field = !info->fraction_bits                              ? ""
                        : bit < info->fraction_bits                       ? ", in the fraction,"
                        : bit < info->fraction_bits + info->exponent_bits ? ", in the exponent,"
                                                                          : ", the sign,";
    return arena_format(inquiry->arena, ", as if bit %d%s had flipped", bit, field);
}

static bool is_in_range(const struct inquiry *inquiry)
{
    return fabs(inquiry->survey->spikes[0].candidate) <= 2 * inquiry->metrics->baseline_max;
}

/* Rounding can tip an element over a step: a sign in Adam's first update, a ReLU's mask. */
static bool may_have_tipped_over(const struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    double nonzero = side_nonzero_share(&survey->baseline);
    bool signs_only = survey_effective_count(survey) > 0.9 * nonzero * (double)survey->elements &&
                      fabs(survey->b_sum) < 0.9 * sqrt(survey->profiles.total.bb * nonzero *
                                                       (double)survey->elements);
    bool masked =
        nonzero < 0.95 && (survey->spikes[0].baseline == 0 || survey->spikes[0].candidate == 0);
    return is_in_range(inquiry) && (signs_only || masked);
}

bool detect_outlier(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    size_t count = inquiry_spikes(inquiry);
    if (count == 0 || survey->elements < FEWEST_ELEMENTS * count || count > MOST_OUTLIERS ||
        may_have_tipped_over(inquiry) ||
        relative(inquiry_dd_without(inquiry, count), survey->profiles.total.bb) >
            fmax(inquiry->noise.scatter, fmin(0.15, survey->spikes[count - 1].value / 1000)))
        return false;
    const struct extreme *worst = &survey->spikes[0];
    int bit = flipped_bit(inquiry, worst, 2 * survey->spikes[count].value);
    inquiry_conclude(
        inquiry, DIAGNOSIS_OUTLIER,
        bit == NO_BIT
            ? "Likely: a stray write, a race, or an index that is out of range."
            : "Likely: a fault in memory or in transit, or a stray write. See whether it repeats.",
        "%s %s is %.6g where the baseline has %.6g%s. The rest agrees.",
        count == 1 ? "One element stands out:"
                   : arena_format(inquiry->arena, "%zu elements stand out; the worst:", count),
        place_element(inquiry, worst->index), worst->candidate, worst->baseline,
        describe_bit(inquiry, bit));
    inquiry_number(inquiry, "count", (double)count);
    inquiry_number(inquiry, "index", (double)worst->index);
    inquiry_text(inquiry, "size",
                 is_in_range(inquiry) ? "ordinary" : "beyond the baseline's range");
    if (bit != NO_BIT)
        inquiry_number(inquiry, "bit", bit);
    return true;
}
