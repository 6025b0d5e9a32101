#include "runner/cli/judging.h"

#include "framework/base/files.h"
#include "framework/base/hash.h"
#include "framework/policy/document.h"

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

static uint64_t hash_flags(struct judging_options options)
{
    struct text flags = {0};
    options.policy_path = NULL;
    options.hardware = (struct strings){0};
    flags_append_given(&flags, judging_flags, &options);
    inputs_append_given(&flags, &options.inputs);
    uint64_t hash = hash_string(0, text_string(&flags));
    text_free(&flags);
    return hash;
}

/* It is read once, since it may be a pipe. */
static bool add_policy_file(struct judging *judging, const char *path, parity_error *error)
{
    struct text text = {0};
    bool ok = file_read(path, DOCUMENT_MOST_BYTES, &text, error) &&
              policy_add_file_text(judging->policy, path, &text, error);
    judging->hash = hash_string(judging->hash, text_string(&text));
    text_free(&text);
    return ok;
}

bool judging_load(const struct judging_options *options, struct judging *judging,
                  parity_error *error)
{
    *judging = (struct judging){.policy = policy_create(error), .hash = hash_flags(*options)};
    if (!judging->policy)
        return false;
    for (size_t i = 0; i < options->hardware.count; i++)
        if (!hardware_assign(&judging->stated_hardware, options->hardware.items[i], error))
            return fail_within(error, "--hardware: ");
    if (options->policy_path && !add_policy_file(judging, options->policy_path, error))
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
