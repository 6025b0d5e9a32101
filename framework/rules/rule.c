#include "framework/rules/rule.h"

#include "framework/tensor/dtype.h"

#include <math.h>
#include <strings.h>

#define ADDRESS(name) &rule_##name,
const struct rule_kind *const rule_kinds[] = {EACH_RULE(ADDRESS) NULL};
_Static_assert(COUNT_OF(rule_kinds) <= RULE_MOST_KINDS + 1, "raise RULE_MOST_KINDS");

size_t rule_parameter_count(const struct rule_kind *kind)
{
    size_t count = 0;
    while (count < RULE_MOST_PARAMETERS && kind->parameters[count].name)
        count++;
    return count;
}

struct rule rule_resolve(const struct rule *rule, const struct tensor *baseline,
                         const struct tensor *candidate)
{
    struct rule resolved = *rule;
    /* Text has no dtype that its author chose. */
    resolved.cast |=
        baseline->dtype != candidate->dtype && (tensor_annotations(baseline)->resolution.digits ||
                                                tensor_annotations(candidate)->resolution.digits);
    resolved.integers &= !tensor_annotations(baseline)->is_text;
    if (rule->kind->resolve)
        rule->kind->resolve(&resolved, baseline, candidate);
    return resolved;
}

bool rule_equal(const struct rule *a, const struct rule *b)
{
    for (size_t i = 0; i < RULE_MOST_PARAMETERS; i++) {
        const struct argument *x = &a->arguments[i], *y = &b->arguments[i];
        if (x->given != y->given || x->number != y->number || x->dtype != y->dtype)
            return false;
    }
    return a->kind == b->kind && a->cast == b->cast && a->equal_nan == b->equal_nan &&
           a->each_replica == b->each_replica && a->integers == b->integers &&
           a->up_to_sign == b->up_to_sign && a->masks.count == b->masks.count &&
           masks_cover(&a->masks, &b->masks);
}

struct figures rule_figures(const struct rule *rule, struct arena *arena)
{
    struct figure all[RULE_MOST_PARAMETERS + 6];
    size_t count = 0;
    for (size_t i = 0; i < rule_parameter_count(rule->kind); i++) {
        const struct parameter *parameter = &rule->kind->parameters[i];
        const struct argument *argument = &rule->arguments[i];
        if (argument->given && parameter->type == PARAMETER_DTYPE)
            all[count++] = (struct figure){parameter->name, FIGURE_TEXT, 0,
                                           parity_dtype_name(argument->dtype)};
        else if (argument->given)
            all[count++] = (struct figure){parameter->name, FIGURE_NUMBER, argument->number, NULL};
    }
    if (rule->cast)
        all[count++] = (struct figure){"cast", FIGURE_FLAG, 1, NULL};
    if (rule->equal_nan)
        all[count++] = (struct figure){"equal_nan", FIGURE_FLAG, 1, NULL};
    if (rule->integers)
        all[count++] = (struct figure){"integers", FIGURE_FLAG, 1, NULL};
    if (rule->up_to_sign)
        all[count++] =
            (struct figure){"up_to_sign", FIGURE_TEXT, 0, vectors_name(rule->up_to_sign)};
    if (rule->each_replica)
        all[count++] = (struct figure){"replicas", FIGURE_TEXT, 0, "each"};
    if (rule->masks.count)
        all[count++] = (struct figure){"mask", FIGURE_TEXT, 0, masks_text(&rule->masks, arena)};
    const struct figure *items = arena_copy(arena, all, count, sizeof *all);
    return (struct figures){items, items ? count : 0};
}

const struct rule_kind *rule_kind_of(const struct applied_rule *applied)
{
    for (size_t i = 0; applied && applied->kind && rule_kinds[i]; i++)
        if (strcasecmp(rule_kinds[i]->name, applied->kind) == 0)
            return rule_kinds[i];
    return NULL;
}

bool rule_limits_rounding(const struct applied_rule *applied)
{
    const struct rule_kind *kind = rule_kind_of(applied);
    return kind && kind->limits_rounding;
}

