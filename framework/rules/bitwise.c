/* bitwise: the bits are equal, so +0 and -0 differ, and so do NaNs with different payloads. */
#include "framework/base/number.h"
#include "framework/rules/rule.h"

static struct allowance tolerance(const struct rule *rule)
{
    (void)rule;
    return (struct allowance){0};
}

static bool judge(const struct trial *trial, struct tensor_result *result, parity_error *error)
{
    (void)error;
    const struct metrics *metrics = trial->metrics;
    if (rule_decide(result, CRITERION_DIFFERING, (double)metrics->differing, 0))
        return true;
    const char *extent = metrics->mismatched
                             ? arena_format(trial->arena, "by up to %.3g", metrics->max_abs.value)
                             : "only in the sign of a zero or the bits of a NaN";
    result->message = arena_format(trial->arena, "not bitwise equal: %s of %s elements differ, %s",
                                   number_grouped(metrics->differing).text,
                                   number_grouped(metrics->elements).text, extent ? extent : "");
    return true;
}

const struct rule_kind rule_bitwise = {
    .name = "bitwise",
    .example = "{}",
    .compares_nan_bits = true,
    .is_promise = true,
    .ignores_initial = true,
    .tolerance = tolerance,
    .judge = judge,
};
