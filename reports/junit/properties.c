#include "reports/junit/properties.h"

#include "reports/phrases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FACTS = 256 };

struct facts {
    struct {
        const char *prefix, *key, *value;
    } items[MOST_FACTS];
    size_t count;
    struct arena arena;
};

static void add_fact(struct facts *facts, const char *prefix, const char *key, const char *value)
{
    for (size_t i = 0; value && i < facts->count; i++)
        if (strcmp(facts->items[i].key, key) == 0 && strcmp(facts->items[i].value, value) == 0)
            return;
    if (facts->count == MOST_FACTS || !(value = arena_string(&facts->arena, value)))
        return;
    facts->items[facts->count].prefix = prefix;
    facts->items[facts->count].key = key;
    facts->items[facts->count++].value = value;
}

static void add_test(struct facts *facts, const struct test_result *test)
{
    char seed[24];
    (void)snprintf(seed, sizeof seed, "%" PRIu64, test->seed);
    add_fact(facts, "", "seed", test->has_seed ? seed : NULL);
    if (test->compares_files) {
        add_fact(facts, "", "baseline", test->baseline_source);
        add_fact(facts, "", "candidate", test->candidate_source);
    }
    for (size_t i = 0; i < test->hardware.count; i++)
        add_fact(facts, "hardware.", test->hardware.items[i].key, test->hardware.items[i].value);
}

/* Frees both texts. */
static void write_property(struct xml *xml, struct text *name, struct text *value)
{
    xml->failed |= name->failed || value->failed;
    xml_start(xml, "property");
    xml_attribute(xml, "name", text_string(name));
    xml_attribute(xml, "value", text_string(value));
    xml_end(xml);
    text_free(name);
    text_free(value);
}

static void write_facts(struct xml *xml, struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        if (!facts->items[i].value)
            continue;
        struct text name = {0}, values = {0};
        text_format(&name, "%s%s", facts->items[i].prefix, facts->items[i].key);
        for (size_t j = i; j < facts->count; j++) {
            if (strcmp(facts->items[j].key, facts->items[i].key) != 0)
                continue;
            text_format(&values, "%s%s", j > i ? ", " : "", facts->items[j].value);
            facts->items[j].value = NULL;
        }
        write_property(xml, &name, &values);
    }
}

static void write_overrides(struct xml *xml, const struct override_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++) {
        struct text name = {0};
        struct page value = {0};
        text_format(&name, "override.%zu", i + 1);
        phrase_rule_in_full(&value, uses->items[i].rule);
        page_put(&value, STYLE_PLAIN, "; ");
        phrase_override_effect(&value, &uses->items[i]);
        write_property(xml, &name, &value.text);
    }
}

void junit_write_properties(struct xml *xml, const struct junit_suite *suite)
{
    struct facts facts = {0};
    struct override_uses uses = {0};
    for (size_t i = 0; i < suite->tests.count; i++) {
        add_test(&facts, suite->tests.items[i]);
        override_uses_add(&uses, suite->tests.items[i]);
    }
    xml_start(xml, "properties");
    write_facts(xml, &facts);
    write_overrides(xml, &uses);
    xml_end(xml);
    xml->failed |= facts.arena.failed || uses.failed;
    arena_free(&facts.arena);
    free(uses.items);
}