bool rule_from_applied(const struct applied_rule *applied, struct rule *rule)
{
    *rule = (struct rule){.kind = rule_kind_of(applied)};
    if (!rule->kind)
        return false;
    for (size_t i = 0; i < rule_parameter_count(rule->kind); i++) {
        const struct figure *figure =
            figures_find(&applied->parameters, rule->kind->parameters[i].name);
        if (figure && figure->kind == FIGURE_NUMBER)
            rule->arguments[i] = argument_of(figure->number);
        else if (figure && figure->text)
            rule->arguments[i].given = dtype_parse(figure->text, &rule->arguments[i].dtype, NULL);
    }
    rule->cast = figures_find(&applied->parameters, "cast");
    rule->equal_nan = figures_find(&applied->parameters, "equal_nan");
    rule->integers = figures_find(&applied->parameters, "integers");
    rule->each_replica = figures_find(&applied->parameters, "replicas");
    const struct figure *vectors = figures_find(&applied->parameters, "up_to_sign");
    rule->up_to_sign = vectors && vectors->text ? vectors_named(vectors->text) : VECTORS_NONE;
    const struct figure *mask = figures_find(&applied->parameters, "mask");
    return !mask || (mask->text && masks_parse(&rule->masks, mask->text, NULL));
}

struct rule rule_with_limit(const struct rule *rule, double limit)
{
    struct rule changed = *rule;
    changed.arguments[0] = argument_of(limit);
    for (size_t i = 1;
         rule->kind->check && !rule->kind->check(&changed, NULL) && i < RULE_MOST_PARAMETERS; i++)
        changed.arguments[i] = (struct argument){0};
    return changed;
}

bool rule_decide(struct tensor_result *result, enum criterion criterion, double measured,
                 double limit)
{
    bool passes = measured <= limit;
    result->status = passes ? VERDICT_PASS : VERDICT_FAIL;
    result->criterion = criterion;
    result->measured = measured;
    result->limit = limit;
    if (measured == 0)
        result->headroom = INFINITY;
    else
        result->headroom = isfinite(measured) ? limit / measured : 0;
    return passes;
}

bool trial_runs(const struct trial *trial, struct operand_list *runs, parity_error *error)
{
    size_t count = trial->evidence ? trial->evidence->count : 0;
    const struct tensor *found[EVIDENCE_MOST_RUNS];
    if (count && !evidence_find(trial->evidence, trial->baseline, trial->dtype, found, error))
        return false;
    *runs = (struct operand_list){{trial->operands.items[0]}, 1};
    for (size_t k = 0; k < count; k++)
        runs->items[runs->count++].tensor = found[k];
    runs->items[runs->count++] = trial->operands.items[1];
    return true;
}

double rule_judged_pairs(const struct metrics *metrics)
{
    return (double)(metrics->elements - metrics->masked - metrics->baseline_non_finite.nan -
                    metrics->baseline_non_finite.infinite);
}

bool rule_zeros_may_pass(const struct metrics *metrics)
{
    return metrics->baseline_max > 0 && metrics->baseline_non_finite.nan == 0 &&
           metrics->baseline_non_finite.infinite == 0;
}

static struct allowance tolerance_of(parity_dtype dtype)
{
    switch (dtype_info(dtype)->component) {
    case PARITY_F64:
        return (struct allowance){.atol = 1e-7, .rtol = 1e-7};
    case PARITY_F32:
        return (struct allowance){.atol = 1e-5, .rtol = 1.3e-6};
    case PARITY_F16:
        return (struct allowance){.atol = 1e-5, .rtol = 1e-3};
    case PARITY_BF16:
        return (struct allowance){.atol = 1e-5, .rtol = 1.6e-2};
    default:
        return (struct allowance){0};
    }
}

struct allowance rule_default_tolerance(parity_dtype baseline, parity_dtype candidate)
{
    struct allowance b = tolerance_of(baseline), c = tolerance_of(candidate);
    return (struct allowance){.atol = fmax(b.atol, c.atol), .rtol = fmax(b.rtol, c.rtol)};
}

parity_dtype rule_narrower_dtype(parity_dtype a, parity_dtype b)
{
    const struct dtype_info *x = dtype_info(a), *y = dtype_info(b);
    if (!x->fraction_bits || (y->fraction_bits && y->fraction_bits < x->fraction_bits))
        x = y;
    return x->fraction_bits ? x->component : PARITY_NO_DTYPE;
}
