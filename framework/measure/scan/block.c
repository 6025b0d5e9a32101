#include "framework/measure/scan/block.h"

#include "framework/measure/scan/energy.h"
#include "framework/tensor/dtype.h"

const double *block_distances(struct block *block)
{
    if (!block->has_distances)
        block->equal = statistics_kernels()->find_distances(block->values[0], block->values[1],
                                                            block->padded, block->distances) -
                       (block->padded - block->count);
    block->has_distances = true;
    return block->distances;
}

double block_farthest(struct block *block, size_t at, size_t count)
{
    return statistics_kernels()->greatest_value(block_distances(block) + at, count);
}

static void scale(struct block *block, double unit)
{
    bool is_cut_off = block_farthest(block, 0, block->count) * unit > MOST_SCALED / 2;
    for (size_t side = 0; side < 2; side++) {
        double *scaled = side ? block->c : block->b;
        statistics_kernels()->load(scaled, (const char *)block->values[side], PARITY_F64,
                                   block->padded, unit);
        for (size_t i = 0; i < block->count && is_cut_off; i++)
            scaled[i] = scaled_by(block->values[side][i], unit);
    }
}

static void load_apart(struct block *block, const struct stretch *stretch, size_t at, double unit)
{
    for (size_t side = 0; side < 2; side++) {
        stretch_load(stretch, side, at, block->count, 1, block->values[side]);
        block->padded = pad_with_zeros(block->values[side], block->count);
    }
    if (unit != 1)
        scale(block, unit);
}

static void load_observed(struct block *block, const struct stretch *stretch, size_t at,
                          double unit, struct observations *noted)
{
    parity_dtype dtype = stretch->operands->items[0].tensor->dtype;
    const char *from[] = {(const char *)block->b, (const char *)block->c};
    if (unit == 1 && block->count % LANES == 0 && kernels_read(dtype) &&
        dtype == stretch->operands->items[1].tensor->dtype) {
        for (size_t side = 0; side < 2; side++)
            from[side] = stretch->stored[side] + at * float_size(dtype);
    } else {
        load_apart(block, stretch, at, unit);
        dtype = PARITY_F64;
    }
    statistics_kernels()->observe(from, dtype, block->padded, block->b, block->c, noted);
}

void block_load(struct block *block, const struct stretch *stretch, size_t at, double unit,
                struct observations *noted)
{
    block->parts = values_per_element(stretch->operands->items[0].tensor);
    block->first = stretch->first * block->parts + at;
    block->padded = block->count = least_of(stretch->count * block->parts - at, SCAN_BLOCK);
    block->presence = stretch->presence ? stretch->presence + at / block->parts : NULL;
    block->has_distances = false;
    block->values[0] = block->room[0] + LANES;
    block->values[1] = block->room[1] + LANES;
    block->b = block->room[unit != 1 ? 2 : 0] + LANES;
    block->c = block->room[unit != 1 ? 3 : 1] + LANES;
    if (noted)
        load_observed(block, stretch, at, unit, noted);
    else
        load_apart(block, stretch, at, unit);
    for (size_t i = 0; i < block->parts; i++)
        (block->b - block->parts)[i] = block->c[i];
}
