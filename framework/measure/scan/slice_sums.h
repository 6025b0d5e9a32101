/* Plain sums over the slices of a pair along one dimension, with d = c - b. */
#ifndef FRAMEWORK_MEASURE_SCAN_SLICE_SUMS_H
#define FRAMEWORK_MEASURE_SCAN_SLICE_SUMS_H

struct slice_sums {
    double b, d;
    double absent; /* how many of its values are */
};

#endif
