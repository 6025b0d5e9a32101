/* How many tensors of a test have each kind, and which of them shows the cause. */
#ifndef FRAMEWORK_DIAGNOSE_TALLY_H
#define FRAMEWORK_DIAGNOSE_TALLY_H

#include "framework/diagnose/run_diagnosis.h"

struct tally {
    struct kind_count {
        size_t count;
        struct tensor_result *largest;
    } kinds[DIAGNOSIS_KIND_COUNT];
    size_t kind_count, diverging, failing, rounding, matching, borderline;
    struct tensor_result *first, *largest; /* of those that diverge */
};

struct tally count_kinds(const struct run_diagnosis *run);

/* Needs a tensor that diverges. */
struct tensor_result *choose_leader(const struct tally *tally, bool ordered);

/* The relative norm; infinite for a difference that no norm measures. */
double difference_size(const struct tensor_result *result);

/* `a` may be NULL. */
struct tensor_result *larger_difference(struct tensor_result *a, struct tensor_result *b);

#endif
