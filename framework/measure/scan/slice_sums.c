#include "framework/measure/scan/slice_sums.h"

#include "framework/measure/scan/block.h"
#include "framework/measure/scan/profile.h"

struct slice_pass {
    const struct profile *profile;
    double unit;
    struct slice_sums *total;
};

static void add_block(const struct profile *profile, struct slice_sums *sums,
                      const struct block *block)
{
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

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    const struct slice_pass *pass = context;
    struct block block;
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += block.count) {
        block_load(&block, stretch, at, pass->unit);
        add_block(pass->profile, partial, &block);
    }
}

static void merge_part(void *context, void *partial)
{
    struct slice_pass *pass = context;
    struct slice_sums *part = partial;
    for (size_t i = 0; i < pass->profile->bin_count; i++) {
        pass->total[i].b += part[i].b;
        pass->total[i].d += part[i].d;
        pass->total[i].absent += part[i].absent;
        part[i] = (struct slice_sums){0};
    }
}

bool cpu_slices(const struct operands *pair, double unit, const struct profile *profile,
                struct slice_sums *sums, parity_error *error)
{
    struct slice_pass pass = {profile, unit, sums};
    size_t size = profile->bin_count * sizeof *sums;
    return engine_run(pair, &(struct statistic){&pass, size, add_stretch, merge_part, NULL}, error);
}
