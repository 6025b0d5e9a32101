/* A Python number has no dtype or length that its author chose, so it takes them from its pair. */
#ifndef FRAMEWORK_JUDGE_NUMBERS_H
#define FRAMEWORK_JUDGE_NUMBERS_H

#include "framework/tensor/run.h"

/* Changes `own`, a shallow copy of a number, into what is compared with `other`: the items that two
 * lists share, in f32 if both sides are exact in that. The new elements last as long as `owner`. */
bool number_adapt(struct tensor *own, const struct tensor *other, struct run *owner,
                  parity_error *error);

#endif
