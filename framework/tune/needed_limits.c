/* The limit that a failing tensor needs, over all runs of its case. */
#include "framework/audit/faults.h"
#include "framework/base/number.h"
#include "framework/tune/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The margin is three standard deviations of the runs' logarithms, within these bounds. */
static const double LEAST_MARGIN = 1.25, GREATEST_MARGIN = 3, MARGIN_WITHOUT_SPREAD = 1.5;

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct tensor_result *const *)a)->name,
                  (*(const struct tensor_result *const *)b)->name);
}

bool case_runs_add(struct case_runs *runs, const struct test_result *test, parity_error *error)
{
    size_t size = sizeof(const struct tensor_result *);
    struct indexed_test *run = ARRAY_PUSH(&runs->tests);
    if (!run || !(run->by_name = calloc(test->tensors.count + 1, size)))
        return fail_no_memory(error);
    run->test = test;
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].name)
            run->by_name[run->count++] = &test->tensors.items[i];
    qsort(run->by_name, run->count, size, compare_names);
    return true;
}

void case_runs_free(struct case_runs *runs)
{
    for (size_t i = 0; i < runs->tests.count; i++)
        free(runs->tests.items[i].by_name);
    free(runs->tests.items);
    free(runs->needs.items);
    selection_free(&runs->selection);
}

static const struct tensor_result *find_namesake(const struct indexed_test *run,
                                                 const struct tensor_result *tensor)
{
    const struct tensor_result **found = bsearch(
        &tensor, run->by_name, run->count, sizeof(const struct tensor_result *), compare_names);
    return found ? *found : NULL;
}

double limit_rounded(const struct rule *rule, double limit)
{
    if (rule->kind->parameters[0].type == PARAMETER_COUNT)
        return ceil(limit);
    if (!isnormal(limit))
        return limit;
    int exponent = (int)floor(log10(limit)) - 1;
    char digits[32];
    double rounded;
    (void)snprintf(digits, sizeof digits, "%de%d", (int)ceil(limit / pow(10, exponent)), exponent);
    return number_parse(digits, &rounded) ? rounded : INFINITY;
}

/* The rule whose limit can be raised in place of the one that failed. */
static struct rule tunable(const struct rule *old)
{
    if (old->kind->least_limit)
        return *old;
    struct rule norm = *old; /* with every option */
    memset(norm.arguments, 0, sizeof norm.arguments);
    norm.kind = rule_kind_find("norm");
    norm.equal_nan |= old->kind->compares_nan_bits;
    return norm;
}

static bool judged_alike(const struct tensor_result *tensor, const struct rule *rule)
{
    struct rule its;
    return tensor && tensor->metrics && rule_from_applied(tensor->rule, &its) &&
           rule_equal(&its, rule);
}

struct needed_limit needed_limit_of(const struct case_runs *runs,
                                    const struct tensor_result *failed)
{
    struct needed_limit need = {.tensor = failed, .margin = MARGIN_WITHOUT_SPREAD};
    rule_from_applied(failed->rule, &need.old);
    struct rule rule = tunable(&need.old);
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < runs->tests.count; i++) {
        const struct tensor_result *tensor = find_namesake(&runs->tests.items[i], failed);
        if (!judged_alike(tensor, &need.old))
            continue;
        double least = rule.kind->least_limit(&rule, tensor->metrics);
        need.runs++;
        if (!(least <= need.worst) && !isnan(need.worst)) {
            need.worst = least;
            need.tensor = tensor;
        }
        if (least > 0) {
            double step = log(least) - mean;
            mean += step / ++count;
            squares += step * (log(least) - mean);
        }
    }
    if (squares > 0)
        need.margin =
            fmin(fmax(exp(3 * sqrt(squares / (count - 1))), LEAST_MARGIN), GREATEST_MARGIN);
    need.rule = rule_with_limit(&rule, limit_rounded(&rule, need.worst * need.margin));
    return need;
}

bool limit_hides(const struct needed_limit *need, const struct rule *rule, size_t fault)
{
    const struct rule *old = &need->old;
    struct metrics effect = fault_estimate(&faults[fault], need->tensor);
    bool was_caught = old->kind->least_limit ? old->kind->least_limit(old, &effect) > limit_of(old)
                                             : effect.rel_norm > need->tensor->detectable_scale;
    return was_caught && rule->kind->least_limit(rule, &effect) <= limit_of(rule);
}

bool failed_in_earlier_run(const struct case_runs *runs, size_t run,
                           const struct tensor_result *tensor)
{
    struct rule rule;
    rule_from_applied(tensor->rule, &rule);
    for (size_t i = 0; i < run; i++) {
        const struct tensor_result *earlier = find_namesake(&runs->tests.items[i], tensor);
        if (judged_alike(earlier, &rule) && earlier->status == VERDICT_FAIL &&
            !refusal_of_tensor(runs->tuner, earlier))
            return true;
    }
    return false;
}
