#include "framework/rules/calibrated/leave_one_out.h"

/* A run that fails this many times over is refused, whatever the candidate is like. */
static const double OUTLIER = 3;

/* Judges a subject of the first test by all of its evidence but one run. */
static bool test_without(const struct noise_test *first, size_t left_out, size_t subject,
                         struct tensor_result *result, parity_error *error)
{
    struct evidence others = *first->evidence;
    struct noise_test test = {first->trial, &others, .settings = first->settings};
    others.count--;
    test.runs[0] = first->runs[0];
    for (size_t k = 0; k < others.count; k++) {
        others.runs[k] = first->evidence->runs[k + (k >= left_out)];
        test.runs[1 + k] = first->runs[1 + k + (k >= left_out)];
    }
    test.runs[1 + others.count] = first->runs[1 + subject];
    return noise_test_run(&test, result, error);
}

static bool test_noise_run(const struct noise_test *test, size_t run, bool candidate_passed,
                           parity_error *excuse, parity_error *error)
{
    const struct evidence *evidence = test->evidence;
    struct tensor_result own = {0}, candidate = {0};
    if (!test_without(test, run, run, &own, error))
        return false;
    if (own.status == VERDICT_PASS)
        return true;
    const char *finding = own.message ? own.message : "they would fail it";
    if (test->stats.noisy_runs > 1 && own.measured > OUTLIER * own.limit)
        return fail(error, PARITY_BAD_FILE,
                    "the noise run %s is an outlier among the other runs: %s; leave it out, or add "
                    "runs like it if it is correct",
                    evidence->runs[run]->source, finding);
    if (!candidate_passed || !evidence_may_hold_a_bug(evidence, run))
        return true;
    if (!test_without(test, run, evidence->count, &candidate, error))
        return false;
    if (candidate.status != VERDICT_PASS)
        evidence_refuse_excuse(evidence, run, finding, excuse);
    return true;
}

bool leave_one_out(const struct noise_test *test, bool candidate_passed, parity_error *excuse,
                   parity_error *error)
{
    const struct evidence *evidence = test->evidence;
    /* The baseline may be the least accurate run in some tensor, which only a reference shows. */
    for (size_t k = evidence->has_reference; evidence->count > 1 && k < evidence->count; k++)
        if (test->doubted[k] && !test_noise_run(test, k, candidate_passed, excuse, error))
            return false;
    return true;
}
