/* Whether what trimming would cut off a tensor is padding. */
#ifndef FRAMEWORK_ALIGN_PADDING_H
#define FRAMEWORK_ALIGN_PADDING_H

#include "framework/tensor/run.h"

struct cut {
    double share;    /* of the tensor's elements */
    bool holds_data; /* anything but zeros, or one huge or non-finite value throughout */
};

/* Reads what lies outside `kept`, up to the first element that is data. */
bool cut_examine(const struct tensor *tensor, const struct shape *kept, struct cut *cut,
                 parity_error *error);

#endif
