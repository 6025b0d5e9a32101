#include "framework/diagnose/diagnose.h"

#include "framework/diagnose/run_diagnosis.h"
#include "framework/diagnose/steps.h"
#include "framework/diagnose/time_steps.h"
#include "framework/measure/scan/ranking.h"
#include "framework/results/picture.h"

#include <stdlib.h>

/* A large tensor is drawn before it is known which ones get a picture, to spare it a pass. */
enum { DRAWN_AT_ONCE = 1 << 20, MOST_DRAWN_AT_ONCE = 4 * PICTURES_PER_TEST };

static const char NO_MEMORY[] = "No diagnosis: out of memory";

/* Its own, or a narrower one that its diagnosis has found the values to come from. */
static parity_dtype computed_in(const struct tensor_result *result)
{
    const struct figure *found = figures_find(&result->diagnosis.evidence, "dtype");
    parity_dtype dtype;
    bool is_named = result->rule && (figures_find(&result->rule->parameters, "dtype") ||
                                     figures_find(&result->rule->parameters, "compute"));
    return !is_named && found && found->text && dtype_parse(found->text, &dtype, NULL)
               ? dtype
               : result->candidate_dtype;
}

/* A run in bf16 or f16 often stores its loss and optimizer state in f32. */
static parity_dtype working_dtype(const struct test_result *test)
{
    size_t floats = 0, bf16 = 0, f16 = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        parity_dtype dtype = computed_in(&test->tensors.items[i]);
        floats += dtype_epsilon(dtype) > 0;
        bf16 += dtype == PARITY_BF16;
        f16 += dtype == PARITY_F16;
    }
    return 4 * (bf16 + f16) <= floats ? PARITY_NO_DTYPE : bf16 >= f16 ? PARITY_BF16 : PARITY_F16;
}

/* Returns 1 if the tensor takes one of the places that are left. */
static size_t draw(const struct diagnosis_input *input, struct tensor_result *result, size_t left)
{
    if (!left || result->status != VERDICT_FAIL || !result->metrics ||
        result->metrics->elements < 2) {
        result->picture = NULL;
        return 0;
    }
    if (!result->picture)
        tensor_draw(input, result);
    return 1;
}

static void draw_foremost(const struct run_diagnosis *run, struct tensor_result *leader)
{
    size_t left = PICTURES_PER_TEST - (leader ? draw(run->input, leader, 1) : 0);
    for (int diverging = 1; diverging >= 0; diverging--)
        for (size_t i = 0; i < run->count; i++)
            if ((run->roles[i] == ROLE_DIVERGING) == diverging && &run->tensors[i] != leader)
                left -= draw(run->input, &run->tensors[i], left);
}

static void conclude(const struct diagnosis_input *input)
{
    struct test_result *test = input->test;
    struct run_diagnosis run = {input, test->tensors.items, test->tensors.count,
                                calloc(test->tensors.count + 1, sizeof *run.roles),
                                calloc(test->tensors.count + 1, sizeof *run.scratch)};
    if (run.roles && run.scratch) {
        revise_diagnoses(&run);
        struct tensor_result *leader = conclude_test(&run);
        if (input->baseline)
            draw_foremost(&run, leader);
    } else {
        test->diagnosis = unexplained(NO_MEMORY);
    }
    free(run.roles);
    free(run.scratch);
}

static int compare_norms(const void *a, const void *b)
{
    const struct tensor_result *first = *(const struct tensor_result *const *)a,
                               *second = *(const struct tensor_result *const *)b;
    int order = compare_doubles(&first->metrics->baseline_norm, &second->metrics->baseline_norm);
    return order ? order : (first > second) - (first < second);
}

/* Without memory the list stays empty. */
static void list_by_norm(struct diagnosis_input *input)
{
    const struct test_result *test = input->test;
    if (!(input->by_norm = calloc(test->tensors.count + 1, sizeof(struct tensor_result *))))
        return;
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].metrics && test->tensors.items[i].metrics->baseline_norm > 0)
            input->by_norm[input->by_norm_count++] = &test->tensors.items[i];
    qsort(input->by_norm, input->by_norm_count, sizeof(struct tensor_result *), compare_norms);
}

/* Leaves in `open` the tensors that a wider noise might explain. */
static void diagnose_tensors(const struct diagnosis_input *input, bool *open)
{
    size_t drawn = 0;
    for (size_t i = 0; i < input->test->tensors.count; i++) {
        struct tensor_result *result = &input->test->tensors.items[i];
        if (open[i])
            tensor_diagnose(input, result,
                            result->metrics && result->metrics->elements >= DRAWN_AT_ONCE &&
                                !result->picture && drawn < MOST_DRAWN_AT_ONCE);
        open[i] = open[i] && result->metrics && result->diagnosis.kind != DIAGNOSIS_ROUNDING;
        drawn += result->picture != NULL;
    }
}

static void diagnose_all(const struct run *baseline, const struct run *candidate,
                         struct progress progress, struct test_result *test)
{
    struct diagnosis_input input = {baseline, candidate,
                                    test,     working_dtype(test),
                                    progress, .ranks = ranks_of(&test->hardware, candidate)};
    bool *open = calloc(test->tensors.count + 1, sizeof *open);
    if (!open) {
        test->diagnosis = unexplained(NO_MEMORY);
        return;
    }
    list_by_norm(&input);
    /* A rule may have named the cause of what it measured. */
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *result = &test->tensors.items[i];
        open[i] = result->status == VERDICT_FAIL && !(result->metrics && result->diagnosis.kind);
    }
    diagnose_tensors(&input, open);
    /* Under autocast, only the values show that a run which stores f32 computes in less. */
    parity_dtype found = working_dtype(test);
    if (!input.working_dtype && found) {
        input.working_dtype = found;
        diagnose_tensors(&input, open);
    }
    conclude(&input);
    free(open);
    free(input.by_norm);
}

void diagnose_test(const struct run *baseline, const struct run *candidate,
                   struct progress progress, struct test_result *test)
{
    struct step_range failing = steps_first_failing(test);
    size_t count = test_narrow(test, failing);
    diagnose_all(baseline, candidate, progress, test);
    test_widen(test, failing, count);
    time_steps_announce_each(test);
    time_steps_announce_earliest(test);
    steps_conclude(test, failing);
}

void diagnose_joined(struct test_result *test)
{
    /* Stored results may lack anything. */
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *result = &test->tensors.items[i];
        if (!result->name)
            return;
        if (result->status == VERDICT_FAIL && !result->diagnosis.kind)
            result->diagnosis = unexplained(result->message);
    }
    struct step_range failing = steps_first_failing(test);
    size_t count = test_narrow(test, failing);
    conclude(&(struct diagnosis_input){.test = test,
                                       .working_dtype = working_dtype(test),
                                       .ranks = ranks_of(&test->hardware, NULL)});
    test_widen(test, failing, count);
    time_steps_announce_earliest(test);
    steps_conclude(test, failing);
}
