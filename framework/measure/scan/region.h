/* Some of a tensor's elements, chosen by their indices along a few dimensions. */
#ifndef FRAMEWORK_MEASURE_SCAN_REGION_H
#define FRAMEWORK_MEASURE_SCAN_REGION_H

#include "framework/measure/scan/profile.h"

/* Indices from `first` up to `end`. */
struct index_range {
    uint64_t first, end;
};

struct region {
    struct region_axis {
        const struct profile *profile;
        const struct index_range *ranges; /* rising, without overlap */
        size_t count;
    } axes[PARITY_MAX_DIMS];
    size_t count;
    bool is_union; /* an element needs to be within the ranges of only one axis */
};

struct region_sums {
    struct energy outside, inside;
};

#endif
