#include "framework/measure/scan/replica_sums.h"

#include "framework/measure/scan/block.h"

#include <string.h>

struct replica_pass {
    double unit;
    struct replica_sums total;
};

static void add_block(struct replica_sums *sums, const struct stretch *stretch, size_t at,
                      size_t count, double unit)
{
    const struct statistics_kernels *kernels = statistics_kernels();
    size_t replicas = stretch->operands->count - 1;
    _Alignas(64) double values[SCAN_BLOCK], first[SCAN_BLOCK], mean[SCAN_BLOCK];
    stretch_load(stretch, 1, at, count, unit, first);
    memcpy(mean, first, count * sizeof *mean);
    for (size_t r = 1; r < replicas; r++) {
        stretch_load(stretch, 1 + r, at, count, unit, values);
        sums->spread += kernels->squared_distance(values, first, count) / (double)(replicas - 1);
        for (size_t i = 0; i < count; i++)
            mean[i] += values[i];
    }
    for (size_t i = 0; i < count; i++)
        mean[i] /= (double)replicas;
    stretch_load(stretch, 0, at, count, unit, values);
    struct products block = kernels->add_products(values, mean, count, NULL, 0);
    energy_add(&sums->mean, energy_from(block.of, 1, (double)count));
}

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += SCAN_BLOCK)
        add_block(partial, stretch, at, least_of(end - at, SCAN_BLOCK),
                  ((const struct replica_pass *)context)->unit);
}

static void merge_part(void *context, void *partial)
{
    struct replica_sums *total = &((struct replica_pass *)context)->total, *part = partial;
    energy_add(&total->mean, part->mean);
    total->spread += part->spread;
    *part = (struct replica_sums){0};
}

bool cpu_replicas(const struct operands *runs, double unit, struct replica_sums *sums,
                  parity_error *error)
{
    struct replica_pass pass = {.unit = unit};
    bool ok = engine_run(
        runs, &(struct statistic){&pass, sizeof *sums, add_stretch, merge_part, NULL}, error);
    *sums = pass.total;
    return ok;
}
