/* The statistics that need no more than a few sums or one extreme. */
#include "framework/measure/moments.h"

#include "framework/measure/scan/block.h"

static void add_moments(const void *context, void *sums, struct block *block)
{
    (void)context;
    _Alignas(64) double b[BLOCK];
    block_load(block, 0, b);
    moments_add(sums, statistics_kernels()->baseline_moments(b, block->padded));
}

static void merge_moments(void *total, const void *part, size_t size)
{
    (void)size;
    moments_add(total, *(const struct moments *)part);
}

bool cpu_moments(const struct operands *baseline, double unit, struct moments *moments,
                 parity_error *error)
{
    struct block_statistic statistic = {NULL, unit, sizeof *moments, add_moments, merge_moments};
    return sum_blocks(baseline, statistic, moments, error);
}

static void load_pairs(const struct stretch *stretch, size_t first, double unit,
                       struct pairs *pairs)
{
    size_t count = least_of(stretch_values(stretch) - first, BLOCK);
    stretch_load(stretch, 0, first, count, unit, pairs->b);
    stretch_load(stretch, 1, first, count, unit, pairs->c);
    pad_with_zeros(pairs->b, count);
    pairs->count = pad_with_zeros(pairs->c, count);
}

struct excess_pass {
    struct tolerance tolerance;
    struct extreme worst;
};

static void add_excess(const void *context, void *partial, const struct stretch *stretch)
{
    const struct excess_pass *pass = context;
    struct extreme *worst = partial;
    size_t parts = stretch_values(stretch) / stretch->count;
    struct pairs pairs;
    for (size_t first = 0; first < stretch_values(stretch) && worst->value < INFINITY;
         first += BLOCK) {
        load_pairs(stretch, first, 1, &pairs);
        size_t i =
            statistics_kernels()->find_greatest_excess(&pairs, pass->tolerance, worst->value);
        if (i < pairs.count)
            *worst = (struct extreme){excess_of(pass->tolerance, pairs.b[i], pairs.c[i]),
                                      stretch->first + (first + i) / parts, pairs.b[i], pairs.c[i]};
    }
}

/* The partial keeps its extreme, which spares later parts their divisions. */
static void merge_excess(void *context, void *partial)
{
    struct extreme *worst = &((struct excess_pass *)context)->worst, *other = partial;
    if (other->value > worst->value)
        *worst = *other;
}

bool cpu_excess(const struct operands *pair, struct allowance allowance, struct extreme *worst,
                parity_error *error)
{
    struct excess_pass pass = {.tolerance = {allowance.atol, allowance.rtol}};
    bool ok = engine_run(
        pair, &(struct statistic){&pass, sizeof *worst, add_excess, merge_excess, NULL}, error);
    *worst = pass.worst;
    return ok;
}
