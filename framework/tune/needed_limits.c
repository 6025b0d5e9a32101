/* The limit that a tensor needs, over all runs of its case. */
#include "framework/audit/faults.h"
#include "framework/base/hash.h"
#include "framework/base/number.h"
#include "framework/tune/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* That a fresh seed fails a case, which its tensors share. */
static const double FALSE_ALARM_CHANCE = 5e-4;

/* Over the worst run. Beyond the free margin, it takes enough seeds and must hide no fault. */
static const double LEAST_MARGIN = 1.25, FREE_MARGIN = 3, MARGIN_WITHOUT_SPREAD = 1.5;

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct tensor_result *const *)a)->name,
                  (*(const struct tensor_result *const *)b)->name);
}

bool case_runs_add(struct case_runs *runs, const struct test_result *test, parity_error *error)
{
    size_t size = sizeof(const struct tensor_result *);
    struct indexed_test *run = ARRAY_PUSH(&runs->tests);
    if (!run || !ARRAY_PUSH(&runs->samples) ||
        !(run->by_name = calloc(test->tensors.count + 1, size)))
        return fail_no_memory(error);
    run->test = test;
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].name)
            run->by_name[run->count++] = &test->tensors.items[i];
    size_t differing = 0;
    for (size_t i = 0; i < test->tensors.count; i++)
        differing += test->tensors.items[i].metrics && test->tensors.items[i].metrics->differing;
    runs->most_differing = differing > runs->most_differing ? differing : runs->most_differing;
    qsort(run->by_name, run->count, size, compare_names);
    return true;
}

void case_runs_free(struct case_runs *runs)
{
    for (size_t i = 0; i < runs->tests.count; i++)
        free(runs->tests.items[i].by_name);
    free(runs->tests.items);
    free(runs->samples.items);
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
    norm.kind = &rule_norm;
    norm.equal_nan |= old->kind->compares_nan_bits;
    return norm;
}

static bool judged_alike(const struct tensor_result *tensor, const struct rule *rule)
{
    struct rule its;
    return tensor && tensor->metrics && rule_from_applied(tensor->rule, &its) &&
           rule_equal(&its, rule);
}

double least_fault_above(const struct needed_limit *need, double limit)
{
    double least = INFINITY;
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        struct metrics effect = fault_estimate(&faults[i], need->tensor);
        double needed = need->rule.kind->least_limit(&need->rule, &effect);
        least = needed > limit ? fmin(least, needed) : least;
    }
    return least;
}

/* A fault's size is only estimated, so the limit stays at half of it. */
static double margin_for(const struct needed_limit *need, size_t tensors)
{
    if (need->prediction.excess == 0)
        return MARGIN_WITHOUT_SPREAD;
    double chance = FALSE_ALARM_CHANCE / fmax((double)tensors, 1), most = FREE_MARGIN;
    if (need->prediction.seeds >= FEWEST_SEEDS)
        most = fmax(most, least_fault_above(need, need->worst * FREE_MARGIN) / 2 / need->worst);
    return fmin(fmax(prediction_bound(&need->prediction, chance) / need->worst, LEAST_MARGIN),
                most);
}

/* Without a seed, a run with another result is taken to have had other inputs. */
static struct sample sample_of(const struct test_result *test, double value)
{
    return (struct sample){test->has_seed ? test->seed : hash_bytes(0, &value, sizeof value),
                           value};
}

struct needed_limit needed_limit_of(const struct case_runs *runs,
                                    const struct tensor_result *failed)
{
    struct needed_limit need = {.scope = runs->scope, .tensor = failed};
    rule_from_applied(failed->rule, &need.old);
    struct rule rule = tunable(&need.old);
    size_t samples = 0;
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
        if (least > 0 && isfinite(least))
            runs->samples.items[samples++] = sample_of(runs->tests.items[i].test, least);
    }
    need.rule = rule;
    need.prediction = prediction_from(runs->samples.items, samples);
    need.margin = margin_for(&need, runs->most_differing);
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
