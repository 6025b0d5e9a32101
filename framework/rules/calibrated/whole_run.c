#include "framework/rules/calibrated/by_step.h"

#include <math.h>

/* Noise above either of these is more than rounding is likely to make. */
static const double LOUD_IN_EPS = 1000, LOUD_SHARE = 0.1;

/* In how many tensors a run differs from the baseline, and by how much. */
struct run_counts {
    size_t with_signal, differing, loud, mostly_noise, nearer;
};

/* A tensor that failed before the rule saw it, as for a NaN, may well have ordinary noise. */
static struct run_counts count_tensors(const struct test_result *test, size_t run)
{
    struct run_counts counts = {0};
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_noise_summary *memo = test->tensors.items[i].memo;
        bool is_unseen = !memo && test->tensors.items[i].status == VERDICT_FAIL;
        counts.differing += is_unseen || (memo && memo->runs[run].level > 0);
        counts.with_signal += is_unseen;
        if (!memo || memo->magnitude == 0)
            continue;
        double share = memo->runs[run].level / memo->magnitude;
        counts.with_signal++;
        counts.loud += share > fmin(LOUD_IN_EPS * memo->epsilon, LOUD_SHARE);
        counts.mostly_noise += share > MOSTLY_NOISE;
        counts.nearer += memo->is_nearer;
    }
    return counts;
}

static bool is_loud(struct run_counts counts)
{
    return counts.loud > counts.with_signal / 2;
}

static bool check_run(const struct evidence *evidence, size_t run, struct run_counts counts,
                      struct test_result *test, parity_error *error)
{
    const char *role = evidence_role(evidence, run), *source = evidence->runs[run]->source;
    if (counts.mostly_noise > counts.with_signal / 2)
        return fail(error, PARITY_BAD_FILE,
                    "%s %s differs from the baseline about as much as zeros would, in %zu of %zu "
                    "tensors, so it shows nothing about rounding; make it from the baseline's "
                    "weights, inputs and seed",
                    role, source, counts.mostly_noise, counts.with_signal);
    if (!counts.differing && (!evidence->is_from_fixture || evidence_is_reference(evidence, run)))
        test_warn(test, "%s %s has the baseline's values, so it shows no noise", role, source);
    return true;
}

static bool check_runs(const struct evidence *evidence, struct test_result *test,
                       parity_error *error)
{
    bool any_differs = false, perturbed_differs = false, any_loud = false;
    for (size_t k = 0; k < evidence->count; k++) {
        struct run_counts counts = count_tensors(test, k);
        if (!check_run(evidence, k, counts, test, error))
            return false;
        any_loud |= is_loud(counts);
        any_differs |= counts.differing > 0;
        perturbed_differs |= counts.differing > 0 && !evidence_is_reference(evidence, k);
    }
    if (any_loud)
        test_warn(test,
                  "the noise in most tensors is larger than rounding suggests; check that the "
                  "reference and noise runs have the baseline's inputs, and state the compute "
                  "dtype if it is narrower than the tensors'");
    if (evidence->is_from_fixture && evidence->count > evidence->has_reference &&
        !perturbed_differs)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "perturbing the inputs changed nothing; draw them with parity_normal or "
                    "parity_uniform, or pass them to parity_perturb, and check .compute");
    return any_differs ||
           fail(error, PARITY_BAD_FILE,
                "`calibrated` found no noise: every reference and noise run has the baseline's "
                "values; perturb their inputs or widen their dtype, or judge by `bitwise`");
}

/* A reference rightly stands alone where the baseline is the least accurate run, but not by more
 * than rounding can do. */
static bool may_hold_a_bug(const struct evidence *evidence, const struct test_result *test,
                           size_t run)
{
    return evidence_is_reference(evidence, run) ? is_loud(count_tensors(test, run))
                                                : !evidence->is_from_fixture;
}

/* A ReLU that flips makes an outlier of a perturbed run. If it flips in the baseline, it makes one
 * of the reference, and most of a correct candidate is nearer to that. */
static bool is_likely_honest(const struct evidence *evidence, const struct test_result *test,
                             size_t run)
{
    struct run_counts counts = count_tensors(test, run);
    return evidence_is_reference(evidence, run) ? counts.nearer > counts.with_signal / 2
                                                : evidence->is_perturbed;
}

static void warn_of_excuse(const struct evidence *evidence, size_t run, struct test_result *test)
{
    test->unchecked = arena_format(
        &test->arena, "some tensors pass only thanks to %s %s, which is far from the other runs",
        evidence_role(evidence, run), evidence->runs[run]->source);
    test_warn(test, "%s; --strict fails that", test->unchecked);
}

/* A doubtful pass leaves the run without a verdict, unless it fails in any case. */
static bool refuse_excuses(const struct evidence *evidence, size_t run, bool excuses_many,
                           struct test_result *test, parity_error *error)
{
    bool decisive = !test_has_failing_tensor(test);
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        const struct tensor_noise_summary *memo = tensor->memo;
        if (!memo || !memo->runs[run].excuse || tensor->status != VERDICT_PASS)
            continue;
        evidence_refuse_excuse(evidence, run, memo->runs[run].excuse, error);
        if (decisive) {
            tensor->status = VERDICT_ERROR;
            tensor->message = arena_string(&test->arena, error->message);
            return fail_within(error, "%s: ", tensor->name);
        }
        test_warn(test, "%s: %s", tensor->name, error->message);
    }
    return !decisive || !excuses_many ||
           evidence_refuse_excuse(evidence, run,
                                  "its tensors are noisier or more biased than in those", error);
}

static bool measured_any(const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].memo)
            return true;
    return false;
}

/* Bit k of `suspects` is set if run k may hold a bug. */
static bool check_evidence(const struct evidence *evidence, struct test_result *test,
                           unsigned *suspects, parity_error *error)
{
    struct step_range first = by_step_first_noisy(evidence, test);
    size_t count = test_narrow(test, first);
    bool ok = check_runs(evidence, test, error);
    for (size_t k = 0; k < evidence->count; k++)
        *suspects |= (unsigned)may_hold_a_bug(evidence, test, k) << k;
    test_widen(test, first, count);
    return ok;
}

bool whole_run_judge(const struct evidence *evidence, struct test_result *test, parity_error *error)
{
    unsigned suspects = 0, excusers;
    if (!measured_any(test))
        return true;
    if (!check_evidence(evidence, test, &suspects, error) ||
        !by_step_judge(evidence, test, &suspects, &excusers, error))
        return false;
    if (test_has_steps(test) && test_has_failing_tensor(test))
        return true; /* the steps after a failure would bring any number of warnings */
    for (size_t k = 0; k < evidence->count; k++) {
        if (!(suspects >> k & 1))
            continue;
        if (is_likely_honest(evidence, test, k))
            warn_of_excuse(evidence, k, test);
        else if (!refuse_excuses(evidence, k, excusers >> k & 1, test, error))
            return false;
    }
    return true;
}
