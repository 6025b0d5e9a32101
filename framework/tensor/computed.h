/* Tensors whose values are computed from another's as they are read. */
#ifndef FRAMEWORK_TENSOR_COMPUTED_H
#define FRAMEWORK_TENSOR_COMPUTED_H

#include "framework/tensor/run.h"

/* What it points to must outlive the run. */
struct computation {
    const struct tensor *source;
    const struct tensor *other; /* of the same shape and kind of dtype; may be NULL */
    const void *context;

    /* Changes the values of `count` elements from the source's `first` on. A complex element has
     * two. `others` are the other tensor's. */
    void (*apply)(const struct computation *computation, uint64_t first, size_t count,
                  double *values, const double *others);
};

/* Replaces the shards of a tensor that has the source's shape and dtype, to which the results are
 * rounded. The run must then be finished again. */
bool run_compute_tensor(struct run *run, struct tensor *tensor, struct computation computation,
                        parity_error *error);

/* NULL unless the storage is of such a tensor. Otherwise sets the replica of the source. */
const struct computation *storage_computation(const struct storage *storage, size_t *replica);

#endif
