/* Two dimensions swapped, tested at the elements that differ most. */
#include "framework/diagnose/inquiry.h"

enum { FEWEST_PROBES = 8 };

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

static bool matches(struct inquiry *inquiry, struct swap swap, const struct extreme *probes,
                    size_t count)
{
    const struct survey *survey = inquiry->survey;
    struct cursor baseline = inquiry_open_baseline(inquiry);
    size_t misses = 0, most_misses = count / 8;
    for (size_t i = 0; i < count && misses <= most_misses; i++) {
        double b = cursor_value(&baseline, source_of(&survey->shape, swap, probes[i].index));
        misses += !(fabs(probes[i].candidate - b) * survey->unit <= probes[i].value / 8);
    }
    inquiry_close(inquiry, &baseline);
    return misses <= most_misses;
}

static bool conclude_transposed(struct inquiry *inquiry, struct swap swap)
{
    const struct shape *shape = &inquiry->baseline->shape,
                       *other = inquiry->result->candidate_shape;
    const char *how = shape->ndim == 2
                          ? "transposed"
                          : arena_format(inquiry->arena, "with dimensions %d and %d swapped",
                                         swap.first, swap.second);
    if (other)
        inquiry_conclude(inquiry, DIAGNOSIS_TRANSPOSED,
                         "Likely: the two sides store this tensor in different conventions.",
                         "The candidate, of shape %s, is the baseline, of shape %s, %s.",
                         shape_text(other).text, shape_text(shape).text, how);
    else if (shape->dims[swap.first] == shape->dims[swap.second])
        inquiry_conclude(inquiry, DIAGNOSIS_TRANSPOSED,
                         "Likely: swapped operands, or row-major taken for column-major.",
                         "The candidate is the baseline %s.", how);
    else
        inquiry_conclude(
            inquiry, DIAGNOSIS_TRANSPOSED,
            "Likely: a reshape where a transpose belongs, or strides that were ignored.",
            "One side is the other %s, then reshaped to %s.", how, shape_text(shape).text);
    inquiry_text(inquiry, "dimensions",
                 arena_format(inquiry->arena, "%d, %d", swap.first, swap.second));
    return true;
}

static bool is_possible(const struct inquiry *inquiry, struct swap swap)
{
    const struct shape *shape = &inquiry->baseline->shape,
                       *other = inquiry->result->candidate_shape;
    struct shape transposed = swapped(*shape, swap);
    if (other)
        return !swap.inverse && shape_equal(&transposed, other);
    return shape->dims[swap.first] > 1 && shape->dims[swap.second] > 1 &&
           !(swap.inverse && shape_equal(&transposed, shape));
}

bool detect_transposed(struct inquiry *inquiry)
{
    struct extreme probes[PROBES];
    size_t count = inquiry_may_be_rearranged(inquiry) ? inquiry_probes(inquiry, probes) : 0;
    for (int second = inquiry->baseline->shape.ndim - 1; second > 0 && count >= FEWEST_PROBES;
         second--)
        for (int turn = 2 * second - 1; turn >= 0; turn--) {
            struct swap swap = {turn / 2, second, turn % 2 == 0};
            if (is_possible(inquiry, swap) && matches(inquiry, swap, probes, count))
                return conclude_transposed(inquiry, swap);
        }
    return false;
}
