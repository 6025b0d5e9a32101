#include "framework/measure/scan/block.h"

#include "framework/measure/scan/energy.h"
#include "framework/tensor/dtype.h"

static void scale(struct block *block, double unit)
{
    for (size_t side = 0; side < 2; side++) {
        double *scaled = block->scaled[side];
        statistics_kernels()->load(scaled, (const char *)block->values[side], PARITY_F64,
                                   block->padded, unit, NULL);
        for (size_t i = 0; i < block->count && block->extremes.distance * unit > MOST_SCALED / 2;
             i++)
            scaled[i] = scaled_by(block->values[side][i], unit);
    }
}

void block_load(struct block *block, const struct stretch *stretch, size_t at, double unit)
{
    block->parts = values_per_element(stretch->operands->items[0].tensor);
    block->first = stretch->first * block->parts + at;
    block->count = least_of(stretch->count * block->parts - at, SCAN_BLOCK);
    block->presence = stretch->presence ? stretch->presence + at / block->parts : NULL;
    for (size_t side = 0; side < 2; side++) {
        size_t size = dtype_info(stretch->operands->items[side].tensor->dtype)->size / block->parts;
        block->stored[side] = stretch->stored[side] + at * size;
        block->stored_size[side] = SCAN_BLOCK * size;
        stretch_load(stretch, side, at, block->count, 1, NULL, block->values[side]);
        block->padded = pad_with_zeros(block->values[side], block->count);
    }
    block->extremes = statistics_kernels()->find_distances(block->values[0], block->values[1],
                                                           block->padded, block->distances);
    block->extremes.equal -= block->padded - block->count;
    if (unit != 1)
        scale(block, unit);
    block->b = unit != 1 ? block->scaled[0] : block->values[0];
    block->c = unit != 1 ? block->scaled[1] : block->values[1];
}
