#include "framework/measure/scan/slice_sums.h"

#include "framework/measure/scan/block.h"
#include "framework/measure/scan/profile.h"

static void add_block(const void *context, void *partial, struct block *block)
{
    const struct profile *profile = context;
    struct slice_sums *sums = partial;
    block_fill(block);
    uint64_t index = block->first / profile->stride % profile->length;
    uint64_t left = profile->stride - block->first % profile->stride;
    for (size_t i = 0; i < block->count; i++) {
        sums[index].b += block->b[i];
        sums[index].d += block->c[i] - block->b[i];
        if (block_presence(block, i) != PRESENT)
            sums[index].absent++;
        if (--left == 0) {
            index = index + 1 == profile->length ? 0 : index + 1;
            left = profile->stride;
        }
    }
}

bool cpu_slices(const struct operands *pair, double unit, const struct profile *profile,
                struct slice_sums *sums, parity_error *error)
{
    struct block_statistic statistic = {profile, unit, profile->bin_count * sizeof *sums, add_block,
                                        merge_doubles};
    return sum_blocks(pair, statistic, sums, error);
}
