/* The difference must look like the rounding noise that was measured on the baseline itself. */
#include "framework/calibrate/scan.h"
#include "framework/calibrate/vetting.h"
#include "framework/calibrate/whole_run.h"
#include "framework/judge/judge.h"
#include "framework/rules/rule.h"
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
static struct demands demands_of(const struct trial *trial)
{
    const struct argument *arguments = trial->rule->arguments;
    parity_dtype stored = dtype_info(trial->baseline->dtype)->component;
    parity_dtype compute =
        arguments[COMPUTE].given ? arguments[COMPUTE].dtype : trial->comparison->evidence->compute;
    double tensors = (double)trial->comparison->baseline->tensors.count;
    return (struct demands){.stored = stored,
                            .compute = compute == PARITY_NO_DTYPE ? stored : compute,
                            .chance = arguments[FALSE_ALARMS].number / tensors / CRITERIA,
                            .margin = arguments[MARGIN].given ? arguments[MARGIN].number : 1};
}

static void state_power(const struct trial *trial, const struct hearing *hearing,
                        struct tensor_result *result)
{
    const struct noise *noise = &hearing->noise;
    double magnitude = hearing->census.magnitude;
    result->detectable_scale = fmin(noise->norm_limit / magnitude, noise->scale_limit);
    result->weak = rule_zeros_may_pass(trial->metrics) && result->detectable_scale >= 1;
    figures_add(&result->details, trial->arena,
                (struct figure){"noise", FIGURE_NUMBER, noise->level / magnitude, NULL});
}

static double unit_of(double largest)
{
    return largest > 0 ? ldexp(1, -ilogb(fmax(largest, 0x1p-1000))) : 1;
}

static bool judge_calibrated(const struct trial *trial, struct tensor_result *result,
                             parity_error *error)
{
    const struct evidence *evidence = trial->comparison->evidence;
    struct hearing hearing = {.arena = trial->arena,
                              .walk = {.evidence = evidence,
                                       .baseline = trial->baseline,
                                       .replica = trial->replica,
                                       .sheet = sheet_of(trial->baseline),
                                       .unit = unit_of(trial->metrics->baseline_max),
                                       .progress = trial->progress}};
    if (!evidence_find(evidence, trial->baseline, hearing.walk.subjects, error))
        return false;
    hearing.walk.subjects[evidence->count] = trial->candidate;
    hearing.demands = demands_of(trial);
    parity_error excuse = {.status = PARITY_OK};
    if (!hearing_hold(&hearing, result, error) ||
        !vet_noise_runs(&hearing, result->status == VERDICT_PASS, &excuse, error))
        return false;
    /* Only one replica's memo is kept, so an excuse for another could not wait. */
    if (excuse.status != PARITY_OK && trial->rule->each_replica)
        return fail(error, excuse.status, "%s", excuse.message);
    result->memo =
        tensor_memo_create(evidence, &hearing.census, &hearing.demands,
                           excuse.status == PARITY_OK ? NULL : excuse.message, trial->arena);
    state_power(trial, &hearing, result);
    return true;
}

static bool conclude(const struct comparison *comparison, struct test_result *test,
                     parity_error *error)
{
    if (comparison->part)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "`calibrated` also judges the run as a whole, which no one job of --shard "
                    "sees; drop --shard");
    return whole_run_judge(comparison->evidence, test, error);
}

const struct rule_kind rule_calibrated = {
    .name = "calibrated",
    .example = "{}",
    .parameters = {[MARGIN] = {"margin", PARAMETER_NUMBER, LOOSENS_UP_FROM_1},
                   [FALSE_ALARMS] = {"false_alarms", PARAMETER_RATIO, LOOSENS_DOWN},
                   [COMPUTE] = {"compute", PARAMETER_DTYPE, LOOSENS_UP}},
    .limits_rounding = true,
    .check = check,
    .resolve = resolve,
    .judge = judge_calibrated,
    .conclude = conclude,
};
