#include "framework/reduce/sums/wide_range.h"

#include "framework/reduce/kernels/kernels.h"

/* STRIP values sum to at most 2^HEADROOM times the largest. */
enum { HEADROOM = 10, BITS_PER_PASS = F64_FRACTION_BITS + 1 - HEADROOM };

void add_one_by_one(parity_accumulator *total, struct terms terms)
{
    for (size_t i = 0; i < terms.count; i++) {
        double x = value_at(terms.x, terms.dtype, i);
        if (terms.y)
            accumulator_add_product(total, x, value_at(terms.y, terms.dtype, i));
        else
            accumulator_add(total, x);
    }
}

/* Values of any range: each pass takes the next 43 bits from all of them. At the lowest bias the
 * ulp is 2^-1074, which leaves nothing. */
static void add_in_passes(parity_accumulator *total, struct terms strip)
{
    const struct kernels *kernel = kernels();
    _Alignas(64) double values[STRIP];
    size_t n = strip.count;
    kernel->array->widen(values, strip.x, strip.dtype, n);
    while (n % EXTRACT_STEP)
        values[n++] = 0;
    int exponent = exponent_above(kernel->vector->largest(values, n));
    if (exponent < -1000 || exponent > 1000) {
        add_one_by_one(total, strip);
        return;
    }
    for (bool left = true; left; exponent -= BITS_PER_PASS) {
        int e = exponent + HEADROOM < -1022 ? -1022 : exponent + HEADROOM;
        double sum;
        left = kernel->vector->extract(&sum, values, n, 1.5 * power_of_two(e));
        accumulator_add(total, sum);
    }
}

/* A bin takes 16 binades. Values of 24 bits in one span 39, so a BLOCK of them sums exactly in a
 * double. Neighbours use different sets of bins, so that they need not wait for each other. */
static void add_in_bins(parity_accumulator *total, struct terms block)
{
    enum { BINS = 128, SETS = 4, LINE = 16, BIN_SHIFT = F64_FRACTION_BITS + 4 };
    double bins[SETS][BINS];
    for (size_t set = 0; set < SETS; set++)
        for (size_t bin = 0; bin < BINS; bin++)
            bins[set][bin] = -0.0;
    for (size_t first = 0; first < block.count; first += STRIP) {
        _Alignas(64) double values[STRIP];
        struct terms strip = part_of(block, first, STRIP);
        size_t n = strip.count;
        kernels()->array->widen(values, strip.x, strip.dtype, n);
        while (n % LINE)
            values[n++] = -0.0;
        const char *next_block = element_at(strip.x, strip.dtype, block.count);
        size_t size = size_of(strip.dtype);
        for (size_t i = 0; i < n; i += LINE) {
            __builtin_prefetch(next_block + i * size);
            for (size_t j = 0; j < LINE; j++)
                bins[j % SETS][bits_of(values[i + j]) >> BIN_SHIFT & (BINS - 1)] += values[i + j];
        }
    }
    /* The first bin holds the zeros, so only there can -0 stand for terms. */
    for (size_t bin = 0; bin < BINS; bin++) {
        double sum = (bins[0][bin] + bins[1][bin]) + (bins[2][bin] + bins[3][bin]);
        if (bin == 0 || bits_of(sum) != F64_SIGN_BIT)
            accumulator_add(total, sum);
    }
}

void add_wide_block(parity_accumulator *total, struct terms block)
{
    if (block.dtype != PARITY_F64 && block.count >= STRIP)
        add_in_bins(total, block);
    else
        for (size_t i = 0; i < block.count; i += STRIP)
            add_in_passes(total, part_of(block, i, STRIP));
}
