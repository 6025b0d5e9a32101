#include "framework/diagnose/steps.h"

#include "framework/base/text.h"
#include "framework/diagnose/onset.h"
#include "framework/rules/rule.h"
#include "framework/tensor/step_name.h"

#include <string.h>

static const char JUMP_HINT[] =
    "Likely: a wrong resume, other data, or a bug or a fault that acts in that step. Rounding "
    "jumps only at a threshold, such as a router's choice.";
static const char SETTING_HINT[] =
    "Likely: the optimizer or its schedule is set up otherwise, or a resume lost its state.";
static const char GROWTH_HINT[] =
    "Rounding grows like this, and so does a small bug that acts in every step. The `calibrated` "
    "rule tells them apart.";
static const char EXCESS_HINT[] =
    "It outgrows the measured noise. If the next steps fail too, suspect a small bug that acts in "
    "every step.";

static const char *const onset_names[] = {[ONSET_FIRST_STEP] = "start",
                                          [ONSET_NEW] = "new",
                                          [ONSET_JUMP] = "jump",
                                          [ONSET_GROWTH] = "growth"};

struct step_range steps_first_failing(const struct test_result *test)
{
    for (struct step_range range = {0}; step_range_next(test, &range);)
        for (size_t i = range.first; i < range.first + range.count; i++)
            if (test->tensors.items[i].status == VERDICT_FAIL)
                return range;
    return (struct step_range){NO_STEP, 0, test->tensors.count};
}

static void add_figure(struct test_result *test, struct figure figure)
{
    if (!figures_find(&test->diagnosis.evidence, figure.key))
        figures_add(&test->diagnosis.evidence, &test->arena, figure);
}

/* Steps have an order, even where the tensors within one have none. */
static struct tensor_result *name_leader(struct test_result *test, struct step_range failing)
{
    const struct figure *name =
        figures_find(&test->diagnosis.evidence, test->ordered ? "first_to_diverge" : "tensor");
    test->ordered = true;
    for (size_t i = failing.first; name && i < failing.first + failing.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (strings_equal(tensor->name, name->text)) {
            add_figure(test, (struct figure){"first_to_diverge", FIGURE_TEXT, 0, tensor->name});
            return tensor;
        }
    }
    return NULL;
}

static void blame_earlier_step(struct test_result *test, struct step_range failing)
{
    const char *text =
        failing.step == NO_STEP
            ? "It comes after the first tensor to diverge."
            : arena_format(&test->arena, "It comes after step %" PRIu64 ", where the runs diverge.",
                           failing.step);
    for (size_t i = failing.first + failing.count; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status == VERDICT_FAIL && !tensor->diagnosis.kind)
            tensor->diagnosis = (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED, .text = text};
    }
}

/* Only a difference in finite values between the two runs has a course. */
static bool has_course(const struct tensor_result *leader)
{
    return leader && leader->metrics && !leader->weak &&
           leader->criterion != CRITERION_REPLICAS_DIFFERING &&
           leader->criterion != CRITERION_MASKS_DIFFERING &&
           leader->criterion != CRITERION_NON_FINITE;
}

static void describe(struct text *text, struct onset onset, uint64_t step)
{
    text_format(text, "Step %" PRIu64 " is the first to %s", step,
                onset.kind == ONSET_JUMP && onset.step != step ? "fail" : "diverge");
    if (onset.kind == ONSET_FIRST_STEP)
        text_append(text, ", and the first that was compared");
    else if (onset.kind == ONSET_NEW)
        text_append(text, ": until then, the tensors that fail were equal");
    else if (onset.kind == ONSET_JUMP && onset.step == step)
        text_format(text, ": the relative difference jumps from %.2g to %.2g", onset.before,
                    onset.after);
    else if (onset.kind == ONSET_JUMP)
        text_format(text,
                    ", after the relative difference jumped from %.2g to %.2g in step %" PRIu64,
                    onset.before, onset.after, onset.step);
    else if (onset.kind == ONSET_GROWTH)
        text_format(text,
                    ": the relative difference grew without a jump, from %.2g in step %" PRIu64
                    " to %.2g",
                    onset.before, onset.step, onset.after);
    text_append(text, ".");
}

