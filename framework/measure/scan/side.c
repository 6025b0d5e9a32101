#include "framework/measure/scan/side.h"

#include "framework/base/float_bits.h"
#include "framework/measure/scan/block.h"
#include "framework/measure/scan/energy.h"

/* Cancellation leaves a zero here and there, but not this many in a row. */
enum { LONG_RUN = 8 };
enum { FEWEST_BIT_SAMPLES = 32 };

static void extend_run(struct zero_run *run, struct zero_run more)
{
    if (more.count)
        *run = (struct zero_run){run->count + more.count, run->count ? run->first : more.first,
                                 more.last, run->energy + more.energy};
}

static void add_runs(struct losses *losses, struct zero_run runs)
{
    if (runs.count < LONG_RUN)
        return;
    losses->first = losses->in_runs && losses->first < runs.first ? losses->first : runs.first;
    losses->last = losses->last > runs.last ? losses->last : runs.last;
    losses->in_runs += runs.count;
    losses->run_energy += runs.energy;
}

static void add_value(struct side_sums *sums, double size)
{
    if (sums->has_value)
        add_runs(&sums->side.lost, sums->trailing);
    else
        sums->leading = sums->trailing;
    sums->trailing = (struct zero_run){0};
    sums->side.least = sums->has_value && sums->side.least < size ? sums->side.least : size;
    sums->has_value = true;
}

static void add_loss(struct side_sums *sums, uint64_t index, double size, double unit)
{
    struct losses *lost = &sums->side.lost;
    double scaled = scaled_by(size, unit);
    lost->count++;
    lost->energy += scaled * scaled;
    lost->greatest = size > lost->greatest ? size : lost->greatest;
    extend_run(&sums->trailing, (struct zero_run){1, index, index, scaled * scaled});
}

static void add_zeros(struct side_sums *sums, struct block *block, size_t side, double unit,
                      double least)
{
    const double *own = block->values[side], *other = block->values[1 - side];
    struct zero_pattern zeros = {.least = least};
    if (zeros.least == 0) {
        block_fill(block);
        zeros = statistics_kernels()->find_zeros(own, other, block->padded);
    }
    if (!zeros.has_losses && zeros.least < INFINITY)
        add_value(sums, zeros.least);
    for (size_t i = 0; i < block->count && zeros.has_losses; i++) {
        if (own[i] != 0)
            add_value(sums, zeros.least);
        while (i < block->count && own[i] != 0)
            i++;
        if (i < block->count && other[i] != 0)
            add_loss(sums, block->first + i, fabs(other[i]), unit);
    }
}

int bits_used_by(double value)
{
    return FRACTION_BITS - __builtin_ctzll(bits_of(value) | UINT64_C(1) << FRACTION_BITS);
}

static void add_last_places(struct side_scan *side, int place, uint64_t count)
{
    if (count && (side->in_finest_place == 0 || place < side->finest_place)) {
        side->finest_place = place;
        side->in_finest_place = 0;
    }
    side->in_finest_place += place == side->finest_place ? count : 0;
}

static void add_sample(struct side_scan *side, double value)
{
    side->sampled++;
    side->sampled_zeros += value == 0;
    if (value == 0 || !isfinite(value))
        return;
    int used = bits_used_by(value);
    side->by_bits[used]++;
    add_last_places(side, ilogb(value) - used, 1);
}

void side_sums_add(struct side_sums *sums, struct block *block, size_t side, double unit,
                   double least, uint64_t step)
{
    add_zeros(sums, block, side, unit, least);
    uint64_t past = block->first % step;
    for (uint64_t i = past ? step - past : 0; i < block->count; i += step)
        if (block_presence(block, (size_t)i) == PRESENT)
            add_sample(&sums->side, block_value(block, side, (size_t)i));
}

void side_sums_append(struct side_sums *sums, const struct side_sums *next)
{
    struct side_scan *side = &sums->side;
    const struct losses *lost = &next->side.lost;
    extend_run(&sums->trailing, next->leading);
    if (next->has_value)
        add_value(sums, next->side.least);
    extend_run(&sums->trailing, next->trailing);
    add_runs(&side->lost,
             (struct zero_run){lost->in_runs, lost->first, lost->last, lost->run_energy});
    side->lost.count += lost->count;
    side->lost.energy += lost->energy;
    side->lost.greatest = fmax(side->lost.greatest, lost->greatest);
    for (size_t bits = 0; bits <= FRACTION_BITS; bits++)
        side->by_bits[bits] += next->side.by_bits[bits];
    side->sampled += next->side.sampled;
    side->sampled_zeros += next->side.sampled_zeros;
    add_last_places(side, next->side.finest_place, next->side.in_finest_place);
}

struct side_scan side_sums_finish(struct side_sums *sums)
{
    add_value(sums, INFINITY);
    add_runs(&sums->side.lost, sums->leading);
    return sums->side;
}

int side_bits(const struct side_scan *side, double share)
{
    uint64_t total = side->sampled - side->sampled_zeros, held = 0;
    for (int bits = 0; bits <= FRACTION_BITS && total >= FEWEST_BIT_SAMPLES; bits++)
        if ((double)(held += side->by_bits[bits]) >= share * (double)total)
            return bits;
    return -1;
}
