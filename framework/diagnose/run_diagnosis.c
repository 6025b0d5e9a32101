#include "framework/diagnose/run_diagnosis.h"

#include "framework/diagnose/factor.h"
#include "framework/diagnose/proposal.h"
#include "framework/diagnose/tally.h"
#include "framework/measure/scan/ranking.h"

#include <stdlib.h>
#include <string.h>

/* A factor below one tensor's noise needs this many tensors to agree on it. */
enum { FEWEST_SHARING = 12, FEWEST_FOR_NOISE_TEST = 384, FEWEST_SHOWING_NOISE = 4 };

bool has_kind(const struct tensor_result *result, enum diagnosis_kind kind)
{
    bool needs_metrics = kind == DIAGNOSIS_SCALE || kind == DIAGNOSIS_ROUNDING;
    return result->diagnosis.kind == kind && (result->metrics || !needs_metrics);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? values[count / 2] : 0;
}

static double rms_of(const struct tensor_result *result, double norm)
{
    return norm / sqrt((double)result->metrics->elements);
}

/* Of the floating-point tensors. Counts, indices and hashes of text have no rounding to explain. */
static double typical_size(struct run_diagnosis *run)
{
    size_t count = 0;
    for (const struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++)
        if (result->metrics && result->metrics->baseline_max > 0 &&
            dtype_epsilon(result->dtype) > 0)
            run->scratch[count++] = rms_of(result, result->metrics->baseline_norm);
    return median_of(run->scratch, count);
}

/* Some gradients are zero in exact arithmetic. Two honest runs then share nothing, or only the few
 * bits that the cancellation has left. */
static bool holds_only_noise(const struct run_diagnosis *run, const struct tensor_result *result,
                             double typical)
{
    const struct metrics *metrics = result->metrics;
    bool is_short = has_kind(result, DIAGNOSIS_PRECISION);
    return metrics && (is_short || has_kind(result, DIAGNOSIS_UNEXPLAINED)) &&
           metrics->rel_norm > (is_short ? dtype_epsilon(PARITY_BF16) : 0.25) &&
           rms_of(result, fmax(metrics->baseline_norm, metrics->difference_norm)) <=
               tensor_noise(run->input, result).scatter * typical;
}

bool is_borderline(const struct run_diagnosis *run, const struct tensor_result *result)
{
    return result->metrics && has_kind(result, DIAGNOSIS_UNEXPLAINED) &&
           result->metrics->rel_norm <= 2 * tensor_noise(run->input, result).scatter;
}

/* Sets the roles from the present diagnoses. */
static void assign_roles(struct run_diagnosis *run, double typical)
{
    size_t bugs = 0, borderline = 0, noisy = 0;
    for (size_t i = 0; i < run->count; i++)
        noisy += holds_only_noise(run, &run->tensors[i], typical);
    /* Many tiny tensors are a kind of their own, such as Adam's second moments. */
    if (noisy > 1 && 8 * noisy > run->count)
        typical = 0;
    for (size_t i = 0; i < run->count; i++) {
        const struct tensor_result *result = &run->tensors[i];
        bool matching =
            result->status == VERDICT_PASS || result->weak || has_kind(result, DIAGNOSIS_ROUNDING);
        bool aside = result->status == VERDICT_SKIP || holds_only_noise(run, result, typical);
        run->roles[i] = aside ? ROLE_IGNORED : matching ? ROLE_MATCHING : ROLE_DIVERGING;
        bugs += diagnosis_is_bug(result->diagnosis.kind);
        borderline += run->roles[i] == ROLE_DIVERGING && is_borderline(run, result);
    }
    /* A few tensors a little above the usual noise should not hide a plain defect. */
    for (size_t i = 0; i < run->count && bugs > 0 && 8 * borderline <= run->count; i++)
        if (run->roles[i] == ROLE_DIVERGING && is_borderline(run, &run->tensors[i]))
            run->roles[i] = ROLE_IGNORED;
}

static bool is_open(const struct tensor_result *result)
{
    return result->status == VERDICT_FAIL && !result->weak && result->metrics &&
           isfinite(result->metrics->scale) && isfinite(result->metrics->rel_norm) &&
           (!diagnosis_is_bug(result->diagnosis.kind) || has_kind(result, DIAGNOSIS_SCALE));
}

/* The share of the norm that `factor` leaves. */
static double rest_beside(const struct tensor_result *result, double factor)
{
    double own = result->metrics->scale, error = result->metrics->rel_norm;
    return sqrt(fmax(error * error - (own - 1) * (own - 1), 0) + (own - factor) * (own - factor));
}

