/* Asks for the statistics of one tensor in all the runs. */
#include "framework/rules/calibrated/noise_test.h"
#include "framework/tensor/dtype.h"

#include <math.h>

/* In a unit in which the baseline's largest value is 1. Squares stay in range between the two. */
static const double LEAST_STEP = 0x1p-500, ABSURD_NOISE = 0x1p170;

static parity_dtype stored_dtype(const struct trial *trial)
{
    return dtype_info(trial->dtype)->component;
}

parity_dtype calibrated_compute_dtype(const struct trial *trial)
{
    const struct argument *given = &trial->rule->arguments[COMPUTE];
    parity_dtype stated = given->given ? given->dtype : trial->evidence->compute;
    return stated ? rule_narrower_dtype(stated, stored_dtype(trial)) : stored_dtype(trial);
}

/* A change between stored values is no finer than they are. */
static struct difference_request request_for(const struct trial *trial,
                                             const struct factors *factors)
{
    struct sheet sheet = sheet_of(trial->baseline);
    parity_dtype stored = stored_dtype(trial);
    double unit = unit_for(trial->metrics->baseline_max);
    bool is_change = evidence_initial(trial->evidence, trial->baseline) != NULL;
    return (struct difference_request){.noise_runs = trial->evidence->count,
                                       .unit = unit,
                                       .relative = dtype_epsilon(stored),
                                       .of_initial = is_change ? dtype_epsilon(stored) : 0,
                                       .least = fmax(dtype_least_step(stored) * unit, LEAST_STEP),
                                       .standing_out = place_factor(factors, &sheet, sheet.values)};
}

static bool check_levels(const struct noise_test *test, parity_error *error)
{
    const struct evidence *evidence = test->evidence;
    for (size_t k = 0; k < evidence->count; k++)
        if (!(test->stats.level[k] < ABSURD_NOISE))
            return fail(error, PARITY_BAD_FILE,
                        "%s %s holds NaN, infinite or huge values where the baseline does not, so "
                        "it is not a good run; leave it out",
                        evidence_role(evidence, k), evidence->runs[k]->source);
    return test->stats.level[evidence->count + 1] < ABSURD_NOISE ||
           fail(error, PARITY_BAD_FILE,
                "the initial run holds NaN, infinite or huge values where the baseline does not; "
                "give the run that the baseline started from");
}

bool noise_test_measure(const struct trial *trial, struct noise_test *test, parity_error *error)
{
    const struct evidence *evidence = trial->evidence;
    const struct tensor *found[EVIDENCE_MOST_RUNS];
    if (!evidence_find(evidence, trial->baseline, trial->dtype, found, error))
        return false;
    if (values_per_element(trial->baseline) != values_per_element(trial->candidate))
        return fail(error, PARITY_BAD_POLICY,
                    "`calibrated` cannot compare real with complex values");
    struct operand items[EVIDENCE_MOST_RUNS + 3] = {trial->operands.items[0]};
    struct operands runs = trial->operands;
    runs.items = items;
    runs.count = 1;
    for (size_t k = 0; k < evidence->count; k++)
        items[runs.count++].tensor = found[k];
    items[runs.count++] = trial->operands.items[1];
    const struct tensor *initial = evidence_initial(evidence, trial->baseline);
    if (initial)
        items[runs.count++].tensor = initial;
    struct difference_request request = request_for(trial, &test->factors);
    return trial->statistics->differences(&runs, &request, &test->stats, error) &&
           check_levels(test, error);
}
