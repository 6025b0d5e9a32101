/* The spikes and probes of struct pair_scan, and the sums that are taken along with them. */
#ifndef FRAMEWORK_MEASURE_SCAN_EXTREMES_H
#define FRAMEWORK_MEASURE_SCAN_EXTREMES_H

#include "framework/measure/scan/block.h"
#include "framework/measure/scan/pair_scan.h"

/* Of one part; it starts as zeros. Its probes lack the unit. */
struct extreme_sums {
    double b_sum, b_fourth, d_sum, other_dd;
    struct extreme spikes[SPIKES], probes[PROBES];
};

/* These two read only the scan's size, unit and rms. `dd` is the block's. */
void extreme_sums_add(struct extreme_sums *sums, const struct pair_scan *scan, struct block *block,
                      const struct observations *noted, double dd);
void extreme_sums_probe(struct extreme_sums *sums, const struct pair_scan *scan,
                        struct block *block, double farthest);

void extreme_sums_merge(struct pair_scan *scan, const struct extreme_sums *sums);

#endif
