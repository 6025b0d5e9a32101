/* Runs whose tensors are computed on demand, as another run's less their initial values. */
#ifndef FRAMEWORK_TENSOR_CHANGE_H
#define FRAMEWORK_TENSOR_CHANGE_H

#include "framework/tensor/computed.h"

/* Makes `change`, the run's copy of `tensor`, into that less `initial`, as run_compute_tensor does.
 * Where `initial` is not finite, the values stay as they are. Both must outlive the run. */
bool run_compute_change(struct run *run, struct tensor *change, const struct tensor *tensor,
                        const struct tensor *initial, parity_error *error);

/* Whether it makes such a change, of tensors that declare no fill values. Takes NULL. */
bool computation_is_plain_change(const struct computation *computation);

#endif
