#include "framework/reduce/products/slices.h"

#include "framework/reduce/kernels/kernels.h"

#include <limits.h>

/* A slice of `bits` leaves values below its grid, whose norm is at most sqrt(SLICE_LENGTH) times
 * that: so it gains NORM_BITS less than `bits`. */
enum { NORM_BITS = 5, LEAST_BITS = 13 };

static int span_bits(const struct panel *panel)
{
    return panel->widest_span < 1 ? 0 : exponent_above(panel->widest_span);
}

static int levels_needed(int span, int bits)
{
    int gain = bits - NORM_BITS;
    return span <= bits ? 1 : 1 + (span - bits + gain - 1) / gain;
}

/* Shares the bits of a double between the two sides so that the fewest products are needed. Of
 * equal choices it takes the most even, which leaves the most vectors whole. */
static int bits_for_left(int left_span, int right_span)
{
    int best = 0, fewest = INT_MAX;
    for (int step = 0; step <= EXACT_SPAN_BITS - 2 * LEAST_BITS; step++) {
        int bits = EXACT_SPAN_BITS / 2 + (step % 2 ? (step + 1) / 2 : -step / 2);
        int products =
            levels_needed(left_span, bits) * levels_needed(right_span, EXACT_SPAN_BITS - bits);
        if (products < fewest) {
            fewest = products;
            best = bits;
        }
    }
    return best;
}

/* Truncation cannot raise a norm, so what is kept spans at most 2^bits of its grid. */
static bool cut(struct slices *slices, int bits)
{
    struct panel *panel = &slices->panel;
    for (size_t v = 0; v < panel->count; v++) {
        if (panel->spans[v] <= power_of_two(bits))
            continue;
        if (panel->count == slices->capacity)
            return false;
        size_t rest = panel->count;
        kernels()->matrix->split(panel_vector(panel, v), panel_vector(panel, rest), panel->length,
                                 power_of_two(exponent_above(panel->norms[v]) - bits));
        panel_measure(panel, rest);
        slices->owners[rest] = slices->owners[v];
        panel->count += panel->norms[rest] > 0;
    }
    return true;
}

static void start_whole(struct slices *slices)
{
    slices->whole_count = slices->panel.count;
    for (size_t v = 0; v < slices->whole_count; v++)
        slices->owners[v] = (uint16_t)v;
}

bool slices_cut(struct slices *a, struct slices *b)
{
    start_whole(a);
    start_whole(b);
    if (a->panel.widest_span * b->panel.widest_span <= EXACT_SPAN)
        return true;
    int bits = bits_for_left(span_bits(&a->panel), span_bits(&b->panel));
    return cut(a, bits) && cut(b, EXACT_SPAN_BITS - bits);
}
