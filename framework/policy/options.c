#include "framework/policy/options.h"

#include "framework/policy/values.h"

#include <strings.h>

static bool read_cast(const struct node *node, struct rule *rule, parity_error *error)
{
    return node_flag(node, "cast", &rule->cast, error);
}

static bool cast_loosens(const struct rule *older, const struct rule *newer)
{
    return newer->cast && !older->cast;
}

static bool read_equal_nan(const struct node *node, struct rule *rule, parity_error *error)
{
    return node_flag(node, "equal_nan", &rule->equal_nan, error);
}

static bool equal_nan_loosens(const struct rule *older, const struct rule *newer)
{
    return newer->equal_nan && !older->equal_nan && !older->kind->compares_nan_bits;
}

static bool read_integers(const struct node *node, struct rule *rule, parity_error *error)
{
    if (!node_flag(node, "integers", &rule->integers, error))
        return false;
    return !rule->integers || rule->kind->takes_integers ||
           fail_at(node, error, "%s has no tolerance for integers; give them fixed, ulp or norm",
                   rule->kind->name);
}

static bool integers_loosens(const struct rule *older, const struct rule *newer)
{
    return newer->integers && !older->integers;
}

static bool read_up_to_sign(const struct node *node, struct rule *rule, parity_error *error)
{
    rule->up_to_sign = vectors_named(node->text);
    return rule->up_to_sign ||
           fail_at(node, error, "up_to_sign must be 'rows' or 'columns', not '%s'", node->text);
}

static bool up_to_sign_loosens(const struct rule *older, const struct rule *newer)
{
    return newer->up_to_sign && newer->up_to_sign != older->up_to_sign;
}

static bool read_replicas(const struct node *node, struct rule *rule, parity_error *error)
{
    rule->each_replica = strcasecmp(node->text, "each") == 0;
    return rule->each_replica || strcasecmp(node->text, "identical") == 0 ||
           fail_at(node, error, "replicas must be 'identical' or 'each', not '%s'", node->text);
}

static bool replicas_loosens(const struct rule *older, const struct rule *newer)
{
    return newer->each_replica && !older->each_replica;
}

static bool read_mask(const struct node *node, struct rule *rule, parity_error *error)
{
    struct arena arena = {0};
    struct strings values;
    bool ok = node_texts(node, "mask", &arena, &values, error);
    for (size_t i = 0; ok && i < values.count; i++)
        ok = masks_parse(&rule->masks, values.items[i], error) || fail_within_node(node, error);
    arena_free(&arena);
    return ok;
}

static bool mask_loosens(const struct rule *older, const struct rule *newer)
{
    return !masks_cover(&older->masks, &newer->masks);
}

#define ROW(name, passes) {#name, passes, read_##name, name##_loosens},
const struct rule_option rule_options[] = {EACH_RULE_OPTION(ROW)};
