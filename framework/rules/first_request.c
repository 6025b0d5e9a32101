/* Learns what a rule will ask for by letting it ask, so that the two cannot drift apart. */
#include "framework/rules/rule.h"

#include <string.h>

static void note_runs(const struct operands *runs, unsigned statistic)
{
    runs->expected->statistics |= statistic;
    runs->expected->runs.count = runs->count;
    memcpy(runs->expected->runs.items, runs->items, runs->count * sizeof *runs->items);
}

static bool note_divergences(const struct operands *runs, parity_dtype dtype,
                             struct divergences *divergences, parity_error *error)
{
    (void)divergences, (void)error;
    note_runs(runs, EXPECTS_DIVERGENCES);
    runs->expected->dtype = dtype;
    return false;
}

static bool note_differences(const struct operands *runs, const struct difference_request *request,
                             struct difference_stats *stats, parity_error *error)
{
    (void)error;
    *stats = (struct difference_stats){0};
    note_runs(runs, EXPECTS_DIFFERENCES);
    runs->expected->request = *request;
    return false;
}

void rule_expect_first_request(const struct trial *trial, struct expected *expected)
{
    static const struct statistics noting = {.divergences = note_divergences,
                                             .differences = note_differences};
    struct trial asking = *trial;
    asking.statistics = &noting;
    asking.metrics = &(struct metrics){.baseline_max = 1}; /* for a unit of 1 */
    asking.operands.expected = expected;
    (void)trial->rule->kind->judge(&asking, &(struct tensor_result){0}, &(parity_error){0});
}
