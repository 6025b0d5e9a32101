#include "runner/cli/judging.h"

#define AT(field) offsetof(struct judging_options, field)

/* clang-format off */
#define RULE_FLAGS                                                                                 \
    {"policy", "FILE", FLAG_TEXT, AT(policy_path), "rules and hardware overrides", 0},             \
    {"rule", "YAML", FLAG_LIST, AT(overrides.rules), "a rule that wins over the policy", 0},       \
    {"atol", "A", FLAG_TEXT, AT(overrides.atol), "judge by `fixed`, with this atol", 0},           \
    {"rtol", "R", FLAG_TEXT, AT(overrides.rtol), "judge by `fixed`, with this rtol", 0},           \
    {"cast", NULL, FLAG_SWITCH, AT(overrides.cast), "allow the dtypes to differ", 0},              \
    {"mask", "VALUE", FLAG_LIST, AT(overrides.masks), "elements with this value hold no data", 0}, \
    {"hardware", "KEY=VALUE", FLAG_LIST, AT(hardware), "a fact about the candidate's machine", 0}
/* clang-format on */

const struct flag rule_flags[] = {RULE_FLAGS, {0}};

const struct flag judging_flags[] = {
    RULE_FLAGS,
    {"strict", NULL, FLAG_SWITCH, AT(strict), "fail a pass that zeros would get too", 0},
    {0},
};

bool judging_load(const struct judging_options *options, struct judging *judging,
                  parity_error *error)
{
    *judging = (struct judging){.policy = policy_create(error)};
    if (!judging->policy)
        return false;
    for (size_t i = 0; i < options->hardware.count; i++)
        if (!hardware_assign(&judging->stated_hardware, options->hardware.items[i], error))
            return fail_within(error, "--hardware: ");
    if (options->policy_path && !policy_add_file(judging->policy, options->policy_path, error))
        return false;
    return policy_add_flags(judging->policy, &options->overrides, error) &&
           inputs_load(&options->inputs, policy_alignment(judging->policy), error);
}

void judging_free(struct judging *judging)
{
    policy_free(judging->policy);
    hardware_free(&judging->stated_hardware);
}

bool judging_add_test_policies(const struct strings *texts, struct policy *policy,
                               parity_error *error)
{
    for (size_t i = 0; i < texts->count; i++)
        if (!policy_add_test(policy, texts->items[i], "--test-policy", error))
            return false;
    return true;
}
