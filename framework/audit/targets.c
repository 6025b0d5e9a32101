/* Where in a tensor a fault may be planted. */
#include "framework/audit/faults.h"

#include "framework/measure/large_values.h"
#include "framework/measure/statistics.h"
#include "framework/rules/rule.h"

#include <stdlib.h>

/* Judging looks for fill values only where a pair differs, so the control has not. */
static bool find_fill(const struct tensor *tensor, const struct metrics *metrics,
                      struct masks *masks, parity_error *error)
{
    if (!metrics || tensor->kind == TENSOR_NUMBER || dtype_epsilon(tensor->dtype) == 0)
        return true;
    const struct operand twice[] = {{tensor, 0}, {tensor, 0}};
    const struct operands pair = {twice, 2, .masks = *masks, .finite_only = true};
    const struct dtype_info *info = dtype_info(tensor->dtype);
    struct binades *binades = malloc(sizeof *binades);
    bool ok = binades ? placed_statistics.binades(&pair, binades, error) : fail_no_memory(error);
    struct large_values large = {.role = LARGE_NONE};
    if (ok)
        large = large_values_find(binades, info->component, info->kind == DTYPE_COMPLEX, 0);
    masks->beyond = large.role == LARGE_HIDE ? large.beyond : 0;
    free(binades);
    return ok;
}

static bool find_target(const struct tensor *tensor, const struct tensor_result *control,
                        struct fault_target *target, parity_error *error)
{
    struct rule rule;
    struct masks masks = rule_from_applied(control->rule, &rule) ? rule.masks : (struct masks){0};
    if (!find_fill(tensor, control->metrics, &masks, error))
        return false;
    target->spared = masks_for_tensor(&masks, tensor);
    const struct metrics *metrics = control->metrics;
    target->spares_any = masks_are_set(&target->spared) || !metrics ||
                         metrics->baseline_non_finite.nan || metrics->baseline_non_finite.infinite;
    if (tensor->kind == TENSOR_NUMBER && control->dtype != tensor->dtype)
        target->precision = control->dtype;
    return true;
}

struct fault_target *fault_targets_find(const struct run *baseline,
                                        const struct test_result *control, parity_error *error)
{
    struct fault_target *targets = calloc(baseline->tensors.count, sizeof *targets);
    bool ok = targets || fail_no_memory(error);
    for (size_t i = 0; ok && i < baseline->tensors.count; i++)
        ok = find_target(&baseline->tensors.items[i], &control->tensors.items[i], &targets[i],
                         error);
    if (ok)
        return targets;
    free(targets);
    return NULL;
}
