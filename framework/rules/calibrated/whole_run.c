#include "framework/rules/calibrated/whole_run.h"

#include "framework/rules/rule.h"

#include <math.h>
#include <stdlib.h>

/* A median speaks for a run from this many tensors up, each of at least as many values. */
enum { FEWEST = 8 };

/* A tensor with a larger share of noise says nothing about scale. */
static const double MOSTLY_NOISE = 0.25;

/* The limits on medians. A factor such as 1/3, rounded to the dtype, is an honest bias of up to
 * half an eps; two of them are allowed for. */
static const double MOST_EXCESS = 1.3, MOST_BIAS_IN_EPS = 1, MOST_BIAS_IN_NOISE = 3;

/* For a run of the evidence: its median excess, and how far beyond a candidate's its bias is. */
static const double OUTLIER_EXCESS = 4, OUTLIER_BIAS = 2;

/* Noise above either of these is more than rounding is likely to make. */
static const double LOUD_IN_EPS = 1000, LOUD_SHARE = 0.1;

struct reading {
    bool differs, votes;
    double excess;         /* the difference over the noise of the others, and over the allowance */
    double bias;           /* the scale error in eps, over the allowance */
    double excess_without; /* the candidate's, if this run were left out */
};

struct tensor_noise_summary {
    const char *excuse;
    double loudness; /* above 1 for loud noise */
    struct reading subjects[];
};

const struct tensor_noise_summary *
tensor_noise_summary_create(const struct evidence *evidence, const struct difference_stats *stats,
                            const struct noise_settings *settings, const char *excuse,
                            struct arena *arena)
{
    size_t size =
        sizeof(struct tensor_noise_summary) + (evidence->count + 1) * sizeof(struct reading);
    struct tensor_noise_summary *memo = arena_alloc(arena, 1, size);
    if (memo && excuse)
        memo->excuse = arena_string(arena, excuse);
    for (size_t k = 0; memo && k <= evidence->count; k++) {
        struct noise noise = noise_estimate(evidence, stats, settings, k);
        double share = noise.level / stats->magnitude;
        memo->subjects[k] = (struct reading){
            .differs = stats->level[k] > 0,
            .votes = noise.tested >= FEWEST && share < MOSTLY_NOISE,
            .excess = stats->level[k] / noise.level / noise.allowance,
            .bias = stats->scale[k] / noise.epsilon / noise.allowance,
            .excess_without = stats->level[evidence->count] / noise.level / noise.allowance};
        if (k == evidence->count)
            memo->loudness = share / fmin(LOUD_IN_EPS * noise.epsilon, LOUD_SHARE);
    }
    return memo;
}

enum figure_kind { EXCESS, BIAS, EXCESS_WITHOUT };

struct whole_run {
    const struct evidence *evidence;
    struct test_result *test;
    double *values; /* room for one for each tensor */
};

/* A tensor with the baseline's values has no vote: it would hide the others. */
static bool vote_of(const struct tensor_result *tensor, size_t subject, enum figure_kind kind,
                    double *vote)
{
    const struct tensor_noise_summary *memo = tensor->memo;
    if (!memo || !memo->subjects[subject].votes)
        return false;
    const struct reading *reading = &memo->subjects[subject];
    *vote = kind == BIAS     ? reading->bias
            : kind == EXCESS ? reading->excess
                             : reading->excess_without;
    return !isnan(*vote) && (kind == EXCESS_WITHOUT ? *vote > 0 : reading->differs);
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* 0 with too few votes. */
static double median(const struct whole_run *run, size_t subject, enum figure_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < run->test->tensors.count; i++)
        count += vote_of(&run->test->tensors.items[i], subject, kind, &run->values[count]);
    qsort(run->values, count, sizeof *run->values, by_value);
    return count < FEWEST ? 0 : run->values[count / 2];
}

static double bias_limit(const struct whole_run *run, size_t left_out)
{
    double limit = MOST_BIAS_IN_EPS;
    for (size_t k = 0; k < run->evidence->count; k++)
        if (k != left_out)
            limit = fmax(limit, MOST_BIAS_IN_NOISE * fabs(median(run, k, BIAS)));
    return limit;
}

static bool differs_anywhere(const struct test_result *test, size_t subject)
{
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_noise_summary *memo = test->tensors.items[i].memo;
        if (memo && memo->subjects[subject].differs)
            return true;
    }
    return false;
}

static bool count_noisy_runs(const struct whole_run *run, size_t *noisy_runs, parity_error *error)
{
    const struct evidence *evidence = run->evidence;
    struct test_result *test = run->test;
    *noisy_runs = 0;
    for (size_t k = 0; k < evidence->count; k++) {
        if (differs_anywhere(test, k))
            ++*noisy_runs;
        else if (!evidence->is_perturbed || evidence_is_reference(evidence, k))
            lines_add(&test->warnings, &test->arena,
                      "%s %s has the baseline's values, so it shows no noise",
                      evidence_role(evidence, k), evidence->runs[k]->source);
    }
    bool reference_only = *noisy_runs == (evidence->has_reference && differs_anywhere(test, 0));
    if (evidence->is_perturbed && evidence->count > evidence->has_reference && reference_only)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "perturbing the inputs changed nothing; draw them with parity_normal or "
                    "parity_uniform, or pass them to parity_perturb, and check .compute");
    return *noisy_runs > 0 ||
           fail(error, PARITY_BAD_FILE,
                "`calibrated` found no noise: every reference and noise run has the baseline's "
                "values; perturb their inputs or widen their dtype, or judge by `bitwise`");
}

