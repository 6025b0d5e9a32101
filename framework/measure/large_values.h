/* A norm says nothing about small elements that lie beside far larger ones. This finds such large
 * ones, so that the others can be judged without them. docs/policies.md states the conditions. */
#ifndef FRAMEWORK_MEASURE_LARGE_VALUES_H
#define FRAMEWORK_MEASURE_LARGE_VALUES_H

#include "framework/measure/magnitudes.h"
#include "framework/measure/metrics.h"
#include "framework/tensor/dtype.h"

struct large_values {
    enum {
        LARGE_NONE,
        LARGE_MAY_EXPLAIN, /* the others may be no more than the rounding errors of these */
        LARGE_HIDE /* they are fill values, or too exact to explain the others' difference */
    } role;
    double beyond;  /* a magnitude between the large ones and the others */
    bool differ;    /* from the candidate's */
    bool are_huge;  /* as large as fill values are */
    bool like_fill; /* they would count as fill values, if they could not be peaks */
};

bool large_values_may_be_fill(double largest);

/* Whether it is worth reading the tensor again for its binades. */
bool large_values_suspected(const struct metrics *metrics, const struct magnitude_sample *sample);

/* `dtype` is the narrower of the pair's, and `rel_norm` is of the whole pair. */
struct large_values large_values_find(const struct binades *binades, parity_dtype dtype,
                                      bool is_complex, double rel_norm);

#endif
