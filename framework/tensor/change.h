/* Runs whose tensors are computed on demand, as another run's less their initial values. */
#ifndef FRAMEWORK_TENSOR_CHANGE_H
#define FRAMEWORK_TENSOR_CHANGE_H

#include "framework/tensor/computed.h"

/* Adds `tensor` less `initial` to a run, rounded to the tensor's dtype. Where `initial` is NULL or
 * not finite, the values stay as they are. Both must outlive the run. */
bool run_add_change(struct run *run, const struct tensor *tensor, const struct tensor *initial,
                    parity_error *error);

/* Whether it makes such a change, of tensors that declare no fill values. Takes NULL. */
bool computation_is_plain_change(const struct computation *computation);

#endif
