/* One cause for a whole test. */
#include "framework/diagnose/run_diagnosis.h"

#include "framework/base/text.h"
#include "framework/diagnose/diagnose.h"
#include "framework/diagnose/factor.h"
#include "framework/diagnose/tally.h"

#include <string.h>

static const char CALIBRATE[] =
    "The `calibrated` rule measures the noise of this very computation.";

static void add_text(struct test_result *test, const char *key, const char *text)
{
    if (text)
        figures_add(&test->diagnosis.evidence, &test->arena,
                    (struct figure){.key = key, .kind = FIGURE_TEXT, .text = text});
}

static size_t count_near(const struct run_diagnosis *run, double factor, bool scaled_only)
{
    size_t near = 0;
    for (size_t i = 0; i < run->count; i++) {
        const struct tensor_result *result = &run->tensors[i];
        if (run->roles[i] != ROLE_DIVERGING || !result->metrics)
            continue;
        double own = result->metrics->scale, error = result->metrics->rel_norm;
        bool is_scaled =
            has_kind(result, DIAGNOSIS_SCALE) || (!scaled_only && 0.9 * error <= fabs(own - 1));
        near += is_scaled && fabs(own - factor) <= fmin(fabs(factor - 1) / 2, fabs(factor) / 16);
    }
    return near;
}

/* The median, if most diverging tensors are scaled by about as much; else 0. */
static double shared_factor(struct run_diagnosis *run, size_t diverging)
{
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++)
        if (run->roles[i] == ROLE_DIVERGING && has_kind(&run->tensors[i], DIAGNOSIS_SCALE))
            run->scratch[count++] = run->tensors[i].metrics->scale;
    double factor = median_of(run->scratch, count);
    return count > 1 && 4 * count_near(run, factor, true) >= 3 * diverging ? factor : 0;
}

/* The scaled tensor that speaks best for the others. */
static const struct tensor_result *nearest_to(const struct run_diagnosis *run, double factor)
{
    const struct tensor_result *best = NULL;
    for (const struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++)
        if (figures_find(&result->diagnosis.evidence, "residual") &&
            has_kind(result, DIAGNOSIS_SCALE) &&
            (!best || fabs(result->metrics->scale - factor) < fabs(best->metrics->scale - factor)))
            best = result;
    return best;
}

static void take_over(struct test_result *test, const struct diagnosis *from, double factor)
{
    test->diagnosis = (struct diagnosis){
        .kind = from->kind, .later_kind = from->later_kind, .text = from->text, .hint = from->hint};
    for (size_t i = 0; i < from->evidence.count; i++) {
        struct figure figure = from->evidence.items[i];
        figure.number = factor != 0 && strcmp(figure.key, "factor") == 0 ? factor : figure.number;
        figures_add(&test->diagnosis.evidence, &test->arena, figure);
    }
}

static void append_diverging(struct text *text, size_t count, const char *pattern,
                             const char *layers)
{
    if (pattern && strcmp(pattern, "*grad*") == 0)
        text_append(text, "Gradients");
    else if (pattern)
        text_format(text, "%zu tensors named %s", count, pattern);
    else
        text_format(text, "%zu tensors", count);
    if (layers)
        text_format(text, " (%s)", layers);
}

static void append_matching(struct text *text, const struct run_diagnosis *run,
                            const struct tally *tally)
{
    const char *names = matching_names(run), *how = tally->rounding ? " up to rounding" : "";
    if (names)
        text_format(text, "; %s %s%s", names, tally->matching > 1 ? "match" : "matches", how);
    else if (tally->matching)
        text_format(text, "; %zu others match%s", tally->matching, how);
    text_append(text, ".");
}

