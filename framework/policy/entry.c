/* Reads one entry: which tensors, on what hardware, under which rule, and why. */
#include "framework/policy/entry.h"

#include "framework/base/spelling.h"
#include "framework/base/text.h"
#include "framework/hardware/condition.h"
#include "framework/hardware/user_facts.h"
#include "framework/policy/options.h"
#include "framework/tensor/dtype.h"

#include <string.h>
#include <strings.h>

/* A key says where the entry applies, or is a remark for readers. One that changes a verdict
 * belongs in options.h. The reason and the options may also stand among a rule's arguments. */
enum { MATCH, TEST, WHEN, EXPIRES, EVIDENCE, REASON, FIRST_OPTION };
enum { FIRST_RULE = FIRST_OPTION + RULE_OPTION_COUNT, MOVABLE = FIRST_RULE - REASON };

#define OPTION_NAME(name, passes) #name,
static const char *const keys[FIRST_RULE] = {
    "match", "test", "when", "expires", "evidence", "reason", EACH_RULE_OPTION(OPTION_NAME)};

_Static_assert(FIRST_OPTION == 6, "teach framework/audit/scopes.c how the new key can loosen");
_Static_assert(FIRST_RULE + RULE_MOST_KINDS <= ENTRY_MOST_KEYS, "raise ENTRY_MOST_KEYS");

size_t entry_keys(const char *names[ENTRY_MOST_KEYS])
{
    size_t count = FIRST_RULE;
    memcpy(names, keys, sizeof keys);
    for (const struct rule_kind *const *kind = rule_kinds; *kind; kind++)
        names[count++] = (*kind)->name;
    return count;
}

static bool read_dtype(const struct node *node, const char *what, parity_dtype *dtype,
                       parity_error *error)
{
    const char *name;
    if (!node_text(node, what, &name, error))
        return false;
    if (!dtype_parse(name, dtype, error))
        return fail_within_node(node, error);
    *dtype = dtype_info(*dtype)->component;
    return dtype_info(*dtype)->kind == DTYPE_FLOAT ||
           fail_at(node, error, "%s must be a floating-point dtype, not %s", what, name);
}

static bool read_argument(const struct node *node, const struct parameter *parameter,
                          struct argument *argument, parity_error *error)
{
    argument->given = true;
    if (parameter->type == PARAMETER_DTYPE)
        return read_dtype(node, parameter->name, &argument->dtype, error);
    if (parameter->type == PARAMETER_COUNT)
        return node_count(node, parameter->name, &argument->number, error);
    return node_number(node, parameter->name, parameter->type == PARAMETER_RATIO, &argument->number,
                       error);
}

/* Options among the arguments are moved to the entry's `fields`. */
static bool read_arguments(const struct node *node, const struct node **fields, struct rule *rule,
                           parity_error *error)
{
    const struct rule_kind *kind = rule->kind;
    const char *names[RULE_MOST_PARAMETERS + MOVABLE];
    const struct node *values[RULE_MOST_PARAMETERS + MOVABLE];
    size_t count = rule_parameter_count(kind);
    for (size_t i = 0; i < count + MOVABLE; i++)
        names[i] = i < count ? kind->parameters[i].name : keys[REASON + i - count];
    if (node->kind == NODE_SCALAR || node->kind == NODE_LIST)
        return fail_at(node, error, "%s takes named arguments, as in %s: %s", kind->name,
                       kind->name, kind->example);
    if (!node_fields(node, kind->name, names, count + MOVABLE, values, error))
        return false;
    for (size_t i = 0; i < count + MOVABLE; i++) {
        if (!values[i])
            continue;
        if (i < count &&
            !read_argument(values[i], &kind->parameters[i], &rule->arguments[i], error))
            return false;
        if (i >= count && fields[REASON + i - count])
            return fail_at(values[i], error, "'%s' is given twice; keep one", names[i]);
        if (i >= count)
            fields[REASON + i - count] = values[i];
    }
    return !kind->check || kind->check(rule, error) || fail_within_node(node, error);
}

static bool read_rule(const struct node *node, const struct node **fields, struct rule *rule,
                      parity_error *error)
{
    const struct node *arguments = NULL;
    for (size_t i = 0; rule_kinds[i]; i++) {
        if (!fields[FIRST_RULE + i])
            continue;
        if (arguments)
            return fail_at(node, error, "an entry takes one rule, but this has %s and %s",
                           rule->kind->name, rule_kinds[i]->name);
        rule->kind = rule_kinds[i];
        arguments = fields[FIRST_RULE + i];
    }
    if (!arguments)
        return fail_at(node, error, "this entry has no rule; add one, such as norm: {bound: 0.01}");
    return read_arguments(arguments, fields, rule, error);
}

static bool read_patterns(const struct node *node, const char *what, struct arena *arena,
                          struct strings *written, struct pattern_set *set, parity_error *error)
{
    return node_texts(node, what, arena, written, error) &&
           (pattern_set_build(set, written->items, written->count, arena) || fail_no_memory(error));
}

static bool read_options(const struct node *const *fields, struct arena *arena, struct entry *entry,
                         parity_error *error)
{
    for (size_t i = 0; i < RULE_OPTION_COUNT; i++)
        if (fields[FIRST_OPTION + i] &&
            !rule_options[i].read(fields[FIRST_OPTION + i], &entry->rule, error))
            return false;
    const char *evidence; /* for the file's readers alone */
    return (!fields[EVIDENCE] || node_text(fields[EVIDENCE], "evidence", &evidence, error)) &&
           (!fields[MATCH] || read_patterns(fields[MATCH], "match", arena, &entry->tensors,
                                            &entry->tensor_set, error)) &&
           (!fields[TEST] ||
            read_patterns(fields[TEST], "test", arena, &entry->tests, &entry->test_set, error)) &&
           (!fields[EXPIRES] || node_date(fields[EXPIRES], "expires", &entry->expires, error)) &&
           (!fields[REASON] || node_text(fields[REASON], "reason", &entry->reason, error));
}

