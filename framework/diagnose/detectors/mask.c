/* Places without data that only one side has. */
#include "framework/base/number.h"
#include "framework/diagnose/places.h"
#include "framework/measure/large_values.h"

static struct tensor without_fills(const struct detector_context *context, size_t side)
{
    struct tensor plain = *context->pair.items[side].tensor;
    plain.annotations = NULL;
    return plain;
}

/* Masked elements included. */
static bool candidate_is_zero(struct detector_context *context)
{
    const struct tensor plain = without_fills(context, 1);
    const struct operand operand = {&plain, context->pair.items[1].replica};
    struct operands candidate = {&operand, 1, .progress = context->pair.progress};
    struct moments moments;
    return isinf(context->scan->candidate.least) &&
           succeeded(context,
                     placed_statistics.moments(&candidate, 1, &moments, &context->error)) &&
           moments.absolute == 0;
}

static double unmasked_value(struct detector_context *context, size_t side, uint64_t index)
{
    const struct tensor plain = without_fills(context, side);
    const struct operand operand = {&plain, context->pair.items[side].replica};
    struct value_reader reader =
        value_reader_open(&(struct operands){&operand, .count = 1}, 0, &context->error);
    double value = read_value(&reader, index);
    succeeded(context, value_reader_close(&reader));
    return value;
}

/* A rule for single elements leaves fill values in its metrics if one side lacks some of them. The
 * greatest difference is then such a value, which many other pairs share and the rest are far
 * below. */
static bool find_fill_values(struct detector_context *context, struct metrics *without)
{
    const struct extreme *worst = &context->metrics->max_abs;
    double fill = fmax(fabs(worst->baseline), fabs(worst->candidate));
    struct operands pair = context->pair;
    pair.masks.beyond = fill / 2;
    pair.finite_only = false;
    return context->noise.epsilon > 0 && context->pair.masks.beyond == 0 &&
           large_values_may_be_fill(fill) && worst->value > 0.9 * fill &&
           succeeded(context, placed_statistics.pair(&pair, (struct allowance){0}, without, NULL,
                                                     &context->error)) &&
           without->mask_mismatched && without->masked >= 16 + without->elements / 256 &&
           without->baseline_max > 0 && without->baseline_max < fill / 16;
}

/* No file of the user's holds the number that stands for an empty cell. */
static const char *value_text(const struct detector_context *context, const struct tensor *tensor,
                              double value, int digits)
{
    bool is_empty = value == EMPTY_CELL && fills_contain(&tensor_annotations(tensor)->fills, value);
    const char *text =
        is_empty ? "an empty cell" : arena_format(context->arena, "%.*g", digits, value);
    return text ? text : "";
}

static bool conclude_mask(struct detector_context *context, const struct metrics *metrics)
{
    uint64_t first = metrics->first_mask_mismatch * values_per_element(context->baseline);
    double b = unmasked_value(context, 0, first), c = unmasked_value(context, 1, first);
    int digits = number_digits_apart(b, c, 6);
    const char *hint =
        "Likely: a mask that is shifted, of another length or value, or not applied.";
    if (b == c || (isnan(b) && isnan(c)))
        hint = arena_format(
            context->arena,
            "Only one file declares it as a fill value; --mask %.9g does so for both.", b);
    set_diagnosis(context, DIAGNOSIS_MASK, hint,
                  "%s of %s elements %s %s on one side alone. The first, %s, is %s where the "
                  "baseline has %s.",
                  number_grouped(metrics->mask_mismatched).text,
                  number_grouped(metrics->elements).text,
                  metrics->mask_mismatched == 1 ? "is" : "are",
                  metrics->masked_beyond == 0 ? "masked"
                  : context->pair.masks.count ? "masked, or far larger than the rest,"
                                              : "far larger than the rest",
                  place_element(context, first), value_text(context, context->candidate, c, digits),
                  value_text(context, context->baseline, b, digits));
    add_evidence(context, "count", (double)metrics->mask_mismatched);
    add_evidence(context, "index", (double)metrics->first_mask_mismatch);
    return true;
}

bool detect_mask(struct detector_context *context)
{
    const struct metrics *metrics = context->metrics;
    struct metrics without;
    if (metrics->mask_mismatched == 0)
        return !metrics->non_finite_mismatched && find_fill_values(context, &without) &&
               conclude_mask(context, &without);
    if (candidate_is_zero(context))
        return conclude_all_zero(context,
                                 metrics->mask_mismatched + context->scan->candidate.lost.count);
    return conclude_mask(context, metrics);
}
