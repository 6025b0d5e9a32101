/* A quick look at two tensors, to tell elements that belong together from those that do not. */
#ifndef FRAMEWORK_ALIGN_SAMPLE_H
#define FRAMEWORK_ALIGN_SAMPLE_H

#include "framework/tensor/run.h"

/* How far apart a few hundred elements are, against how much they vary: at most 1 for two runs of
 * one computation, and about 20 for unrelated values. Infinite if the shapes differ, or if either
 * tensor cannot be read. */
double sample_distance(const struct tensor *a, const struct tensor *b);

#endif