static bool read_condition(const struct node *node, struct arena *arena,
                           struct condition *condition, parity_error *error)
{
    if (!node_texts(node, condition->key->name, arena, &condition->choices, error))
        return false;
    for (size_t i = 0; i < condition->choices.count; i++)
        if (!condition_check(condition->key, condition->choices.items[i], error))
            return fail_within_node(node, error);
    return true;
}

static const char *describe_conditions(const struct entry *entry, struct arena *arena)
{
    struct text words = {0};
    for (size_t i = 0; i < entry->condition_count; i++) {
        const struct condition *condition = &entry->conditions[i];
        text_format(&words, "%s%s: ", i ? ", " : "", condition->key->name);
        for (size_t j = 0; j < condition->choices.count; j++)
            text_format(&words, "%s%s", j ? " or " : "", condition->choices.items[j]);
    }
    return text_move_to_arena(&words, arena);
}

enum { MOST_USER_FACTS = 16 };

/* Appends to the entry's conditions, which are in `conditions` for now. */
static bool read_user_facts(const struct node *node, struct arena *arena, struct entry *entry,
                            struct condition *conditions, parity_error *error)
{
    if (node->kind != NODE_MAP || !node->first)
        return fail_at(node, error, "facts must be keys with values, as in {build: fast}");
    size_t count = 0;
    for (const struct node *name = node->first; name; name = name->next->next) {
        if (++count > MOST_USER_FACTS)
            return fail_at(node, error, "when can ask for at most %d facts", MOST_USER_FACTS);
        struct hardware_key key = {user_fact_key(name->text, arena, error), FACT_TEXT, false};
        if (!key.name)
            return fail_within_node(name, error);
        if (node_find(node, name->text) != name->next)
            return fail_at(name, error, "'%s' is given twice in facts; keep one", name->text);
        struct condition *condition = &conditions[entry->condition_count++];
        if (!(condition->key = arena_copy(arena, &key, 1, sizeof key)))
            return fail_no_memory(error);
        if (!read_condition(name->next, arena, condition, error))
            return false;
    }
    return true;
}

static bool read_when(const struct node *node, struct arena *arena, struct entry *entry,
                      parity_error *error)
{
    enum { FACTS = HARDWARE_KEY_COUNT };
    const char *names[] = {[FACTS] = "facts"};
    const struct node *values[COUNT_OF(names)];
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++)
        names[i] = hardware_keys[i].name;
    if (!node_fields(node, "when", names, COUNT_OF(names), values, error))
        return false;
    if (!node->first)
        return fail_at(node, error, "when is empty; name the hardware, as in {gpu: \"*A100*\"}");
    struct condition conditions[HARDWARE_KEY_COUNT + MOST_USER_FACTS];
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++) {
        conditions[entry->condition_count].key = &hardware_keys[i];
        if (values[i] &&
            !read_condition(values[i], arena, &conditions[entry->condition_count++], error))
            return false;
    }
    if (values[FACTS] && !read_user_facts(values[FACTS], arena, entry, conditions, error))
        return false;
    entry->conditions = arena_copy(arena, conditions, entry->condition_count, sizeof *conditions);
    return (entry->conditions && (entry->when = describe_conditions(entry, arena))) ||
           fail_no_memory(error);
}

/* A rule's name alone stands for that rule without arguments. */
static bool read_fields(const struct node *node, const struct node *nothing,
                        const struct node **fields, parity_error *error)
{
    const char *names[ENTRY_MOST_KEYS];
    size_t count = entry_keys(names);
    if (node->kind != NODE_SCALAR)
        return node_fields(node, "an entry", names, count, fields, error);
    for (size_t i = FIRST_RULE; i < count; i++)
        if (strcasecmp(node->text, names[i]) == 0) {
            fields[i] = nothing;
            return true;
        }
    const char *nearest = spelling_nearest(node->text, names + FIRST_RULE, count - FIRST_RULE);
    if (nearest)
        return fail_at(node, error, "unknown rule '%s'; did you mean '%s'?", node->text, nearest);
    return fail_at(node, error,
                   "'%.80s' is not a rule; write one as in norm: {bound: 0.01}, with a space after "
                   "each colon",
                   node->text);
}

bool entry_read(const struct node *node, bool is_override, struct arena *arena, struct entry *entry,
                parity_error *error)
{
    const struct node nothing = {.text = "", .start = node->start, .origin = node->origin};
    const struct node *fields[ENTRY_MOST_KEYS] = {0};
    *entry = (struct entry){.node = node, .when = is_override ? "always" : NULL};
    if (!read_fields(node, &nothing, fields, error) ||
        !read_rule(node, fields, &entry->rule, error) ||
        !read_options(fields, arena, entry, error) ||
        (fields[WHEN] && !read_when(fields[WHEN], arena, entry, error)))
        return false;
    if (entry->reason || (!entry->when && entry->rule.kind->judge))
        return true;
    return fail_at(node, error, "%s needs a reason; add reason: and say why",
                   entry->when ? "an override" : entry->rule.kind->name);
}
