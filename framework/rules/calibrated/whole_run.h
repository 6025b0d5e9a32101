/* What no single tensor shows: whether the evidence is sound, and a small excess or a small bias
 * that many tensors share. */
#ifndef FRAMEWORK_RULES_CALIBRATED_WHOLE_RUN_H
#define FRAMEWORK_RULES_CALIBRATED_WHOLE_RUN_H

#include "framework/results/results.h"
#include "framework/rules/calibrated/noise.h"

/* A tensor's `memo`. */
struct tensor_noise_summary {
    struct factors factors;
    uint64_t values;
    double magnitude, rounding; /* root mean squares of the baseline, and of half a sum's step */
    bool is_nearer;             /* to the reference than the baseline is, so that it passes */
    double epsilon, step;       /* of the arithmetic, or of the tensor's dtype if that is coarser */
    double harmless_scale;      /* that counts for no shared one */
    struct {
        double level, scale;
        double noise;       /* what a run of the evidence allows for: see by_step_noise */
        const char *excuse; /* how it is an outlier, if the tensor passes only thanks to it */
    } runs[];               /* the evidence, and then the candidate */
};

/* Fails tensors that passed, if the run as a whole is off. Evidence that shows no noise, or nothing
 * but noise, is an error. So is a pass that rests on an outlier among the evidence. */
bool whole_run_judge(const struct evidence *evidence, struct test_result *test,
                     parity_error *error);

#endif
