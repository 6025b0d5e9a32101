/* The tensors of a failing test side by side, once each has its own diagnosis. */
#ifndef FRAMEWORK_DIAGNOSE_CHART_H
#define FRAMEWORK_DIAGNOSE_CHART_H

#include "framework/diagnose/tensor.h"

enum standing {
    STANDING_ASIDE,   /* skipped, or nothing but noise */
    STANDING_HEALTHY, /* passed, or differs by rounding */
    STANDING_SUSPECT
};

struct chart {
    const struct patient *patient;
    struct tensor_result *tensors;
    size_t count;
    enum standing *standings;
    double *scratch; /* a number for each tensor */
};

bool has_kind(const struct tensor_result *result, enum diagnosis_kind kind);

/* Reorders the values. 0 if there are none. */
double median_of(double *values, size_t count);

/* Unexplained, and not far above the usual noise. */
bool chart_is_borderline(const struct chart *chart, const struct tensor_result *result);

/* Sets the standings from the present diagnoses. */
void chart_sort_out(struct chart *chart);

/* Revises diagnoses that one tensor cannot settle, in the light of the others. */
void chart_reconsider(struct chart *chart);

/* Sets the test's diagnosis, and returns the tensor that it rests on. */
struct tensor_result *chart_conclude(struct chart *chart);

/* A pattern such as "*norm*weight*" that fits every suspect and leaves out most healthy tensors; or
 * NULL. */
const char *suspects_pattern(const struct chart *chart, const struct tensor_result *leader);

/* "from layer 2 on", "in layers.*.output up to layer 1"; or NULL. */
const char *suspects_layers(const struct chart *chart, const struct tensor_result *leader);

/* "layers.*.output and loss", if so few families hold all healthy tensors; or NULL. */
const char *healthy_names(const struct chart *chart);

#endif
