#include "runner/cases/given_evidence.h"

#include "framework/tensor/dtype.h"

const struct flag evidence_command_flags[] = {
    {"reference-command", "COMMAND", FLAG_TEXT, offsetof(struct given_evidence, reference_command),
     "writes the --reference to {out}", 0},
    {"noise-command", "COMMAND", FLAG_LIST, offsetof(struct given_evidence, noise_commands),
     "writes a --noise run to {out}", 0},
    {0},
};

static size_t count_runs(const struct given_evidence *given)
{
    size_t noise = given->files.noise.count + given->noise_commands.count;
    return given->files.reference || given->reference_command ? noise + 1 : noise;
}

bool given_evidence_shows_noise(const struct given_evidence *given)
{
    return count_runs(given) > 0;
}

bool given_evidence_check(const struct given_evidence *given, parity_error *error)
{
    struct evidence stated = {.is_perturbed = given->files.perturbed};
    if (given->files.reference && given->reference_command)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "there is one reference; give --reference or --reference-command");
    if (count_runs(given) > EVIDENCE_MOST_RUNS)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` takes at most %d runs beside the baseline; drop some",
                    EVIDENCE_MOST_RUNS);
    if (given->files.compute && !dtype_parse(given->files.compute, &stated.compute, error))
        return fail_within(error, "--compute: ");
    return judging_expect_evidence(&stated, false, given_evidence_shows_noise(given), NULL, error);
}