/* Whether `factor` leaves no more than noise, and is nearer to the tensor's own than 1 is. */
static bool fits_factor(const struct run_diagnosis *run, const struct tensor_result *result,
                        double factor)
{
    return fabs(result->metrics->scale - factor) < fabs(factor - 1) / 2 &&
           rest_beside(result, factor) <=
               fmax(tensor_noise(run->input, result).scatter * fabs(factor),
                    1e-7 * result->metrics->rel_norm);
}

/* One plainly scaled tensor may lie at the edge of those that fit its factor. */
static double middle_of_fitting(struct run_diagnosis *run, double factor)
{
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++)
        if (is_open(&run->tensors[i]) && fits_factor(run, &run->tensors[i], factor))
            run->scratch[count++] = run->tensors[i].metrics->scale;
    return count >= FEWEST_SHARING ? median_of(run->scratch, count) : factor;
}

/* The factor of the tensors that are plainly scaled, or one that nearly all failing tensors share.
 * 1 if there is none. */
static double common_factor(struct run_diagnosis *run)
{
    size_t count = 0, agreeing = 0;
    for (size_t i = 0; i < run->count; i++)
        if (has_kind(&run->tensors[i], DIAGNOSIS_SCALE))
            run->scratch[count++] = run->tensors[i].metrics->scale;
    double plain_factor = count ? middle_of_fitting(run, median_of(run->scratch, count)) : 1;
    count = 0;
    for (size_t i = 0; i < run->count; i++)
        if (is_open(&run->tensors[i]) && run->roles[i] != ROLE_IGNORED)
            run->scratch[count++] = run->tensors[i].metrics->scale;
    double factor = median_of(run->scratch, count);
    for (const struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++)
        agreeing += is_open(result) && fits_factor(run, result, factor) &&
                    fabs(factor - 1) > tensor_noise(run->input, result).bias;
    return agreeing >= FEWEST_SHARING && 4 * agreeing >= 3 * count ? factor : plain_factor;
}

static void adopt_factor(struct run_diagnosis *run, double factor)
{
    struct test_result *test = run->input->test;
    struct diagnosis shared = {0};
    for (struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++) {
        if (!is_open(result) || has_kind(result, DIAGNOSIS_SCALE) ||
            !fits_factor(run, result, factor))
            continue;
        if (!shared.kind) {
            double doubt = tensor_noise(run->input, result).epsilon / 2 + 1e-7;
            shared.kind = DIAGNOSIS_SCALE;
            shared.text = arena_format(
                &test->arena, "The candidate is %#.*g × the baseline, as in other tensors.",
                factor_digits(factor), factor);
            shared.hint = factor_meaning(factor, doubt, &run->input->ranks, &test->arena).hint;
            figures_add(&shared.evidence, &test->arena,
                        (struct figure){.key = "factor", .number = factor});
            figures_add(&shared.evidence, &test->arena,
                        (struct figure){.key = "strength", .number = fabs(factor - 1)});
        }
        result->diagnosis = shared;
    }
}

/* A small bug, many layers on, can pass for TF32's noise in a tensor here and there. */
static void retract_stray_tf32(struct run_diagnosis *run)
{
    size_t testable = 0, noisy = 0;
    for (size_t i = 0; i < run->count; i++) {
        const struct tensor_result *result = &run->tensors[i];
        bool is_noisy = figures_find(&result->diagnosis.evidence, "scatter");
        if (run->roles[i] != ROLE_DIVERGING || !result->metrics ||
            (result->metrics->elements < FEWEST_FOR_NOISE_TEST && !is_noisy))
            continue;
        if (testable++ == 0 && is_noisy && run->input->test->ordered)
            return;
        noisy += is_noisy;
    }
    for (struct tensor_result *result = run->tensors; result < run->tensors + run->count; result++)
        if (3 * noisy < 2 * testable && result->metrics &&
            figures_find(&result->diagnosis.evidence, "scatter"))
            result->diagnosis = unexplained(arena_format(
                &run->input->test->arena, "The difference is %.2g of the norm, and spread evenly.",
                result->metrics->rel_norm));
}

/* What was seen stays true. */
static void retract(struct tensor_result *result, const char *hint)
{
    result->diagnosis.kind = DIAGNOSIS_UNEXPLAINED;
    result->diagnosis.hint = hint;
}

static bool is_ordinary_outlier(const struct tensor_result *result)
{
    const struct figure *size = figures_find(&result->diagnosis.evidence, "size");
    return result->metrics && size && size->text && strcmp(size->text, "ordinary") == 0;
}

/* As a weight does when the sign of its update changes. One step of a bf16 term looks like a
 * flipped bit. In a narrow dtype a sum that cancels can be off severalfold, and fit a flip by
 * chance. */
