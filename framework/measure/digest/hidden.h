/* Asks large_values.h whether large values hide the others in a digest. A digest has only a sample
 * of the magnitudes, and no difference by place, so what it lacks is filled in with suspicion. */
#ifndef FRAMEWORK_MEASURE_DIGEST_HIDDEN_H
#define FRAMEWORK_MEASURE_DIGEST_HIDDEN_H

#include "framework/tensor/digest.h"

struct digested_pair {
    const struct digest *baseline, *candidate;
    double difference;  /* its estimated norm */
    parity_dtype dtype; /* the narrower */
    bool is_complex;
};

struct hidden_values {
    double norm;     /* of the others, roughly; 0 if nothing hides any */
    bool needs_mask; /* or else the large ones may be peaks, whose rounding explains the others */
    bool are_huge;   /* as in large_values.h */
};

bool digest_find_hidden(const struct digested_pair *pair, struct hidden_values *hidden,
                        parity_error *error);

#endif
