#include "framework/policy/policy.h"

#include "framework/base/files.h"
#include "framework/policy/selection.h"

#include <stdlib.h>
#include <string.h>

bool policy_insert(struct policy *policy, const struct entry *entry, parity_error *error)
{
    struct entry *slot = ARRAY_PUSH(&policy->entries);
    if (!slot)
        return fail_no_memory(error);
    for (; slot > policy->entries.items && slot[-1].stage > entry->stage; slot--)
        slot[0] = slot[-1];
    *slot = *entry;
    return true;
}

struct policy *policy_create(parity_error *error)
{
    struct policy *policy = calloc(1, sizeof *policy);
    struct entry entry = {.source = "default", .rule.kind = &rule_fixed};
    if (policy && policy_insert(policy, &entry, error))
        return policy;
    free(policy);
    error_set_no_memory(error);
    return NULL;
}

static bool add_text(struct policy *policy, const char *yaml, size_t length, const char *name,
                     enum stage stage, parity_error *error)
{
    struct origin *origin = arena_alloc(&policy->arena, 1, sizeof *origin);
    if (!origin || !(origin->name = arena_string(&policy->arena, name)))
        return fail_no_memory(error);
    origin->is_file = stage == STAGE_FILE;
    const struct node *root = document_parse(yaml, length, origin, &policy->arena, error);
    if (stage == STAGE_FILE)
        policy->file = root;
    return root && grammar_read(policy, root, stage, error);
}

bool policy_add_file_text(struct policy *policy, const char *path, const struct text *text,
                          parity_error *error)
{
    return add_text(policy, text_string(text), text->length, path, STAGE_FILE, error);
}

bool policy_add_file(struct policy *policy, const char *path, parity_error *error)
{
    struct text text = {0};
    bool ok = file_read(path, DOCUMENT_MOST_BYTES, &text, error) &&
              policy_add_file_text(policy, path, &text, error);
    text_free(&text);
    return ok;
}

bool policy_add_test(struct policy *policy, const char *yaml, const char *origin,
                     parity_error *error)
{
    return add_text(policy, yaml, strlen(yaml), origin, STAGE_TEST, error);
}

static bool read_flag(const char *flag, const char *text, const struct parameter *parameter,
                      struct argument *argument, parity_error *error)
{
    const struct node node = {
        .kind = NODE_SCALAR, .text = text, .origin = &(struct origin){flag, 0}};
    argument->given = text != NULL;
    return !text || node_number(&node, parameter->name, parameter->type == PARAMETER_RATIO,
                                &argument->number, error);
}

static bool add_tolerances(struct policy *policy, const struct policy_flags *flags,
                           parity_error *error)
{
    struct entry entry = {.stage = STAGE_FLAG, .rule.kind = &rule_fixed};
    entry.source = !flags->rtol ? "--atol" : flags->atol ? "--atol, --rtol" : "--rtol";
    struct argument *arguments = entry.rule.arguments;
    return read_flag("--atol", flags->atol, &rule_fixed.parameters[0], &arguments[0], error) &&
           read_flag("--rtol", flags->rtol, &rule_fixed.parameters[1], &arguments[1], error) &&
           policy_insert(policy, &entry, error);
}

static bool is_blanket_rule_flag(const struct entry *entry)
{
    return string_starts_with(entry->source, "--rule") && !entry->tensors.count &&
           !entry->tests.count && !entry->when;
}

bool policy_add_flags(struct policy *policy, const struct policy_flags *flags, parity_error *error)
{
    bool has_tolerances = flags->atol || flags->rtol;
    policy->cast |= flags->cast;
    policy->strict |= flags->strict;
    for (size_t i = 0; i < flags->masks.count; i++)
        if (!masks_parse(&policy->masks, flags->masks.items[i], error))
            return fail_within(error, "--mask: ");
    if (has_tolerances && !add_tolerances(policy, flags, error))
        return false;
    for (size_t i = 0; i < flags->rules.count; i++) {
        const char *yaml = flags->rules.items[i];
        if (!add_text(policy, yaml, strlen(yaml), "--rule", STAGE_FLAG, error))
            return false;
    }
    for (size_t i = 0; has_tolerances && i < policy->entries.count; i++)
        if (is_blanket_rule_flag(&policy->entries.items[i]))
            return fail(error, PARITY_BAD_ARGUMENT,
                        "--rule covers every tensor, so --atol and --rtol would do nothing; drop "
                        "them, or give the rule a match");
    return true;
}

bool policy_choose_calibrated(struct policy *policy, const char *flag, parity_error *error)
{
    for (size_t i = 0; i < policy->entries.count; i++)
        if (policy->entries.items[i].rule.kind->takes_evidence)
            return true;
    struct entry entry = {.stage = STAGE_FLAG, .source = flag, .rule.kind = &rule_calibrated};
    if (!policy_insert(policy, &entry, error))
        return false;
    struct entry *slot = &policy->entries.items[policy->entries.count - 1];
    for (; slot[-1].stage == STAGE_FLAG; slot--) {
        if (entry_matches_all_tensors(&slot[-1]) && !slot[-1].tests.count && !slot[-1].when)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "%s covers every tensor, so %s would do nothing; drop one of them",
                        slot[-1].source, flag);
        slot[0] = slot[-1];
        slot[-1] = entry;
    }
    return true;
}

void policy_share_file(struct policy *policy)
{
    policy->shares_file = true;
}

bool policy_asks_about_hardware(const struct policy *policy)
{
    for (size_t i = 0; i < policy->entries.count; i++)
        if (policy->entries.items[i].condition_count)
            return true;
    return false;
}

struct alignment *policy_alignment(struct policy *policy)
{
    return &policy->alignment;
}

const struct file_descriptions *policy_files(const struct policy *policy)
{
    return &policy->files;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    alignment_free(&policy->alignment);
    free(policy->entries.items);
    free(policy->files.items);
    arena_free(&policy->arena);
    free(policy);
}
