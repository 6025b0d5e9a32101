/* The forms that a policy may take: a rule, an entry, a list of entries, or a document. */
#include "framework/policy/entry.h"

#include <string.h>

enum { FORMAT_VERSION = 1, MOST_ENTRIES = 10000 };

enum section { VERSION, RULES, OVERRIDES, ALIGN, FILES, SECTION_COUNT };
static const char *const sections[SECTION_COUNT] = {"version", "rules", "overrides", "align",
                                                    "files"};
_Static_assert(SECTION_COUNT == 5, "teach framework/audit how the new section can loosen");

struct reading {
    struct policy *policy;
    enum stage stage;
    size_t line, entries_there; /* of the last entry */
    parity_error *error;
};

static const char *name_source(struct reading *reading, const struct node *node)
{
    struct arena *arena = &reading->policy->arena;
    const char *name = node_source(node, arena);
    size_t line = node->origin->is_file ? node->start.line + 1 : 0;
    reading->entries_there = line == reading->line ? reading->entries_there + 1 : 1;
    reading->line = line;
    size_t number =
        reading->stage == STAGE_FLAG ? ++reading->policy->flag_entries : reading->entries_there;
    return name && number > 1 ? arena_format(arena, "%s#%zu", name, number) : name;
}

static bool add_entry(struct reading *reading, const struct node *node, bool is_override)
{
    struct policy *policy = reading->policy;
    struct entry entry;
    if (policy->entries.count > MOST_ENTRIES)
        return fail_at(node, reading->error, "more than %d entries; use patterns", MOST_ENTRIES);
    if (!entry_read(node, is_override, &policy->arena, &entry, reading->error))
        return false;
    entry.stage = reading->stage;
    if (entry.when && entry.stage != STAGE_FLAG)
        entry.stage = entry.stage == STAGE_FILE ? STAGE_FILE_OVERRIDE : STAGE_TEST_OVERRIDE;
    if (!(entry.source = name_source(reading, node)))
        return fail_no_memory(reading->error);
    return policy_insert(policy, &entry, reading->error);
}

static bool add_section(struct reading *reading, const struct node *list, enum section section)
{
    if (!list)
        return true;
    if (list->kind != NODE_LIST && list->kind != NODE_NULL)
        return fail_at(list, reading->error, "%s must be a list; start each entry with '- '",
                       sections[section]);
    for (const struct node *item = list->first; item; item = item->next) {
        if (section == RULES && node_find(item, "when"))
            return fail_at(item, reading->error,
                           "an entry with 'when' belongs under overrides, with a reason");
        if (!add_entry(reading, item, section == OVERRIDES))
            return false;
    }
    return true;
}

static bool check_version(const struct node *node, parity_error *error)
{
    double version;
    if (!node)
        return true;
    if (!node_count(node, "version", &version, error))
        return false;
    return version == FORMAT_VERSION ||
           fail_at(node, error, "this numparity reads policies of version %d, not %s; upgrade it",
                   FORMAT_VERSION, node->text);
}

static bool add_alignment(struct reading *reading, const struct node *section)
{
    struct alignment *alignment = &reading->policy->alignment;
    size_t first = alignment->steps.count;
    bool ok = align_section_read(section, alignment, reading->error);
    for (size_t i = first; i < alignment->steps.count; i++)
        alignment->steps.items[i].of_test = reading->stage == STAGE_TEST;
    return ok;
}

static bool add_document(struct reading *reading, const struct node *root)
{
    const struct node *values[SECTION_COUNT];
    return check_version(node_find(root, "version"), reading->error) &&
           node_fields(root, "a policy", sections, SECTION_COUNT, values, reading->error) &&
           add_section(reading, values[RULES], RULES) &&
           add_section(reading, values[OVERRIDES], OVERRIDES) &&
           add_alignment(reading, values[ALIGN]) &&
           files_section_read(values[FILES], &reading->policy->files, &reading->policy->arena,
                              reading->error);
}

bool grammar_is_document(const struct node *root)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (node_find(root, sections[i]))
            return true;
    return false;
}

/* A mistyped key at the top may have been meant for a document or for an entry. */
static bool check_top_keys(const struct node *root, parity_error *error)
{
    const char *names[ENTRY_MOST_KEYS + SECTION_COUNT];
    const struct node *values[COUNT_OF(names)];
    memcpy(names, sections, sizeof sections);
    size_t count = SECTION_COUNT + entry_keys(names + SECTION_COUNT);
    return root->kind != NODE_MAP || node_fields(root, "a policy", names, count, values, error);
}

bool grammar_read(struct policy *policy, const struct node *root, enum stage stage,
                  parity_error *error)
{
    struct reading reading = {.policy = policy, .stage = stage, .error = error};
    if (root->kind == NODE_NULL)
        return fail_at(root, error, "the policy is empty; for the defaults, write version: 1");
    if (grammar_is_document(root))
        return add_document(&reading, root);
    if (root->kind != NODE_LIST)
        return check_top_keys(root, error) && add_entry(&reading, root, false);
    for (const struct node *item = root->first; item; item = item->next)
        if (!add_entry(&reading, item, false))
            return false;
    return true;
}
