/* The diagnosis of one failing tensor, and its picture. */
#ifndef FRAMEWORK_DIAGNOSE_TENSOR_H
#define FRAMEWORK_DIAGNOSE_TENSOR_H

#include "framework/base/progress.h"
#include "framework/diagnose/ranks.h"
#include "framework/diagnose/usual_noise.h"
#include "framework/measure/scan/pair_scan.h"
#include "framework/results/results.h"
#include "framework/tensor/run.h"

struct diagnosis_input {
    const struct run *baseline, *candidate;
    struct test_result *test;
    parity_dtype working_dtype; /* that much of the run was computed in; may be none */
    struct progress progress;
    struct known_ranks ranks;
    const struct tensor_result **by_norm; /* those that were compared, by the baseline's norm */
    size_t by_norm_count;
};

static inline struct diagnosis unexplained(const char *text)
{
    return (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED, .text = text};
}

/* By the narrowest of the tensor's dtypes, the run's, and one that its rule names. */
struct usual_noise tensor_noise(const struct diagnosis_input *input,
                                const struct tensor_result *result);

/* Narrower still, if the values show that they come from a narrower dtype. */
struct usual_noise noise_of_values(const struct pair_scan *scan, struct usual_noise stored);

/* With `draws`, the same pass makes its picture. */
void tensor_diagnose(const struct diagnosis_input *input, struct tensor_result *result, bool draws);

/* Of a tensor that was compared. Leaves the picture out if it cannot be made. */
void tensor_draw(const struct diagnosis_input *input, struct tensor_result *result);

#endif
