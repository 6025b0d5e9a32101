/* The keys that may stand among any rule's arguments, or beside the rule. */
#ifndef FRAMEWORK_POLICY_OPTIONS_H
#define FRAMEWORK_POLICY_OPTIONS_H

#include "framework/policy/document.h"
#include "framework/rules/rule.h"

/* Each name needs a read_NAME and a NAME_loosens in options.c, so that no option can be added
 * without telling `audit --older` how it loosens. The text is what then passes. */
/* clang-format off */
#define EACH_RULE_OPTION(X)             \
    X(cast, "another dtype")            \
    X(equal_nan, "NaN on both sides")   \
    X(integers, "unequal integers")     \
    X(up_to_sign, "negated vectors")    \
    X(replicas, "unequal replicas")     \
    X(mask, "masked elements")
/* clang-format on */

#define OPTION_INDEX(name, passes) RULE_OPTION_##name,
enum { EACH_RULE_OPTION(OPTION_INDEX) RULE_OPTION_COUNT };
#undef OPTION_INDEX

struct rule_option {
    const char *name, *passes;
    bool (*read)(const struct node *node, struct rule *rule, parity_error *error);
    bool (*loosens)(const struct rule *older, const struct rule *newer);
};

extern const struct rule_option rule_options[RULE_OPTION_COUNT];

#endif
