#include "framework/measure/scan/extremes.h"

#include "framework/measure/scan/ranking.h"

/* Returns the dd of the pair that is left out. */
static double offer_spike(struct extreme *spikes, const struct pair_scan *scan,
                          struct extreme spike)
{
    spike = ranking_offer(spikes, SPIKES, spike);
    return scan_energy_at(scan, &spike).dd;
}

static struct extreme extreme_at(const struct block *block, size_t i, double value)
{
    return (struct extreme){value, block->first + i, block_value(block, 0, i),
                            block_value(block, 1, i)};
}

/* From the whole block's `dd`, unless the subtraction would leave few digits. */
static double dd_of_unlisted(struct block *block, const struct observations *noted, double dd)
{
    double rest = dd;
    for (const uint16_t *i = noted->spikes; i < noted->spikes + noted->listed; i++)
        rest -= energy_of(block_scaled(block, 0, *i), block_scaled(block, 1, *i)).dd;
    if (rest >= dd / 1024)
        return rest;
    rest = 0;
    block_fill(block);
    for (size_t k = 0, at = 0, end; at < block->count; at = end + 1, k++) {
        end = k < noted->listed ? noted->spikes[k] : block->count;
        rest += statistics_kernels()->squared_distance(block->c + at, block->b + at, end - at);
    }
    return rest;
}

void extreme_sums_add(struct extreme_sums *sums, const struct pair_scan *scan, struct block *block,
                      const struct observations *noted, double dd)
{
    sums->b_sum += noted->b_sum;
    sums->b_fourth += noted->b_fourth;
    sums->d_sum += noted->d_sum;
    sums->other_dd += dd_of_unlisted(block, noted, dd);
    for (const uint16_t *i = noted->spikes; i < noted->spikes + noted->listed; i++) {
        double b = block_scaled(block, 0, *i), c = block_scaled(block, 1, *i);
        double height = fabs(c - b) / fmax(fabs(b), noted->floor);
        sums->other_dd += offer_spike(sums->spikes, scan, extreme_at(block, *i, height));
    }
}

static void raise_probe(struct extreme *probe, struct block *block, size_t at, size_t count)
{
    double greatest = block_farthest(block, at, count);
    for (size_t i = at; greatest > probe->value; i++)
        if (block_distances(block)[i] == greatest)
            *probe = extreme_at(block, i, greatest);
}

void extreme_sums_probe(struct extreme_sums *sums, const struct pair_scan *scan,
                        struct block *block, double farthest)
{
    uint64_t length = (scan->elements + PROBES - 1) / PROBES, probe = block->first / length;
    for (size_t at = 0, end; at < block->count; at = end, probe++) {
        end = least_of((probe + 1) * length - block->first, block->count);
        if (farthest > sums->probes[probe].value)
            raise_probe(&sums->probes[probe], block, at, end - at);
    }
}

void extreme_sums_merge(struct pair_scan *scan, const struct extreme_sums *sums)
{
    scan->b_sum += sums->b_sum;
    scan->b_fourth += sums->b_fourth;
    scan->d_sum += sums->d_sum;
    scan->other_dd += sums->other_dd;
    for (size_t i = 0; i < SPIKES; i++)
        scan->other_dd += offer_spike(scan->spikes, scan, sums->spikes[i]);
    for (size_t i = 0; i < PROBES; i++) {
        struct extreme probe = sums->probes[i];
        probe.value = fabs(scan_scaled(scan, probe.candidate) - scan_scaled(scan, probe.baseline));
        if (probe.value > scan->probes[i].value)
            scan->probes[i] = probe;
    }
}
