/* Two dimensions swapped, tested at the elements that differ most and then at many others. */
#include "framework/diagnose/places.h"

enum { FEWEST_PROBES = 8, SAMPLES = 1024 };

struct swap {
    int first, second;
    bool inverse; /* the baseline's memory is what was transposed back into its shape */
};

static struct shape swapped(struct shape shape, struct swap swap)
{
    uint64_t first = shape.dims[swap.first];
    shape.dims[swap.first] = shape.dims[swap.second];
    shape.dims[swap.second] = first;
    return shape;
}

/* Where the candidate's element `index` lies in the baseline. */
static uint64_t source_of(const struct shape *shape, struct swap swap, uint64_t index)
{
    struct shape from = swap.inverse ? swapped(*shape, swap) : *shape, to = swapped(from, swap);
    struct shape at = swapped(shape_coordinates(&to, index), swap);
    uint64_t source = 0;
    for (int d = 0; d < from.ndim; d++)
        source = source * from.dims[d] + at.dims[d];
    return source;
}

static bool matches(struct detector_context *context, struct swap swap,
                    const struct extreme *probes, size_t count)
{
    const struct pair_scan *scan = context->scan;
    size_t misses = 0, most_misses = count / 8;
    for (size_t i = 0; i < count && misses <= most_misses; i++) {
        double b =
            read_value(&context->baseline_values, source_of(&scan->shape, swap, probes[i].index));
        misses += !(fabs(probes[i].candidate - b) * scan->unit <= probes[i].value / 8);
    }
    return misses <= most_misses;
}

static bool holds_throughout(struct detector_context *context, struct swap swap)
{
    const struct pair_scan *scan = context->scan;
    struct energy sum = {0};
    for (uint64_t i = 0; i < scan->elements; i += scan->elements / SAMPLES | 1) {
        double b = read_value(&context->baseline_values, source_of(&scan->shape, swap, i));
        energy_add(&sum, energy_of(scan_scaled(scan, b),
                                   scan_scaled(scan, read_value(&context->candidate_values, i))));
    }
    return relative(sum.dd, fmax(sum.bb, sum.count * scan->rms * scan->rms)) <=
           noise_match_limit(context->noise);
}

static bool conclude_transposed(struct detector_context *context, struct swap swap)
{
    const struct shape *shape = &context->baseline->shape,
                       *other = context->result->candidate_shape;
    const char *how =
        shape->ndim == 2
            ? "transposed"
            : arena_format(context->arena, "with dimensions %d and %d swapped",
                           swap.first + place_origin(context), swap.second + place_origin(context));
    if (other)
        set_diagnosis(context, DIAGNOSIS_TRANSPOSED,
                      "Likely: the two sides store this tensor in different conventions.",
                      "The candidate, of shape %s, is the baseline, of shape %s, %s.",
                      shape_text(other).text, shape_text(shape).text, how);
    else if (shape->dims[swap.first] == shape->dims[swap.second])
        set_diagnosis(context, DIAGNOSIS_TRANSPOSED,
                      "Likely: swapped operands, or row-major taken for column-major.",
                      "The candidate is the baseline %s.", how);
    else
        set_diagnosis(context, DIAGNOSIS_TRANSPOSED,
                      "Likely: a reshape where a transpose belongs, or strides that were ignored.",
                      "One side is the other %s, then reshaped to %s.", how,
                      shape_text(shape).text);
    add_evidence_text(context, "dimensions",
                      arena_format(context->arena, "%d, %d", swap.first, swap.second));
    return true;
}

static bool is_possible(const struct detector_context *context, struct swap swap)
{
    const struct shape *shape = &context->baseline->shape,
                       *other = context->result->candidate_shape;
    struct shape transposed = swapped(*shape, swap);
    if (other)
        return !swap.inverse && shape_equal(&transposed, other);
    return shape->dims[swap.first] > 1 && shape->dims[swap.second] > 1 &&
           !(swap.inverse && shape_equal(&transposed, shape));
}

bool detect_transposed(struct detector_context *context)
{
    struct extreme probes[PROBES];
    size_t count = may_be_rearranged(context) ? hot_probes(context, probes) : 0;
    for (int second = context->baseline->shape.ndim - 1; second > 0 && count >= FEWEST_PROBES;
         second--)
        for (int turn = 2 * second - 1; turn >= 0; turn--) {
            struct swap swap = {turn / 2, second, turn % 2 == 0};
            if (is_possible(context, swap) && matches(context, swap, probes, count) &&
                holds_throughout(context, swap))
                return conclude_transposed(context, swap);
        }
    return false;
}
