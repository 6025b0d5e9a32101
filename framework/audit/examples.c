#include "framework/audit/examples.h"

#include "framework/base/pattern.h"
#include "framework/base/text.h"
#include "framework/policy/selection.h"

#include <stdlib.h>
#include <string.h>

/* The set's member of that index; its last, if it has too few. */
static char member_of(const char *set, size_t index, bool *has_more)
{
    char found = '~';
    size_t count = 0;
    for (char letter[] = "0"; set && letter[0] < '~'; letter[0]++)
        if (pattern_matches(set, letter) && count++ <= index)
            found = letter[0];
    *has_more |= count > index + 1;
    return found;
}

/* A name that the pattern matches, and that a narrower one is unlikely to. */
static const char *name_for(const char *pattern, size_t index, bool *has_more, struct arena *arena)
{
    struct text name = {0};
    for (const char *at = pattern; *at; at++) {
        const char *close = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (close) {
            char member =
                member_of(arena_substring(arena, at, (size_t)(close - at + 1)), index, has_more);
            text_append_bytes(&name, &member, 1);
            at = close;
        } else if (*at == '*') {
            text_append(&name, "...");
        } else {
            at += *at == '\\' && at[1];
            text_append_bytes(&name, at, 1);
        }
    }
    return text_move_to_arena(&name, arena);
}

/* One for each member of its sets. Looking for repeats takes too long among the names of tensors.
 */
static void add_name(struct strings *examples, const char *pattern, bool may_repeat,
                     struct arena *arena)
{
    bool has_more = true;
    for (size_t i = 0; has_more; i++) {
        has_more = false;
        const char *name = name_for(pattern, i, &has_more, arena);
        if (name && !may_repeat)
            lines_add(examples, arena, "%s", name);
        else
            arena->failed |= !name || !ARRAY_APPEND(examples, name);
    }
}

/* Each number or version in the condition, and its two neighbours. */
static void add_numbers(struct strings *examples, const char *condition, struct arena *arena)
{
    for (const char *at = condition; (at = strpbrk(at, "0123456789"));) {
        size_t length = strspn(at, "0123456789."), stem = length;
        while (stem && at[stem - 1] != '.')
            stem--;
        unsigned long long last = strtoull(at + stem, NULL, 10);
        const unsigned long long near[] = {last, last + 1, last ? last - 1 : 0};
        for (size_t i = 0; i < COUNT_OF(near); i++)
            lines_add(examples, arena, "%.*s%llu", (int)stem, at, near[i]);
        at += length;
    }
    lines_add(examples, arena, "0"); /* 12.0 has no neighbour below it */
}

static void add_condition(struct strings *examples, const struct condition *condition,
                          struct arena *arena)
{
    bool numeric = condition->key->kind == FACT_COUNT || condition->key->kind == FACT_VERSION;
    for (size_t i = 0; i < condition->choices.count; i++) {
        const char *choice = condition->choices.items[i];
        if (numeric)
            add_numbers(examples, choice, arena);
        if (!numeric || strpbrk(choice, "*?["))
            add_name(examples, choice, false, arena);
    }
}

struct examples examples_start(void)
{
    struct examples examples = {.dimensions = TEST_DIMENSION + 1};
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++)
        examples.keys[i] = &hardware_keys[i];
    return examples;
}

/* NULL if there is no room for another dimension. */
static struct strings *values_for(struct examples *examples, const struct hardware_key *key)
{
    for (size_t i = 0; i < examples->dimensions; i++)
        if (i != TEST_DIMENSION && strcmp(examples->keys[i]->name, key->name) == 0)
            return &examples->values[i];
    if (examples->dimensions == MOST_DIMENSIONS)
        return NULL;
    examples->keys[examples->dimensions] = key;
    return &examples->values[examples->dimensions++];
}

bool examples_add(struct examples *examples, const struct policy *policy, struct arena *arena,
                  parity_error *error)
{
    for (size_t i = 0; i < policy->entries.count; i++) {
        const struct entry *entry = &policy->entries.items[i];
        for (size_t j = 0; j < entry->tests.count; j++)
            add_name(&examples->values[TEST_DIMENSION], entry->tests.items[j], false, arena);
        for (size_t j = 0; j < entry->condition_count; j++) {
            struct strings *values = values_for(examples, entry->conditions[j].key);
            if (!values)
                return fail(error, PARITY_BAD_POLICY,
                            "the policies ask about over %d facts, too many to audit; merge some",
                            MOST_DIMENSIONS - TEST_DIMENSION - 1);
            add_condition(values, &entry->conditions[j], arena);
        }
    }
    return true;
}

void examples_add_dates(struct strings *dates, const struct policy *policy, struct arena *arena)
{
    for (size_t i = 0; i < policy->entries.count; i++) {
        const struct entry *entry = &policy->entries.items[i];
        if (entry->expires && !entry_has_expired(entry, NULL))
            lines_add(dates, arena, "%s has passed", entry->expires);
    }
}

void examples_add_tensors(struct strings *names, const struct policy *policy, struct arena *arena)
{
    add_name(names, "any_other_name", true, arena);
    for (size_t i = 0; i < policy->entries.count; i++) {
        const struct strings *patterns = &policy->entries.items[i].tensors;
        for (size_t j = 0; j < patterns->count; j++) {
            add_name(names, patterns->items[j], true, arena);
            if (strpbrk(patterns->items[j], "[\\")) /* a name matches itself */
                arena->failed |= !ARRAY_APPEND(names, patterns->items[j]);
        }
    }
}
