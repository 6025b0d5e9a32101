#include "framework/measure/scan/block.h"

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

static void add_binades(const void *context, void *partial, struct block *block)
{
    (void)context;
    struct binades *binades = partial;
    block_fill(block);
    for (size_t i = 0, count = block->count; i < count; i++) {
        double b = block->b[i], d = block->c[i] - b;
        struct magnitude_range one = {1, b != 0, b < 0, d != 0, fabs(b), fabs(b), fabs(d)};
        if (block_presence(block, i) == PRESENT)
            magnitude_range_merge(&binades->items[binade_of(b)], &one);
    }
}

static void merge_binades(void *total, const void *part, size_t size)
{
    struct magnitude_range *ranges = total;
    for (size_t i = 0; i < size / sizeof *ranges; i++)
        magnitude_range_merge(ranges + i, (const struct magnitude_range *)part + i);
}

bool cpu_binades(const struct operands *pair, struct binades *binades, parity_error *error)
{
    struct block_statistic statistic = {NULL, 1, sizeof *binades, add_binades, merge_binades};
    return sum_blocks(pair, statistic, binades, error);
}

struct sizing {
    struct tolerance tolerance;
    size_t top; /* the largest size's class */
};

double size_bin_floor(double largest, size_t bin)
{
    size_t top = size_class_of(largest);
    return top > bin ? double_of((uint64_t)(top - bin) << SIZE_CLASS_SHIFT) : 0;
}

static void add_sizes(const void *context, void *partial, struct block *block)
{
    const struct sizing sizing = *(const struct sizing *)context;
    struct sizes *sizes = partial;
    double b[BLOCK];
    block_load(block, 0, b);
    for (size_t i = 0, count = block->count, parts = block->parts; i < count; i += parts) {
        double size = parts == 2 ? size_of_element(b[i], b[i + 1]) : fabs(b[i]);
        size_t bin = sizing.top - size_class_of(size);
        if (size > 0 && bin < SIZE_BINS)
            sizes->bins[bin]++;
        sizes->beyond_allowance += size > allowed_for(sizing.tolerance, size);
    }
}

bool cpu_sizes(const struct operands *baseline, struct allowance allowance, double largest,
               struct sizes *sizes, parity_error *error)
{
    struct sizing sizing = {{allowance.atol, allowance.rtol}, size_class_of(largest)};
    struct block_statistic statistic = {&sizing, 1, sizeof *sizes, add_sizes, merge_counts};
    return sum_blocks(baseline, statistic, sizes, error);
}
