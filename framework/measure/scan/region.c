#include "framework/measure/scan/region.h"

#include "framework/measure/scan/block.h"

/* Lowers `reach` to the number of elements for which the answer stays the same. */
static bool axis_holds(const struct region_axis *axis, uint64_t element, size_t *reach)
{
    const struct profile *profile = axis->profile;
    uint64_t index = element / profile->stride % profile->length;
    size_t low = 0;
    for (size_t high = axis->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (axis->ranges[middle].end <= index)
            low = middle + 1;
        else
            high = middle;
    }
    bool holds = low < axis->count && axis->ranges[low].first <= index;
    uint64_t end = holds               ? axis->ranges[low].end
                   : low < axis->count ? axis->ranges[low].first
                                       : profile->length;
    *reach = least_of((end - index) * profile->stride - element % profile->stride, *reach);
    return holds;
}

static void add_block(const void *context, void *partial, struct block *block)
{
    const struct region *region = context;
    struct region_sums *sums = partial;
    block_fill(block);
    for (size_t at = 0, count; at < block->count; at += count) {
        size_t held = 0;
        count = block->count - at;
        for (size_t k = 0; k < region->count; k++)
            held += axis_holds(&region->axes[k], block->first + at, &count);
        struct products piece =
            statistics_kernels()->add_products(block->b + at, block->c + at, count, NULL, 0);
        bool is_inside = region->is_union ? held > 0 : held == region->count;
        energy_add(is_inside ? &sums->inside : &sums->outside,
                   energy_from(piece.of, 1, (double)count));
    }
}

bool cpu_region(const struct operands *pair, double unit, const struct region *region,
                struct region_sums *sums, parity_error *error)
{
    struct block_statistic statistic = {region, unit, sizeof *sums, add_block, merge_doubles};
    return sum_blocks(pair, statistic, sums, error);
}