static bool jumps_slightly(const struct run_diagnosis *run, const struct tensor_result *result)
{
    struct extreme at = result->metrics->max_abs;
    bool is_flip = figures_find(&result->diagnosis.evidence, "bit");
    if (tensor_noise(run->input, result).epsilon >= dtype_epsilon(PARITY_F16))
        return !is_flip || fabs(log(at.candidate / at.baseline)) < log(3);
    double size = fmax(fabs(at.baseline), rms_of(result, result->metrics->baseline_norm));
    return at.value <= (is_flip ? dtype_epsilon(PARITY_BF16) : 0.25) * size;
}

/* A stray write hits one tensor. Elements of ordinary size that jump in several may have been
 * tipped over a threshold by rounding; and so may an index or a slight jump, if there is noise
 * around. */
static void retract_tipped_outliers(struct run_diagnosis *run)
{
    double outliers = 0, differing = 0;
    for (const struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++) {
        outliers += is_ordinary_outlier(result);
        differing += result->metrics ? (double)result->metrics->differing : 0;
    }
    for (struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++) {
        const struct figure *count = figures_find(&result->diagnosis.evidence, "count");
        if (is_ordinary_outlier(result) && count && differing > count->number &&
            (outliers > 1 || dtype_epsilon(result->dtype) == 0 || jumps_slightly(run, result)))
            retract(result, "Rounding can do this at a threshold: a sign, a ReLU, an argmax.");
    }
}

/* What a failing tensor without a pattern shows of the noise: all that its own factor leaves. Where
 * that is more than rounding, it may take any shape, and counts twice. */
static double noise_shown(const struct run_diagnosis *run, size_t i)
{
    const struct tensor_result *result = &run->tensors[i];
    if (!is_open(result) || has_kind(result, DIAGNOSIS_SCALE) ||
        (run->roles[i] == ROLE_IGNORED && !is_borderline(run, result)))
        return 0;
    double rest = rest_beside(result, result->metrics->scale);
    return rest > tensor_noise(run->input, result).scatter ? 2 * rest : rest;
}

/* Half as much again as the worst of the first `count` tensors should show, by the law in
 * stands_out. It is told from the worst eighth, so that a few other defects hide nothing. */
static double reach_of_noise(struct run_diagnosis *run, size_t count)
{
    size_t worst = count / 8 > FEWEST_SHOWING_NOISE ? count / 8 : FEWEST_SHOWING_NOISE;
    for (size_t i = 0; i < count; i++)
        run->scratch[i] = noise_shown(run, i);
    qsort(run->scratch, count, sizeof *run->scratch, compare_doubles);
    return count < worst ? 0 : 1.5 * run->scratch[count - worst] * pow((double)worst, 0.25);
}

/* Tensors of one kind add up as independent trials do. The first to diverge may be the cause of all
 * that follows, so only what comes before counts against it. Replicas that were never reduced also
 * move those that are computed from them. */
static void retract_insignificant(struct run_diagnosis *run, double typical)
{
    assign_roles(run, typical);
    double reach = reach_of_noise(run, run->count), alike[DIAGNOSIS_KIND_COUNT] = {0};
    for (size_t i = 0; i < run->count; i++)
        alike[run->tensors[i].diagnosis.kind]++;
    const struct tensor_result *first = run->input->test->ordered ? count_kinds(run).first : NULL;
    for (size_t i = 0; i < run->count; i++) {
        struct tensor_result *result = &run->tensors[i];
        enum diagnosis_kind kind = result->diagnosis.kind;
        const struct figure *strength = figures_find(&result->diagnosis.evidence, "strength");
        double least = (result == first ? reach_of_noise(run, i) : reach) / sqrt(alike[kind]);
        if (diagnosis_is_bug(kind) &&
            (run->roles[i] == ROLE_IGNORED || (strength && strength->number < least) ||
             (kind == DIAGNOSIS_NONDETERMINISTIC && alike[DIAGNOSIS_UNREDUCED] > 0)))
            retract(result, "It may be chance, or follow from other differences in the run.");
    }
}

void revise_diagnoses(struct run_diagnosis *run)
{
    double typical = typical_size(run);
    assign_roles(run, typical);
    retract_stray_tf32(run);
    retract_tipped_outliers(run);
    retract_insignificant(run, typical);
    /* A chance factor must not be lent to others, and one that many share may be chance too. */
    adopt_factor(run, common_factor(run));
    retract_insignificant(run, typical);
    assign_roles(run, typical);
    for (size_t i = 0; i < run->count; i++) {
        struct tensor_result *result = &run->tensors[i];
        if (run->roles[i] == ROLE_IGNORED && result->status == VERDICT_FAIL &&
            !is_borderline(run, result))
            propose_floor(result, &run->input->test->arena);
        else
            propose_integers(result, &run->input->test->arena);
    }
}
