#include "framework/measure/scan/extremes.h"

#include "framework/measure/scan/ranking.h"

/* Returns the dd of the pair that is left out: this one, or the one that made room. */
static double offer_spike(struct extreme *spikes, const struct pair_scan *scan,
                          struct extreme spike)
{
    if (spike.value > spikes[SPIKES - 1].value)
        spike = ranking_insert(spikes, SPIKES, spike);
    return scan_energy_at(scan, &spike).dd;
}

static struct extreme extreme_at(const struct block *block, size_t i, double value)
{
    return (struct extreme){value, block->first + i, block->values[0][i], block->values[1][i]};
}

static void add_spikes(struct extreme_sums *sums, const struct pair_scan *scan,
                       const struct block *block)
{
    uint16_t listed[SCAN_BLOCK];
    double floor = scan->rms > 0 ? scan->rms : 1;
    struct spike_sums more = statistics_kernels()->find_spikes(
        block->b, block->c, block->padded, floor, sums->spikes[SPIKES - 1].value, listed);
    for (const uint16_t *i = listed; i < listed + more.spikes; i++) {
        double height = fabs(block->c[*i] - block->b[*i]) / fmax(fabs(block->b[*i]), floor);
        more.other_dd += offer_spike(sums->spikes, scan, extreme_at(block, *i, height));
    }
    sums->b_sum += more.b;
    sums->b_fourth += more.b_fourth;
    sums->d_sum += more.d;
    sums->other_dd += more.other_dd;
}

static void raise_probe(struct extreme *probe, const struct block *block, size_t at, size_t count)
{
    if (block->extremes.distance <= probe->value)
        return;
    double greatest = statistics_kernels()->greatest_value(block->distances + at, count);
    for (size_t i = at; greatest > probe->value; i++)
        if (block->distances[i] == greatest)
            *probe = extreme_at(block, i, greatest);
}

void extreme_sums_add(struct extreme_sums *sums, const struct pair_scan *scan,
                      const struct block *block)
{
    add_spikes(sums, scan, block);
    uint64_t length = (scan->elements + PROBES - 1) / PROBES, probe = block->first / length;
    for (size_t at = 0, end; at < block->count; at = end, probe++) {
        end = least_of((probe + 1) * length - block->first, block->count);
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
