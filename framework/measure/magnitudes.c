#include "framework/measure/kernels/kernels.h"
#include "framework/measure/statistics.h"

#include <string.h>

void magnitude_sample_clear(struct magnitude_sample *sample)
{
    sample->maxima = (struct block_maxima){0};
    sample->unlike = (struct unlike_block){0};
    for (size_t i = 0; i < SAMPLED; i++)
        sample->values[i] = NAN;
}

void magnitude_range_merge(struct magnitude_range *range, const struct magnitude_range *other)
{
    if (other->count == 0)
        return;
    range->least = range->count && range->least < other->least ? range->least : other->least;
    range->greatest = range->greatest > other->greatest ? range->greatest : other->greatest;
    range->difference =
        range->difference > other->difference ? range->difference : other->difference;
    range->count += other->count;
    range->nonzero += other->nonzero;
    range->negative += other->negative;
    range->differing += other->differing;
}

static void add_binades(const void *context, void *partial, const struct stretch *stretch)
{
    (void)context;
    struct binades *binades = partial;
    size_t parts = values_per_element(stretch->operands->items[0].tensor);
    double b[BLOCK], c[BLOCK];
    for (size_t first = 0; first < stretch->count * parts; first += BLOCK) {
        size_t count = least_of(stretch->count * parts - first, BLOCK);
        stretch_load(stretch, 0, first, count, 1, b);
        stretch_load(stretch, 1, first, count, 1, c);
        for (size_t i = 0; i < count; i++) {
            struct magnitude_range one = {
                1,          b[i] != 0,  b[i] < 0,         c[i] - b[i] != 0,
                fabs(b[i]), fabs(b[i]), fabs(c[i] - b[i])};
            if (!stretch->presence || !stretch->presence[(first + i) / parts])
                magnitude_range_merge(&binades->items[binade_of(b[i])], &one);
        }
    }
}

static void merge_binades(void *context, void *partial)
{
    struct binades *total = context, *more = partial;
    for (size_t i = 0; i < BINADES; i++)
        magnitude_range_merge(&total->items[i], &more->items[i]);
    memset(more, 0, sizeof *more);
}

bool cpu_binades(const struct operands *pair, struct binades *binades, parity_error *error)
{
    memset(binades, 0, sizeof *binades);
    return engine_run(
        pair, &(struct statistic){binades, sizeof *binades, add_binades, merge_binades, NULL},
        error);
}

struct sizing {
    struct tolerance tolerance;
    double largest;
    struct sizes *total;
};

double size_bin_floor(double largest, size_t bin)
{
    size_t top = size_class_of(largest);
    return top > bin ? double_of((uint64_t)(top - bin) << SIZE_CLASS_SHIFT) : 0;
}

static void add_sizes(const void *context, void *partial, const struct stretch *stretch)
{
    const struct sizing *sizing = context;
    struct sizes *sizes = partial;
    size_t top = size_class_of(sizing->largest);
    size_t parts = values_per_element(stretch->operands->items[0].tensor);
    double b[BLOCK];
    for (size_t first = 0; first < stretch->count * parts; first += BLOCK) {
        size_t count = least_of(stretch->count * parts - first, BLOCK);
        stretch_load(stretch, 0, first, count, 1, b);
        for (size_t i = 0; i < count; i += parts) {
            double size = parts == 2 ? size_of_element(b[i], b[i + 1]) : fabs(b[i]);
            size_t bin = top - size_class_of(size);
            if (size > 0 && bin < SIZE_BINS)
                sizes->bins[bin]++;
            sizes->beyond_allowance += size > allowed_for(sizing->tolerance, size);
        }
    }
}

static void merge_sizes(void *context, void *partial)
{
    struct sizes *total = ((struct sizing *)context)->total, *more = partial;
    for (size_t i = 0; i < SIZE_BINS; i++)
        total->bins[i] += more->bins[i];
    total->beyond_allowance += more->beyond_allowance;
    memset(more, 0, sizeof *more);
}

bool cpu_sizes(const struct operands *baseline, struct allowance allowance, double largest,
               struct sizes *sizes, parity_error *error)
{
    struct sizing sizing = {{allowance.atol, allowance.rtol}, largest, sizes};
    memset(sizes, 0, sizeof *sizes);
    return engine_run(
        baseline, &(struct statistic){&sizing, sizeof *sizes, add_sizes, merge_sizes, NULL}, error);
}
