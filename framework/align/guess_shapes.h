/* Finds the steps after which two tensors have one shape, and values that belong together. */
#ifndef FRAMEWORK_ALIGN_GUESS_SHAPES_H
#define FRAMEWORK_ALIGN_GUESS_SHAPES_H

#include "framework/align/alignment.h"
#include "framework/tensor/run.h"

struct steps_needed {
    bool of_kind[ALIGN_KINDS];
    int dim; /* to join along */
    struct permutation permutation;
};

/* `sides` are the baseline's tensor and the candidate's. False, and no steps, if none would do. */
bool guess_shapes(const struct tensor *const sides[2], struct steps_needed *steps);

#endif
