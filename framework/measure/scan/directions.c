#include "framework/measure/scan/directions.h"

#include "framework/base/float_bits.h"
#include "framework/measure/scan/block.h"
#include "framework/measure/scan/side.h"
#include "framework/tensor/element.h"

struct direction_pass {
    double epsilon, least_step;
    struct directions total;
};

static void directions_add(struct directions *sum, const struct directions *more)
{
    for (size_t half = 0; half < 2; half++) {
        sum->pairs[half] += more->pairs[half];
        sum->differing[half] += more->differing[half];
    }
    sum->nearer_zero += more->nearer_zero;
    sum->lower += more->lower;
    sum->beyond_a_step += more->beyond_a_step;
}

static struct directions directions_in(const struct direction_pass *pass, const struct block *block)
{
    struct directions sums = {0};
    for (size_t i = 0; i < block->count; i++) {
        double b = block->b[i], c = block->c[i], size = fabs(b) > fabs(c) ? fabs(b) : fabs(c);
        double step = pass->epsilon * double_of(bits_of(size) >> FRACTION_BITS << FRACTION_BITS);
        uint64_t is_upper = bits_of(b) >> (FRACTION_BITS - 1) & 1;
        sums.pairs[0] += (size > 0) & !is_upper;
        sums.pairs[1] += is_upper;
        sums.differing[0] += (b != c) & !is_upper;
        sums.differing[1] += (b != c) & is_upper;
        sums.nearer_zero += fabs(c) < fabs(b);
        sums.lower += c < b;
        sums.beyond_a_step += fabs(c - b) > (step > pass->least_step ? step : pass->least_step);
    }
    return sums;
}

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    struct block block;
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += block.count) {
        block_load(&block, stretch, at, 1);
        struct directions more = directions_in(context, &block);
        directions_add(partial, &more);
    }
}

static void merge_part(void *context, void *partial)
{
    directions_add(&((struct direction_pass *)context)->total, partial);
    *(struct directions *)partial = (struct directions){0};
}

bool cpu_directions(const struct operands *pair, parity_dtype format, struct directions *counts,
                    parity_error *error)
{
    const uint64_t least_code = 1;
    struct direction_pass pass = {dtype_epsilon(format),
                                  .least_step = element_load(&least_code, format, 0)};
    bool ok = engine_run(
        pair, &(struct statistic){&pass, sizeof *counts, add_stretch, merge_part, NULL}, error);
    *counts = pass.total;
    return ok;
}
