/* The tensors of a failing test side by side, once each has its own diagnosis. */
#ifndef FRAMEWORK_DIAGNOSE_RUN_DIAGNOSIS_H
#define FRAMEWORK_DIAGNOSE_RUN_DIAGNOSIS_H

#include "framework/diagnose/tensor.h"

enum role {
    ROLE_IGNORED,  /* skipped, or nothing but noise */
    ROLE_MATCHING, /* passed, or differs by rounding */
    ROLE_DIVERGING
};

struct run_diagnosis {
    const struct diagnosis_input *input;
    struct tensor_result *tensors;
    size_t count;
    enum role *roles;
    double *scratch; /* a number for each tensor */
};

bool has_kind(const struct tensor_result *result, enum diagnosis_kind kind);

/* Reorders the values. 0 if there are none. */
double median_of(double *values, size_t count);

/* Unexplained, and not far above the usual noise. */
bool is_borderline(const struct run_diagnosis *run, const struct tensor_result *result);

/* Revises diagnoses that one tensor cannot settle, in the light of the others. */
void revise_diagnoses(struct run_diagnosis *run);

/* Sets the test's diagnosis, and returns the tensor that it rests on. */
struct tensor_result *conclude_test(struct run_diagnosis *run);

/* A pattern such as "*norm*weight*" that fits every diverging tensor and no matching one; or NULL.
 */
const char *diverging_pattern(const struct run_diagnosis *run, const struct tensor_result *leader);

/* "from layer 2 on", "in layers.*.output up to layer 1"; or NULL. */
const char *diverging_layers(const struct run_diagnosis *run, const struct tensor_result *leader);

/* "layers.*.output and loss", if so few families hold all matching tensors; or NULL. */
const char *matching_names(const struct run_diagnosis *run);

#endif
