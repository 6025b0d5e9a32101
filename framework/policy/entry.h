/* What a policy is made of. */
#ifndef FRAMEWORK_POLICY_ENTRY_H
#define FRAMEWORK_POLICY_ENTRY_H

#include "framework/align/alignment.h"
#include "framework/base/pattern.h"
#include "framework/formats/described/description.h"
#include "framework/hardware/keys.h"
#include "framework/policy/values.h"
#include "framework/rules/rule.h"

/* Where an entry comes from. A later stage wins. */
enum stage {
    STAGE_DEFAULT,
    STAGE_FILE,
    STAGE_TEST,
    STAGE_TEST_OVERRIDE,
    STAGE_FILE_OVERRIDE,
    STAGE_FLAG,
    STAGE_COUNT
};

/* Holds if any of the choices does. */
struct condition {
    const struct hardware_key *key;
    struct strings choices;
};

struct entry {
    enum stage stage;
    const char *source;            /* unique within the policy: "policy.yaml:5", "--rule#2" */
    struct strings tensors, tests; /* patterns; none means all */
    struct pattern_set tensor_set, test_set; /* the same, for matching */
    struct rule rule;
    const char *reason, *expires;
    const struct node *node; /* as written; NULL for the default and for --atol */

    const char *when; /* the conditions in words, or "always"; NULL unless it is an override */
    const struct condition *conditions;
    size_t condition_count;
};

struct policy {
    struct arena arena;
    ARRAY_OF(struct entry) entries; /* by stage, and within one as written */
    bool cast;                      /* --cast */
    bool strict;                    /* --strict */
    bool shares_file;               /* see policy_share_file */
    struct masks masks;             /* --mask, beside those of every rule */
    const char *today;              /* in place of the clock's date; may be NULL */
    size_t flag_entries;
    struct alignment alignment;
    struct file_descriptions files;
    const struct node *file; /* the file's tree; NULL without a file */
};

/* Adds what a tree says: a rule, an entry, a list of entries or a whole document. `stage` is
 * STAGE_FILE, STAGE_TEST or STAGE_FLAG. */
bool grammar_read(struct policy *policy, const struct node *root, enum stage stage,
                  parity_error *error);

bool grammar_is_document(const struct node *root);

/* Adds what a policy's `align` says. `section` may be NULL. */
bool align_section_read(const struct node *section, struct alignment *alignment,
                        parity_error *error);

/* Adds what a policy's `files` says. `section` may be NULL. */
bool files_section_read(const struct node *section, struct file_descriptions *descriptions,
                        struct arena *arena, parity_error *error);

/* All but the stage and the source. An entry with `when` is an override in any case. */
bool entry_read(const struct node *node, bool is_override, struct arena *arena, struct entry *entry,
                parity_error *error);

/* The keys of an entry, for finding the nearest spelling. Returns their number. */
enum { ENTRY_MOST_KEYS = 32 };
size_t entry_keys(const char *names[ENTRY_MOST_KEYS]);

/* Keeps the entries in order. */
bool policy_insert(struct policy *policy, const struct entry *entry, parity_error *error);

#endif
