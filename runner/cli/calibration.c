#include "runner/cli/calibration.h"

#include "framework/tensor/dtype.h"

#define AT(field) offsetof(struct calibration_options, field)

const struct flag calibration_flags[] = {
    {"reference", "RUN", FLAG_TEXT, AT(reference),
     "the baseline in higher precision; chooses `calibrated`", 0},
    {"noise", "RUN", FLAG_LIST, AT(noise), "a perturbed or known-good run; likewise", 0},
    {"perturbed", NULL, FLAG_SWITCH, AT(perturbed),
     "every --noise run is the baseline's own code, so an outlier only warns", 0},
    {"compute", "DTYPE", FLAG_TEXT, AT(compute),
     "the dtype of the arithmetic, if results are kept wider", 0},
    {"initial", "RUN", FLAG_TEXT, AT(initial),
     "judge what changed since this run, such as an update", 0},
    {0},
};

bool calibration_open(const struct calibration_options *options, const struct input_options *inputs,
                      struct policy *policy, struct evidence *evidence, parity_error *error)
{
    *evidence = (struct evidence){.is_perturbed = options->perturbed};
    if (options->compute && !dtype_parse(options->compute, &evidence->compute, error))
        return fail_within(error, "--compute: ");
    if (!judging_expect_evidence(evidence, options->reference, options->noise.count, policy, error))
        return false;
    if (options->reference &&
        !evidence_add(evidence, input_open(inputs, options->reference, SIDE_BASELINE, error), true,
                      error))
        return fail_within(error, "--reference: ");
    for (size_t i = 0; i < options->noise.count; i++) {
        struct run *run = input_open(inputs, options->noise.items[i], SIDE_BASELINE, error);
        if (!evidence_add(evidence, run, false, error))
            return fail_within(error, "--noise: ");
    }
    if (options->initial &&
        !(evidence->initial = input_open(inputs, options->initial, SIDE_BASELINE, error)))
        return fail_within(error, "--initial: ");
    return true;
}
