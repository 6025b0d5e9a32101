/* All kernels, for a file that has defined the name KERNELS of their table. */
#ifndef FRAMEWORK_MEASURE_KERNELS_TABLE_H
#define FRAMEWORK_MEASURE_KERNELS_TABLE_H

#include "framework/measure/kernels/digest.h"
#include "framework/measure/kernels/pair.h"
#include "framework/measure/kernels/products.h"
#include "framework/measure/kernels/scan.h"
#include "framework/measure/kernels/strips.h"
#include "framework/measure/kernels/values.h"

const struct statistics_kernels KERNELS = {
#if VECTOR_BYTES >= 32
    .prefilter = prefilter_avx2,
#endif
    .count_differing = count_differing,
    .moments = moments,
    .count_outside = count_outside,
    .find_greatest_excess = find_greatest_excess,
    .steps = steps,
    .load = load_values,
    .baseline_moments = baseline_moments,
    .squared_distance = squared_distance,
    .find_distances = find_distances,
    .find_zeros = find_zeros,
    .distance_without_zeros = distance_without_zeros,
    .add_products = add_products,
    .observe = observe,
    .find_large = find_large,
    .greatest_distance = greatest_distance,
    .add_squares = add_squares,
    .find_outliers = find_outliers,
    .weigh_words = weigh_words,
    .find_extremes = find_extremes,
    .sketch = sketch,
};

#endif
