#include "framework/measure/scan/heat_map.h"

#include "framework/base/float_bits.h"
#include "framework/measure/scan/block.h"
#include "framework/measure/scan/ranking.h"
#include "framework/measure/scan/side.h"

#include <string.h>

static void raise_cell(double *cell, double value)
{
    *cell = value > *cell || isnan(value) ? value : *cell;
}

static void add_to_cell(struct heat_map_sums *sums, double *cell, const struct block *block,
                        size_t at, size_t count)
{
    if (block->extremes.distance > *cell)
        raise_cell(cell, statistics_kernels()->greatest_value(block->distances + at, count));
    for (size_t i = at; block->presence && i < at + count; i++) {
        sums->absent += block->presence[i] != PRESENT;
        *cell = block->presence[i] == MASKED_UNEQUALLY ? NAN : *cell;
    }
}

static void add_cells(struct heat_map_sums *sums, const struct heat_map_layout *layout,
                      const struct block *block)
{
    uint64_t i = block->first / layout->width, j = block->first % layout->width;
    uint64_t column = j * layout->columns / layout->width;
    for (size_t at = 0, piece; at < block->count; i++, j = column = 0) {
        double *cells = sums->cells + i * layout->rows / layout->height * layout->columns;
        for (; column < layout->columns && at < block->count; column++, at += piece, j += piece) {
            uint64_t end = ((column + 1) * layout->width + layout->columns - 1) / layout->columns;
            piece = least_of(end - j, block->count - at);
            add_to_cell(sums, cells + column, block, at, piece);
        }
    }
}

static void add_exponents(struct heat_map_sums *sums, const struct block *block)
{
    size_t counted = block->extremes.distance > 0 ? block->padded : 0;
    for (const double *at = block->distances; at < block->distances + counted; at += LANES)
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++)
            sums->by_exponent[bits_of(at[i]) >> FRACTION_BITS][i % EXPONENT_TABLES]++;
    sums->by_exponent[0][0] += (uint32_t)(block->padded - counted);
    sums->zeros += block->extremes.equal + block->padded - block->count;
    sums->absent += block->padded - block->count;
}

void heat_map_add(struct heat_map_sums *sums, const struct heat_map_layout *layout,
                  const struct block *block)
{
    add_cells(sums, layout, block);
    add_exponents(sums, block);
    const struct extreme *last = &sums->worst[HEAT_MAP_WORST - 1];
    for (size_t i = 0; i < block->count && block->extremes.distance > last->value; i++)
        if (block->distances[i] > last->value)
            ranking_insert(sums->worst, HEAT_MAP_WORST,
                           (struct extreme){block->distances[i], block->first + i,
                                            block->values[0][i], block->values[1][i]});
}

void heat_map_merge(struct heat_map *map, struct heat_map_sums *sums)
{
    for (size_t i = 0; i < HEAT_MAP_CELLS; i++)
        raise_cell(&map->cells[i], sums->cells[i]);
    for (size_t exponent = 0; exponent < EXPONENT_FIELDS; exponent++)
        for (size_t table = 0; table < EXPONENT_TABLES; table++)
            map->by_exponent[exponent] += sums->by_exponent[exponent][table];
    map->by_exponent[0] -= sums->zeros;
    map->equal += sums->zeros - sums->absent;
    for (size_t i = 0; i < HEAT_MAP_WORST; i++)
        if (sums->worst[i].value > map->worst[HEAT_MAP_WORST - 1].value)
            ranking_insert(map->worst, HEAT_MAP_WORST, sums->worst[i]);
    memset(sums, 0, sizeof *sums);
}
