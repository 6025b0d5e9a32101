#include "framework/measure/scan/directions.h"

#include "framework/base/float_bits.h"
#include "framework/measure/scan/block.h"
#include "framework/measure/scan/side.h"
#include "framework/tensor/element.h"

static void add_block(const void *context, void *counts, struct block *block)
{
    const struct score_spacing *format = context;
    block_fill(block);
    struct directions sums = {0};
    for (size_t i = 0; i < block->count; i++) {
        double b = block->b[i], c = block->c[i], size = fabs(b) > fabs(c) ? fabs(b) : fabs(c);
        double step = format->epsilon * double_of(bits_of(size) >> FRACTION_BITS << FRACTION_BITS);
        uint64_t is_upper = bits_of(b) >> (FRACTION_BITS - 1) & 1;
        sums.pairs[0] += (size > 0) & !is_upper;
        sums.pairs[1] += is_upper;
        sums.differing[0] += (b != c) & !is_upper;
        sums.differing[1] += (b != c) & is_upper;
        sums.nearer_zero += fabs(c) < fabs(b);
        sums.lower += c < b;
        sums.beyond_a_step += fabs(c - b) > (step > format->least_step ? step : format->least_step);
    }
    merge_counts(counts, &sums, sizeof sums);
}

bool cpu_directions(const struct operands *pair, parity_dtype format, struct directions *counts,
                    parity_error *error)
{
    const uint64_t least_code = 1;
    struct score_spacing spacing = {dtype_epsilon(format), element_load(&least_code, format, 0)};
    struct block_statistic statistic = {&spacing, 1, sizeof *counts, add_block, merge_counts};
    return sum_blocks(pair, statistic, counts, error);
}
