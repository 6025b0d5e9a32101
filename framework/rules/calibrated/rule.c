/* The difference must look like the rounding noise that was measured on the baseline itself. */
#include "framework/rules/rule.h"
#include "framework/rules/calibrated/leave_one_out.h"
#include "framework/rules/calibrated/whole_run.h"
#include "framework/tensor/dtype.h"

#include <math.h>

enum { MARGIN, FALSE_ALARMS, COMPUTE };
enum { CRITERIA = 2 + PLACE_COUNT };

static const double USUAL_FALSE_ALARMS = 0.001;

static bool check(const struct rule *rule, parity_error *error)
{
    const struct argument *margin = &rule->arguments[MARGIN];
    const struct argument *rate = &rule->arguments[FALSE_ALARMS];
    if (margin->given && margin->number == 0)
        return fail(error, PARITY_BAD_ARGUMENT, "`margin` multiplies the limits, and cannot be 0");
    return !rate->given || (rate->number >= 1e-12 && rate->number <= 0.1) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "`false_alarms` is the share of correct runs that may fail, from 1e-12 to 10%%");
}

static void resolve(struct rule *rule, const struct tensor *baseline,
                    const struct tensor *candidate)
{
    (void)baseline;
    (void)candidate;
    if (!rule->arguments[FALSE_ALARMS].given)
        rule->arguments[FALSE_ALARMS] = argument_of(USUAL_FALSE_ALARMS);
}

/* The run's false alarms are shared out evenly among its tensors and their criteria. */
static struct noise_settings settings_of(const struct trial *trial)
{
    const struct argument *arguments = trial->rule->arguments;
    parity_dtype stored = dtype_info(trial->baseline->dtype)->component;
    parity_dtype compute =
        arguments[COMPUTE].given ? arguments[COMPUTE].dtype : trial->evidence->compute;
    double tensors = (double)trial->tensors_in_run;
    return (struct noise_settings){.stored = stored,
                                   .compute = compute == PARITY_NO_DTYPE ? stored : compute,
                                   .chance = arguments[FALSE_ALARMS].number / tensors / CRITERIA,
                                   .margin =
                                       arguments[MARGIN].given ? arguments[MARGIN].number : 1};
}

static void state_power(const struct trial *trial, const struct noise_test *test,
                        struct tensor_result *result)
{
    const struct noise *noise = &test->noise;
    double magnitude = test->stats.magnitude;
    result->detectable_scale = fmin(noise->norm_limit / magnitude, noise->scale_limit);
    result->weak = rule_zeros_may_pass(trial->metrics) && result->detectable_scale >= 1;
    figures_add(&result->details, trial->arena,
                (struct figure){"noise", FIGURE_NUMBER, noise->level / magnitude, NULL});
}

static bool judge_calibrated(const struct trial *trial, struct tensor_result *result,
                             parity_error *error)
{
    const struct evidence *evidence = trial->evidence;
    const struct tensor *found[EVIDENCE_MOST_RUNS];
    if (!evidence_find(evidence, trial->baseline, found, error))
        return false;
    if (values_per_element(trial->baseline) != values_per_element(trial->candidate))
        return fail(error, PARITY_BAD_POLICY,
                    "`calibrated` cannot compare real with complex values");
    struct noise_test test = {trial, evidence, .settings = settings_of(trial)};
    test.runs[0] = trial->operands.items[0];
    for (size_t k = 0; k < evidence->count; k++)
        test.runs[1 + k].tensor = found[k];
    test.runs[1 + evidence->count] = trial->operands.items[1];
    parity_error excuse = {.status = PARITY_OK};
    if (!noise_test_run(&test, result, error) ||
        !leave_one_out(&test, result->status == VERDICT_PASS, &excuse, error))
        return false;
    /* Only one replica's memo is kept, so an excuse for another could not wait. */
    if (excuse.status != PARITY_OK && trial->rule->each_replica)
        return fail(error, excuse.status, "%s", excuse.message);
    result->memo = tensor_noise_summary_create(evidence, &test.stats, &test.settings,
                                               excuse.status == PARITY_OK ? NULL : excuse.message,
                                               trial->arena);
    state_power(trial, &test, result);
    return true;
}

static bool conclude(const struct evidence *evidence, bool is_part, struct test_result *test,
                     parity_error *error)
{
    if (is_part)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` also judges the run as a whole, which no one job of --shard "
                    "sees; drop --shard");
    return whole_run_judge(evidence, test, error);
}

const struct rule_kind rule_calibrated = {
    .name = "calibrated",
    .example = "{}",
    .parameters = {[MARGIN] = {"margin", PARAMETER_NUMBER, LOOSENS_UP_FROM_1},
                   [FALSE_ALARMS] = {"false_alarms", PARAMETER_RATIO, LOOSENS_DOWN},
                   [COMPUTE] = {"compute", PARAMETER_DTYPE, LOOSENS_UP}},
    .limits_rounding = true,
    .takes_evidence = true,
    .weighs_by_size = true,
    .check = check,
    .resolve = resolve,
    .judge = judge_calibrated,
    .conclude = conclude,
};
