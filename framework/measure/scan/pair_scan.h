/* One pass over a failing pair, which gathers what most detectors need. Masked and non-finite pairs
 * count as zeros. Sums and `value`s are of the elements times `unit`, which keeps squares in range.
 * A complex tensor counts as a real one with a last dimension of 2. */
#ifndef FRAMEWORK_MEASURE_SCAN_PAIR_SCAN_H
#define FRAMEWORK_MEASURE_SCAN_PAIR_SCAN_H

#include "framework/measure/scan/heat_map.h"
#include "framework/measure/scan/profile.h"
#include "framework/measure/scan/side.h"
#include "framework/tensor/run.h"

enum { SPIKES = 257, PROBES = 64 };

struct pair_scan {
    struct shape shape;
    uint64_t elements;
    uint64_t absent;      /* those that are masked or non-finite on either side */
    uint64_t last_absent; /* of those that are so unequally */
    double unit, rms;     /* of the baseline */
    struct profiles profiles;
    double b_sum, b_fourth, d_sum;
    double kept_dd;    /* over the pairs without a zero */
    double shifted_dd; /* against the baseline rotated by one element */
    struct side_scan baseline, candidate;

    /* The greatest abs(d) / max(abs(b), rms), and the dd of all other pairs. */
    struct extreme spikes[SPIKES];
    double other_dd;

    /* The greatest abs(d) in each of as many equal parts of the flattened tensor. */
    struct extreme probes[PROBES];

    /* The greatest abs(b) of each `peak_width` values; infinite where some may be absent. */
    uint64_t peak_width;
    float peaks[];
};

/* Takes NULL. */
void scan_free(struct pair_scan *scan);

struct shape shape_of_values(const struct tensor *tensor);

static inline double scan_scaled(const struct pair_scan *scan, double value)
{
    return scaled_by(value, scan->unit);
}

static inline struct energy scan_energy_at(const struct pair_scan *scan, const struct extreme *at)
{
    return energy_of(scan_scaled(scan, at->baseline), scan_scaled(scan, at->candidate));
}

static inline double scan_present(const struct pair_scan *scan)
{
    return (double)(scan->elements - scan->absent);
}

/* As many elements of one size would weigh as the baseline's do. */
static inline double scan_effective_count(const struct pair_scan *scan)
{
    double bb = scan->profiles.total.bb;
    return scan->b_fourth > 0 ? bb * bb / scan->b_fourth : 0;
}

#endif
