#include "framework/diagnose/diagnose.h"

#include "framework/diagnose/chart.h"
#include "framework/results/picture.h"

#include <stdlib.h>

/* A run in bf16 or f16 often stores its loss and optimizer state in f32. */
static parity_dtype working_dtype(const struct test_result *test)
{
    size_t floats = 0, bf16 = 0, f16 = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        parity_dtype dtype = test->tensors.items[i].candidate_dtype;
        floats += dtype_epsilon(dtype) > 0;
        bf16 += dtype == PARITY_BF16;
        f16 += dtype == PARITY_F16;
    }
    return 4 * (bf16 + f16) <= floats ? PARITY_NO_DTYPE : bf16 >= f16 ? PARITY_BF16 : PARITY_F16;
}

static size_t draw(const struct patient *patient, struct tensor_result *result)
{
    if (result->status != VERDICT_FAIL || result->picture || !result->metrics ||
        result->metrics->elements < 2)
        return 0;
    tensor_draw(patient, result);
    return 1;
}

static void draw_foremost(const struct chart *chart, struct tensor_result *leader)
{
    size_t drawn = leader ? draw(chart->patient, leader) : 0;
    for (int suspects = 1; suspects >= 0; suspects--)
        for (size_t i = 0; i < chart->count && drawn < PICTURES_PER_TEST; i++)
            if ((chart->standings[i] == STANDING_SUSPECT) == suspects)
                drawn += draw(chart->patient, &chart->tensors[i]);
}

static void conclude(const struct patient *patient)
{
    struct test_result *test = patient->test;
    struct chart chart = {patient, test->tensors.items, test->tensors.count,
                          calloc(test->tensors.count + 1, sizeof *chart.standings),
                          calloc(test->tensors.count + 1, sizeof *chart.scratch)};
    if (chart.standings && chart.scratch) {
        chart_reconsider(&chart);
        struct tensor_result *leader = chart_conclude(&chart);
        if (patient->baseline)
            draw_foremost(&chart, leader);
    } else {
        test->diagnosis = (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED,
                                             .text = "No diagnosis: out of memory"};
    }
    free(chart.standings);
    free(chart.scratch);
}

void diagnose_test(const struct run *baseline, const struct run *candidate,
                   struct progress progress, struct test_result *test)
{
    struct patient patient = {baseline, candidate, test, working_dtype(test), progress};
    for (size_t i = 0; i < test->tensors.count; i++)
        /* A rule may have named the cause of what it measured. */
        if (test->tensors.items[i].status == VERDICT_FAIL &&
            !(test->tensors.items[i].metrics && test->tensors.items[i].diagnosis.kind))
            tensor_diagnose(&patient, &test->tensors.items[i]);
    conclude(&patient);
}

void diagnose_joined(struct test_result *test)
{
    /* Stored results may lack anything. */
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *result = &test->tensors.items[i];
        if (!result->name)
            return;
        if (result->status == VERDICT_FAIL && !result->diagnosis.kind)
            result->diagnosis =
                (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED, .text = result->message};
    }
    conclude(&(struct patient){.test = test, .working_dtype = working_dtype(test)});
}
