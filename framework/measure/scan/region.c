#include "framework/measure/scan/region.h"

#include "framework/measure/scan/block.h"

struct region_pass {
    const struct region *region;
    double unit;
    struct region_sums total;
};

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

static void add_block(const struct region *region, struct region_sums *sums,
                      const struct block *block)
{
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

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    const struct region_pass *pass = context;
    struct block block;
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += block.count) {
        block_load(&block, stretch, at, pass->unit);
        add_block(pass->region, partial, &block);
    }
}

static void merge_part(void *context, void *partial)
{
    struct region_sums *total = &((struct region_pass *)context)->total, *part = partial;
    energy_add(&total->outside, part->outside);
    energy_add(&total->inside, part->inside);
    *part = (struct region_sums){0};
}

bool cpu_region(const struct operands *pair, double unit, const struct region *region,
                struct region_sums *sums, parity_error *error)
{
    struct region_pass pass = {.region = region, .unit = unit};
    bool ok = engine_run(
        pair, &(struct statistic){&pass, sizeof *sums, add_stretch, merge_part, NULL}, error);
    *sums = pass.total;
    return ok;
}