static bool refuse_outliers(const struct whole_run *run, parity_error *error)
{
    const struct evidence *evidence = run->evidence;
    for (size_t k = 0; k < evidence->count; k++) {
        double excess = median(run, k, EXCESS), bias = fabs(median(run, k, BIAS));
        if (excess > OUTLIER_EXCESS || bias > OUTLIER_BIAS * bias_limit(run, k))
            return fail(error, PARITY_BAD_FILE,
                        "%s %s is an outlier: most tensors differ %.3g times as much as in the "
                        "other runs, and in scale by %.3g eps; leave it out, or add runs like it",
                        evidence_role(evidence, k), evidence->runs[k]->source, excess, bias);
    }
    return true;
}

static bool all_passed(const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].status == VERDICT_FAIL)
            return false;
    return true;
}

/* As leave_one_out.h does for one tensor. */
static bool refuse_excuses(const struct whole_run *run, parity_error *error)
{
    const struct evidence *evidence = run->evidence;
    double bias = fabs(median(run, evidence->count, BIAS));
    for (size_t k = 0; k < evidence->count; k++) {
        double most_bias = bias_limit(run, k);
        bool fails = median(run, k, EXCESS) > MOST_EXCESS || fabs(median(run, k, BIAS)) > most_bias;
        if (evidence_may_hold_a_bug(evidence, k) && fails &&
            (median(run, k, EXCESS_WITHOUT) > MOST_EXCESS || bias > most_bias))
            return evidence_refuse_excuse(
                evidence, k, "most tensors are noisier or more biased than in those", error);
    }
    return true;
}

/* A doubtful pass leaves the run without a verdict, unless it fails in any case. */
static bool weigh_excused_tensors(struct test_result *test, parity_error *error)
{
    bool decisive = all_passed(test);
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        const struct tensor_noise_summary *memo = tensor->memo;
        if (!memo || !memo->excuse || tensor->status != VERDICT_PASS)
            continue;
        if (decisive) {
            tensor->status = VERDICT_ERROR;
            tensor->message = memo->excuse;
            return fail(error, PARITY_BAD_FILE, "%s: %s", tensor->name, memo->excuse);
        }
        lines_add(&test->warnings, &test->arena, "%s: %s", tensor->name, memo->excuse);
    }
    return true;
}

static void warn_of_loud_noise(struct test_result *test)
{
    size_t loud = 0, all = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_noise_summary *memo = test->tensors.items[i].memo;
        all += memo != NULL;
        loud += memo && memo->loudness > 1 && isfinite(memo->loudness);
    }
    if (loud > all / 2)
        lines_add(&test->warnings, &test->arena,
                  "the noise in most tensors is larger than rounding suggests; check that the "
                  "reference and noise runs have the baseline's inputs, and state the compute "
                  "dtype if it is narrower than the tensors'");
}

/* Fails the tensors that carry the median past its limit. */
static void hold_to(const struct whole_run *run, enum figure_kind kind, double limit)
{
    size_t candidate = run->evidence->count;
    double middle = median(run, candidate, kind), vote;
    if (fabs(middle) <= limit)
        return;
    const char *message = arena_format(
        &run->test->arena,
        kind == BIAS ? "most tensors share a scale error: the median is %.3g eps, above %.3g"
                     : "most tensors are noisy: the median is %.3g times the noise, above %.3g",
        fabs(middle), limit);
    for (size_t i = 0; i < run->test->tensors.count; i++) {
        struct tensor_result *tensor = &run->test->tensors.items[i];
        if (tensor->status != VERDICT_PASS || !vote_of(tensor, candidate, kind, &vote) ||
            vote * copysign(1, middle) <= limit)
            continue;
        rule_decide(tensor, kind == BIAS ? CRITERION_SHARED_SCALE : CRITERION_SHARED_NOISE,
                    fabs(middle), limit);
        tensor->message = message;
        tensor->weak = tensor->loosened = false;
    }
}

static bool measured_any(const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].memo)
            return true;
    return false;
}

bool whole_run_judge(const struct evidence *evidence, struct test_result *test, parity_error *error)
{
    if (!measured_any(test))
        return true;
    struct whole_run run = {evidence, test, calloc(test->tensors.count + 1, sizeof(double))};
    if (!run.values)
        return fail_no_memory(error);
    size_t noisy_runs;
    bool ok = count_noisy_runs(&run, &noisy_runs, error) &&
              (noisy_runs < 2 || refuse_outliers(&run, error));
    if (ok) {
        warn_of_loud_noise(test);
        hold_to(&run, BIAS, bias_limit(&run, evidence->count));
        hold_to(&run, EXCESS, MOST_EXCESS);
        ok = weigh_excused_tensors(test, error) &&
             (noisy_runs < 2 || !all_passed(test) || refuse_excuses(&run, error));
    }
    free(run.values);
    return ok;
}
