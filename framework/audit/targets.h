/* Where in a tensor a fault may be planted. */
#ifndef FRAMEWORK_AUDIT_TARGETS_H
#define FRAMEWORK_AUDIT_TARGETS_H

#include "framework/measure/mask.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

/* A real bug leaves masks and fill values as they are, since they are set after the arithmetic. */
struct fault_target {
    struct masks spared;    /* as the tensor stores them */
    bool spares_any;        /* or holds infinities or NaN, which are spared too */
    parity_dtype precision; /* of a Python number that is judged in another dtype than its own */
};

/* One for each tensor, or NULL. `control` is the baseline against itself. The caller frees them. */
struct fault_target *fault_targets_find(const struct run *baseline,
                                        const struct test_result *control, parity_error *error);

#endif