/* Noise that has grown for many steps looks like lower precision, or like a stray element. */
static bool growth_explains(enum diagnosis_kind kind)
{
    return !diagnosis_is_bug(kind) || kind == DIAGNOSIS_PRECISION || kind == DIAGNOSIS_OUTLIER;
}

static void adopt_growth(struct test_result *test, struct step_range failing,
                         const struct tensor_result *leader)
{
    struct diagnosis growth = {.kind = DIAGNOSIS_GROWTH,
                               .text = "Its difference has grown over the earlier steps.",
                               .hint =
                                   rule_limits_rounding(leader->rule) ? EXCESS_HINT : GROWTH_HINT};
    for (size_t i = failing.first; i < failing.first + failing.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status == VERDICT_FAIL && growth_explains(tensor->diagnosis.kind))
            tensor->diagnosis = growth;
    }
    test->diagnosis = (struct diagnosis){.kind = growth.kind, .hint = growth.hint};
    add_figure(test, (struct figure){"first_to_diverge", FIGURE_TEXT, 0, leader->name});
}

/* As `record` names them. No sum or mean is behind their ratio. */
static bool is_optimizer_setting(const struct tensor_result *tensor)
{
    static const char *const names[] = {"lr", "betas", "momentum", "eps", "weight_decay"};
    const char *rest = step_name_of(tensor->name).rest, *dot = strrchr(rest, '.');
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(dot ? dot + 1 : rest, names[i]) == 0)
            return tensor->metrics && tensor->metrics->elements <= 2;
    return false;
}

/* A pattern that was found in the step itself says more than that there is a jump, unless it is
 * the ratio of one number. */
static void adopt_onset(struct test_result *test, struct step_range failing, struct onset onset,
                        struct tensor_result *leader)
{
    struct diagnosis *diagnosis = &test->diagnosis;
    if (onset.kind == ONSET_GROWTH && growth_explains(diagnosis->kind))
        adopt_growth(test, failing, leader);
    if (onset.kind == ONSET_JUMP && !diagnosis_is_bug(diagnosis->kind))
        diagnosis->kind = DIAGNOSIS_JUMP;
    if (onset.kind == ONSET_JUMP &&
        (diagnosis->kind == DIAGNOSIS_JUMP || leader->metrics->elements == 1))
        diagnosis->hint = leader->diagnosis.hint = JUMP_HINT;
    else if (diagnosis->kind == DIAGNOSIS_SCALE && leader && is_optimizer_setting(leader))
        diagnosis->hint = leader->diagnosis.hint = SETTING_HINT;
    add_figure(test, (struct figure){"step", FIGURE_NUMBER, (double)failing.step, NULL});
    if (onset.kind)
        add_figure(test, (struct figure){"onset", FIGURE_TEXT, 0, onset_names[onset.kind]});
    if (onset.kind == ONSET_JUMP)
        add_figure(test, (struct figure){"jump_step", FIGURE_NUMBER, (double)onset.step, NULL});
}

/* NULL if both sides have some of the step. */
static const char *side_without(const struct test_result *test, struct step_range range)
{
    bool in_baseline = false, in_candidate = false;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        in_baseline |= test->tensors.items[i].dtype != PARITY_NO_DTYPE;
        in_candidate |= test->tensors.items[i].candidate_dtype != PARITY_NO_DTYPE;
    }
    return in_baseline == in_candidate ? NULL : in_baseline ? "candidate" : "baseline";
}

void steps_conclude(struct test_result *test, struct step_range failing)
{
    blame_earlier_step(test, failing);
    if (failing.step == NO_STEP)
        return;
    struct tensor_result *leader = name_leader(test, failing);
    struct onset onset = has_course(leader) ? onset_find(test, failing) : (struct onset){0};
    adopt_onset(test, failing, onset, leader);
    const char *side = side_without(test, failing);
    if (side) {
        test->diagnosis.text =
            arena_format(&test->arena, "The %s lacks step %" PRIu64 ".", side, failing.step);
        test->diagnosis.hint =
            "Likely: the runs have other lengths, or a resume began at another step.";
        return;
    }
    struct text text = {0};
    describe(&text, onset, failing.step);
    if (test->diagnosis.text)
        text_format(&text, "\n%s", test->diagnosis.text);
    test->diagnosis.text = text_move_to_arena(&text, &test->arena);
}
