#include "reports/overview.h"

#include "framework/base/text.h"
#include "framework/tensor/dtype.h"

#include <math.h>
#include <string.h>

struct tally tally_tests(const struct results *results)
{
    struct tally tally = {0};
    for (size_t i = 0; i < results->tests.count; i++)
        tally.of[results->tests.items[i]->status]++;
    return tally;
}

double tensor_headroom(const struct tensor_result *tensor)
{
    if (tensor->status != VERDICT_PASS)
        return INFINITY;
    if (tensor->headroom > 0)
        return tensor->headroom;
    bool known = tensor->criterion && tensor->measured > 0 && tensor->limit >= tensor->measured;
    return known ? tensor->limit / tensor->measured : INFINITY;
}

bool tensor_is_bad(const struct tensor_result *tensor)
{
    return tensor->status == VERDICT_FAIL || tensor->status == VERDICT_ERROR;
}

bool test_is_bad(const struct test_result *test)
{
    return test->status == VERDICT_FAIL || test->status == VERDICT_ERROR;
}

/* Integers must match exactly, so the step from 9 to 10 says nothing about the rule. */
static bool can_be_scaled(const struct tensor_result *tensor)
{
    if (tensor->dtype == PARITY_NO_DTYPE)
        return true;
    return dtype_info(tensor->dtype)->kind == DTYPE_FLOAT ||
           dtype_info(tensor->dtype)->kind == DTYPE_COMPLEX;
}

static void add_pass(struct test_overview *overview, const struct tensor_result *tensor)
{
    double scale = can_be_scaled(tensor) ? tensor->detectable_scale : 0;
    if (scale < 1)
        overview->detectable_scale = fmax(overview->detectable_scale, scale);
    else /* no scale changes zeros */
        overview->blind_to_scale += !tensor->metrics || tensor->metrics->baseline_max > 0;
    overview->headroom = fmin(overview->headroom, tensor_headroom(tensor));
    overview->weak += tensor->weak;
    overview->loosened += tensor->loosened;
}

struct test_overview overview_of(const struct test_result *test)
{
    struct test_overview overview = {.headroom = INFINITY};
    size_t identical = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        overview.tensors.of[tensor->status]++;
        if (tensor->status != VERDICT_PASS)
            continue;
        add_pass(&overview, tensor);
        identical += tensor->metrics && !tensor->metrics->differing;
    }
    overview.identical = identical && identical == test->tensors.count;
    for (size_t rank = 0; rank < test->peak_memory.count; rank++) {
        if (test->peak_memory.items[rank] > overview.peak_memory) {
            overview.peak_memory = test->peak_memory.items[rank];
            overview.peak_rank = rank;
        }
    }
    return overview;
}

const struct extreme *failing_element(const struct tensor_result *tensor)
{
    bool by_element =
        tensor->criterion == CRITERION_ABS_DIFF || tensor->criterion == CRITERION_OUTLIERS;
    const struct metrics *metrics = tensor->metrics;
    return by_element && metrics && metrics->mismatched && metrics->max_excess.value > 0
               ? &metrics->max_excess
               : NULL;
}

double tensor_difference(const struct tensor_result *tensor)
{
    const struct metrics *metrics = tensor->metrics;
    return !metrics || metrics->non_finite_mismatched || isnan(metrics->rel_norm)
               ? INFINITY
               : metrics->rel_norm;
}

/* The diagnosis looks past tensors that differ by noise alone. */
static bool is_blamed(const struct test_result *test, const struct tensor_result *tensor)
{
    const struct figure *name =
        figures_find(&test->diagnosis.evidence, test->ordered ? "first_to_diverge" : "tensor");
    return name && name->text && strings_equal(name->text, tensor->name);
}

static bool leads(const struct test_result *test, const struct tensor_result *a,
                  const struct tensor_result *b)
{
    if (is_blamed(test, a) != is_blamed(test, b))
        return is_blamed(test, a);
    return test->ordered || tensor_difference(a) == tensor_difference(b)
               ? a < b
               : tensor_difference(a) > tensor_difference(b);
}

static bool same_cause(const struct tensor_result *a, const struct tensor_result *b)
{
    return a->status == b->status &&
           strings_equal(diagnosis_name(&a->diagnosis), diagnosis_name(&b->diagnosis)) &&
           (a->diagnosis.kind || a->criterion == b->criterion);
}

/* Causes beyond the last group share it. */
static struct failure_group *group_for(struct failures *failures,
                                       const struct tensor_result *tensor)
{
    for (size_t i = 0; i < failures->group_count; i++)
        if (i == MOST_GROUPS - 1 || same_cause(failures->groups[i].leader, tensor))
            return &failures->groups[i];
    failures->groups[failures->group_count].leader = tensor;
    return &failures->groups[failures->group_count++];
}

struct failures failures_of(const struct test_result *test)
{
    struct failures failures = {0};
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        if (!tensor_is_bad(tensor))
            continue;
        struct failure_group *group = group_for(&failures, tensor);
        if (group->count < COUNT_OF(group->first))
            group->first[group->count] = tensor;
        group->count++;
        if (leads(test, tensor, group->leader))
            group->leader = tensor;
        failures.tensors++;
    }
    for (size_t i = 1; i < failures.group_count; i++) {
        struct failure_group moved = failures.groups[i];
        size_t at = i;
        for (; at > 0 && leads(test, moved.leader, failures.groups[at - 1].leader); at--)
            failures.groups[at] = failures.groups[at - 1];
        failures.groups[at] = moved;
    }
    return failures;
}

const char *leader_title(const struct test_result *test)
{
    return test->ordered ? "first to diverge" : "largest difference";
}

static bool overrides(const struct applied_rule *rule)
{
    return rule && (rule->when || (rule->replaces && !strstr(rule->replaces, "(default)")));
}

static struct override_use *use_for(struct override_uses *uses, const struct applied_rule *rule)
{
    for (size_t i = 0; i < uses->count; i++) {
        const struct applied_rule *known = uses->items[i].rule;
        if (strings_equal(known->source, rule->source) && strings_equal(known->when, rule->when) &&
            strings_equal(known->reason, rule->reason))
            return &uses->items[i];
    }
    struct override_use *use = ARRAY_PUSH(uses);
    if (use)
        *use = (struct override_use){.rule = rule, .headroom = INFINITY};
    uses->failed |= !use;
    return use;
}

void override_uses_add(struct override_uses *uses, const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        struct override_use *use = overrides(tensor->rule) ? use_for(uses, tensor->rule) : NULL;
        if (!use)
            continue;
        use->tensors++;
        use->loosened += tensor->loosened;
        use->failed += tensor_is_bad(tensor);
        use->headroom = fmin(use->headroom, tensor_headroom(tensor));
    }
}
