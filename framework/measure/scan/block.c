#define ONE_LANE
#include "framework/measure/scan/block.h"

#include "framework/measure/scan/energy.h"
#include "framework/tensor/simd/simd.h"

#include <string.h>

const double *block_distances(struct block *block)
{
    block_fill(block);
    if (!block->has_distances)
        block->equal = statistics_kernels()->find_distances(block->values[0], block->values[1],
                                                            block->padded, block->distances) -
                       (block->padded - block->count);
    block->has_distances = true;
    return block->distances;
}

double block_farthest(const struct block *block, size_t at, size_t count)
{
    size_t skipped = at * float_size(block->dtype);
    return statistics_kernels()->greatest_distance(block->from[0] + skipped,
                                                   block->from[1] + skipped, block->dtype, count);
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

static void place(struct block *block, const struct stretch *stretch, size_t at, double unit)
{
    block->stretch = stretch;
    block->at = at;
    block->unit = unit;
    block->parts = values_per_element(stretch->operands->items[0].tensor);
    block->first = stretch->first * block->parts + at;
    block->count = least_of(stretch->count * block->parts - at, BLOCK);
    block->padded = (block->count + LANES - 1) / LANES * LANES;
    block->presence = stretch->presence ? stretch->presence + at / block->parts : NULL;
    block->is_filled = block->has_distances = false;
    block->dtype = PARITY_F64;
    for (size_t side = 0; side < 2; side++)
        block->from[side] = (const char *)(block->values[side] = block->room[side] + LANES);
    block->b = block->room[unit != 1 ? 2 : 0] + LANES;
    block->c = block->room[unit != 1 ? 3 : 1] + LANES;
}

void block_fill(struct block *block)
{
    if (block->is_filled)
        return;
    block->is_filled = true;
    for (size_t side = 0; side < 2; side++) {
        stretch_load(block->stretch, side, block->at, block->count, 1, block->values[side]);
        pad_with_zeros(block->values[side], block->count);
    }
    if (block->unit != 1)
        scale(block, block->unit);
}

void block_load(const struct block *block, size_t operand, double *to)
{
    stretch_load(block->stretch, operand, block->at, block->count, block->unit, to);
    pad_with_zeros(to, block->count);
}

double block_value(const struct block *block, size_t side, size_t i)
{
    return load_one(block->from[side] + i * float_size(block->dtype), block->dtype);
}

double block_scaled(const struct block *block, size_t side, size_t i)
{
    return block->is_filled ? (side ? block->c : block->b)[i] : block_value(block, side, i);
}

struct observations block_open(struct block *block, const struct stretch *stretch, size_t at,
                               double unit)
{
    parity_dtype dtype = stretch->operands->items[0].tensor->dtype;
    bool is_read_as_stored = at && unit == 1 && kernels_read(dtype) &&
                             dtype == stretch->operands->items[1].tensor->dtype;
    place(block, stretch, at, unit);
    struct observations noted = {{(const char *)block->b, (const char *)block->c},
                                 PARITY_F64,
                                 block->parts,
                                 .least = {INFINITY, INFINITY}};
    if (is_read_as_stored) {
        noted.dtype = block->dtype = dtype;
        for (size_t side = 0; side < 2; side++)
            noted.from[side] = block->from[side] = stretch->stored[side] + at * float_size(dtype);
        return noted;
    }
    /* The block before this one was whole, and filled too. */
    double *before = block->b - block->parts;
    if (at)
        memcpy(before, before + BLOCK, block->parts * sizeof *before);
    block_fill(block);
    if (!at)
        memcpy(before, block->c, block->parts * sizeof *before);
    return noted;
}

struct block_pass {
    struct block_statistic statistic;
    void *total;
};

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    const struct block_pass *pass = context;
    struct block block;
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += block.count) {
        place(&block, stretch, at, pass->statistic.unit);
        pass->statistic.add(pass->statistic.context, partial, &block);
    }
}

static void merge_part(void *context, void *partial)
{
    struct block_pass *pass = context;
    pass->statistic.merge(pass->total, partial, pass->statistic.size);
    memset(partial, 0, pass->statistic.size);
}

bool sum_blocks(const struct operands *operands, struct block_statistic statistic, void *total,
                parity_error *error)
{
    struct block_pass pass = {statistic, memset(total, 0, statistic.size)};
    return engine_run(
        operands, &(struct statistic){&pass, statistic.size, add_stretch, merge_part, NULL}, error);
}

void merge_doubles(void *total, const void *part, size_t size)
{
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((double *)total)[i] += ((const double *)part)[i];
}

void merge_counts(void *total, const void *part, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)total)[i] += ((const uint64_t *)part)[i];
}