static void conclude_from_diverging(struct run_diagnosis *run, const struct tally *tally,
                                    const struct tensor_result *leader)
{
    struct test_result *test = run->input->test;
    double factor = has_kind(leader, DIAGNOSIS_SCALE) ? shared_factor(run, tally->diverging) : 0;
    const struct tensor_result *typical = factor != 0 ? nearest_to(run, factor) : NULL;
    take_over(test, &(typical ? typical : leader)->diagnosis, factor);
    if (tally->borderline == tally->diverging && tally->rounding > tally->diverging) {
        test->diagnosis.text = arena_format(
            &test->arena,
            "%zu tensors differ as rounding would, and %zu by a little more, in no known pattern.",
            tally->rounding, tally->diverging);
        test->diagnosis.hint = CALIBRATE;
        return;
    }
    if (tally->diverging == 1) {
        if (run->count > 1 && leader->diagnosis.text)
            test->diagnosis.text =
                arena_format(&test->arena, "Only %s differs%s%c %s", leader->name,
                             tally->failing > 1 ? " by more than noise" : "",
                             leader->metrics ? '.' : ':', leader->diagnosis.text);
        return;
    }
    const char *pattern = diverging_pattern(run, leader), *layers = diverging_layers(run, leader);
    struct text text = {0};
    append_diverging(&text, tally->diverging, pattern, layers);
    size_t near = factor != 0 ? count_near(run, factor, false) : 0;
    if (near && near < tally->diverging)
        text_format(&text, " differ, and %zu of them", near);
    if (factor != 0)
        text_format(&text, " are %#.*g × the baseline", factor_digits(factor), factor);
    else
        text_append(&text, " differ");
    append_matching(&text, run, tally);
    if (factor == 0 && leader->diagnosis.text)
        text_format(&text, "\n%s %s: %s",
                    test->ordered                                 ? "First to diverge is"
                    : leader == tally->largest && leader->metrics ? "The largest difference is in"
                                                                  : "In",
                    leader->name, leader->diagnosis.text);
    test->diagnosis.text = text_move_to_arena(&text, &test->arena);
    add_text(test, "names", pattern);
    add_text(test, "layers", layers);
}

/* A bug a little above the noise also leaves each tensor looking like rounding, but lifts them all.
 */
static void conclude_from_rounding(struct run_diagnosis *run, const struct tally *tally,
                                   const struct tensor_result *leader)
{
    struct test_result *test = run->input->test;
    size_t count = 0;
    for (const struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++)
        if (has_kind(result, DIAGNOSIS_ROUNDING))
            run->scratch[count++] =
                result->metrics->rel_norm / tensor_noise(run->input, result).scatter;
    bool lifted = count >= 16 && median_of(run->scratch, count) > 0.4;
    take_over(test, &leader->diagnosis, 0);
    if (lifted || 2 * tally->rounding < tally->failing)
        test->diagnosis =
            (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED,
                               .text = lifted ? "No tensor shows a pattern, but most differ by "
                                                "more than rounding usually does."
                                              : "No tensor shows a pattern, but most that fail are "
                                                "tiny and unlike the baseline.",
                               .hint = CALIBRATE};
    else if (tally->failing > 1)
        test->diagnosis.text = arena_format(
            &test->arena, "%zu tensors differ as rounding would, by up to %.2g of the norm%s.",
            tally->rounding, difference_size(leader),
            tally->failing > tally->rounding
                ? arena_format(&test->arena, "; %zu more hold little but noise",
                               tally->failing - tally->rounding)
                : "");
}

/* A wrong loss can be off by less than a tensor's noise, and one number shows no pattern. If it is
 * the very first to fail and something unexplained follows, it is not cleared as rounding. */
static void doubt_early_scalar(struct run_diagnosis *run)
{
    struct test_result *test = run->input->test;
    struct tally tally = count_kinds(run);
    size_t i = 0;
    while (i < run->count && run->tensors[i].status != VERDICT_FAIL)
        i++;
    if (!test->ordered || tally.borderline == tally.diverging ||
        !has_kind(tally.first, DIAGNOSIS_UNEXPLAINED) ||
        !has_kind(&run->tensors[i], DIAGNOSIS_ROUNDING) || run->tensors[i].metrics->elements > 1)
        return;
    struct tensor_result *scalar = &run->tensors[i];
    struct usual_noise stored = usual_noise_of(scalar->dtype);
    if (scalar->metrics->rel_norm <= stored.scatter)
        return;
    run->roles[i] = ROLE_DIVERGING;
    scalar->diagnosis = unexplained(arena_format(
        &test->arena, "The difference is %.2g of its value; one number cannot tell why.",
        scalar->metrics->rel_norm));
}

struct tensor_result *conclude_test(struct run_diagnosis *run)
{
    struct test_result *test = run->input->test;
    doubt_early_scalar(run);
    struct tally tally = count_kinds(run);
    struct tensor_result *leader = NULL, *first = NULL;
    for (struct tensor_result *result = run->tensors; result < run->tensors + run->count;
         result++) {
        first = first || result->status != VERDICT_FAIL ? first : result;
        leader = has_kind(result, DIAGNOSIS_ROUNDING) ? larger_difference(leader, result) : leader;
    }
    if (!first)
        return NULL;
    if (tally.diverging) {
        first = leader = choose_leader(&tally, test->ordered);
        conclude_from_diverging(run, &tally, leader);
    } else if (leader) {
        conclude_from_rounding(run, &tally, leader);
    } else {
        take_over(test, &(leader = first)->diagnosis, 0);
    }
    add_text(test, test->ordered ? "first_to_diverge" : "tensor",
             test->ordered ? first->name : leader->name);
    return leader;
}
