/* The faults that an audit plants in a baseline. A shard is an eighth of a tensor. */
#ifndef FRAMEWORK_AUDIT_FAULTS_H
#define FRAMEWORK_AUDIT_FAULTS_H

#include "framework/measure/mask.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

enum fault_extent { WHOLE_TENSOR, LAST_SHARD, FIRST_TWO_SHARDS, MIDDLE_ROW, MIDDLE_ELEMENT };
enum fault_effect { ZEROED, SCALED, SWAPPED, ROUNDED };

struct fault {
    const char *name;
    enum fault_extent extent;
    enum fault_effect effect;
    double amount; /* the factor, or the fraction bits that are kept */
};

enum { FAULT_COUNT = 15, FAULT_ZEROS = 0, FAULT_HALF_AGAIN = 2 };
extern const struct fault faults[FAULT_COUNT];

/* Elements [first, first + count); none where the tensor has no such part. */
struct fault_span {
    uint64_t first, count;
};

struct fault_span fault_span(const struct fault *fault, const struct shape *shape);

/* A real bug leaves masks and fill values as they are, since they are set after the arithmetic. */
struct fault_target {
    struct masks spared;    /* as the tensor stores them */
    bool spares_any;        /* or holds infinities or NaN, which are spared too */
    parity_dtype precision; /* of a Python number that is judged in another dtype than its own */
};

/* One for each tensor, or NULL. `control` is the baseline against itself. The caller frees them. */
struct fault_target *fault_targets_find(const struct run *baseline,
                                        const struct test_result *control, parity_error *error);

/* A finished run that is the baseline with the fault in every tensor that can have it, computed
 * as it is read. The baseline and its targets must outlive it. */
struct run *fault_plant(const struct fault *fault, const struct run *baseline,
                        const struct fault_target *targets, parity_error *error);

/* What the fault would measure in a tensor of which only a result is left, if its elements are
 * alike: rel_norm, max_abs and max_ulp. All zero if the tensor cannot have it. */
struct metrics fault_estimate(const struct fault *fault, const struct tensor_result *tensor);

#endif
