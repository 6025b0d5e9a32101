#include "framework/measure/scan/replica_sums.h"

#include "framework/measure/scan/block.h"

#include <string.h>

static void add_block(const void *context, void *partial, struct block *block)
{
    (void)context;
    struct replica_sums *sums = partial;
    const struct statistics_kernels *kernels = statistics_kernels();
    size_t replicas = block->stretch->operands->count - 1, count = block->count;
    _Alignas(64) double values[BLOCK], first[BLOCK], mean[BLOCK];
    block_load(block, 1, first);
    memcpy(mean, first, count * sizeof *mean);
    for (size_t r = 1; r < replicas; r++) {
        block_load(block, 1 + r, values);
        sums->spread += kernels->squared_distance(values, first, count) / (double)(replicas - 1);
        for (size_t i = 0; i < count; i++)
            mean[i] += values[i];
    }
    for (size_t i = 0; i < count; i++)
        mean[i] /= (double)replicas;
    block_load(block, 0, values);
    struct products products = kernels->add_products(values, mean, count, NULL, 0);
    energy_add(&sums->mean, energy_from(products.of, 1, (double)count));
}

bool cpu_replicas(const struct operands *runs, double unit, struct replica_sums *sums,
                  parity_error *error)
{
    struct block_statistic statistic = {NULL, unit, sizeof *sums, add_block, merge_doubles};
    return sum_blocks(runs, statistic, sums, error);
}
