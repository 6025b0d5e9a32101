#include "runner/cli/judging.h"

#include "framework/base/hash.h"
#include "framework/hardware/user_facts.h"

#define AT(field) offsetof(struct judging_options, request.field)

/* clang-format off */
#define RULE_FLAGS                                                                                 \
    {"policy", "FILE", FLAG_TEXT, AT(policy_path), "rules and hardware overrides", 0},             \
    {"rule", "YAML", FLAG_LIST, AT(flags.rules), "a rule that wins over the policy", 0},           \
    {"atol", "A", FLAG_TEXT, AT(flags.atol), "judge by `fixed`, with this atol", 0},               \
    {"rtol", "R", FLAG_TEXT, AT(flags.rtol), "judge by `fixed`, with this rtol", 0},               \
    {"cast", NULL, FLAG_SWITCH, AT(flags.cast), "allow the dtypes to differ", 0},                  \
    {"mask", "VALUE", FLAG_LIST, AT(flags.masks), "elements with this value hold no data", 0},     \
    {"hardware", "KEY=VALUE", FLAG_LIST, AT(hardware), "a fact about the candidate's machine", 0}, \
    {"fact", "KEY=VALUE", FLAG_LIST, AT(facts), "a fact of your own, such as build=fast", 0}
/* clang-format on */

const struct flag rule_flags[] = {RULE_FLAGS, {0}};

const struct flag judging_flags[] = {
    RULE_FLAGS,
    {"strict", NULL, FLAG_SWITCH, AT(flags.strict), "fail a pass that zeros would get too", 0},
    {0},
};

static uint64_t hash_flags(uint64_t hash, struct judging_options options)
{
    struct text flags = {0};
    options.request.policy_path = NULL;
    options.request.hardware = options.request.facts = (struct strings){0};
    flags_append_given(&flags, judging_flags, &options);
    inputs_append_given(&flags, &options.inputs);
    hash = hash_string(hash, text_string(&flags));
    text_free(&flags);
    return hash;
}

bool judging_load(struct judging_options *options, struct judging *judging, parity_error *error)
{
    options->request.align_flags = options->inputs.steps;
    if (!judging_create(&options->request, judging, error))
        return false;
    judging->hash = user_facts_hash(hash_flags(judging->hash, *options), &judging->stated_hardware);
    options->inputs.descriptions = policy_files(judging->policy);
    return inputs_check(&options->inputs, error);
}

struct run *judging_open_run(struct judging_options options, const char *path, parity_error *error)
{
    struct judging judging;
    struct run *run = judging_load(&options, &judging, error)
                          ? input_open(&options.inputs, path, SIDE_BASELINE, error)
                          : NULL;
    judging_free(&judging);
    return run;
}

bool judging_add_test_policies(const struct strings *texts, struct policy *policy,
                               parity_error *error)
{
    for (size_t i = 0; i < texts->count; i++)
        if (!policy_add_test(policy, texts->items[i], "--test-policy", error))
            return false;
    return true;
}
