#include "framework/hardware/condition.h"

#include "framework/base/pattern.h"
#include "framework/base/spelling.h"
#include "framework/base/text.h"
#include "framework/hardware/hardware.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PARTS = 6, MOST_DIGITS = 9, LONGEST_TEXT = 511 };

struct version {
    unsigned long parts[MOST_PARTS];
    int count;
};

/* Reads "12.4.1" and moves past it. "sm_86", "86" and "8.6" name one compute capability. */
static bool read_version(const struct hardware_key *key, const char **at, struct version *version)
{
    bool is_sm = strcmp(key->name, "sm") == 0;
    *version = (struct version){0};
    if (is_sm && strncasecmp(*at, "sm_", 3) == 0)
        *at += 3;
    for (;; ++*at) {
        size_t digits = strspn(*at, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS || version->count == MOST_PARTS)
            return false;
        version->parts[version->count++] = strtoul(*at, NULL, 10);
        *at += digits;
        if (**at != '.' || key->kind == FACT_COUNT)
            break;
    }
    if (is_sm && version->count == 1 && version->parts[0] >= 20)
        *version = (struct version){{version->parts[0] / 10, version->parts[0] % 10}, 2};
    return true;
}

static int compare_versions(const struct version *value, const struct version *asked)
{
    for (int i = 0; i < asked->count; i++)
        if (value->parts[i] != asked->parts[i])
            return value->parts[i] < asked->parts[i] ? -1 : 1;
    return 0;
}

static const struct operator_row {
    const char *symbol;
    bool accepts[3]; /* below, equal, above */
} operators[] = {
    {">=", {false, true, true}},  {"<=", {true, true, false}}, {"!=", {true, false, true}},
    {"==", {false, true, false}}, {">", {false, false, true}}, {"<", {true, false, false}},
    {"=", {false, true, false}},  {"", {false, true, false}},
};

static const struct operator_row *read_operator(const char **at)
{
    const struct operator_row *row = operators;
    while (!string_starts_with(*at, row->symbol))
        row++;
    *at += strlen(row->symbol);
    *at += strspn(*at, " ");
    return row;
}

/* False if the condition is malformed. Only the first comparison may lack its operator, so that
 * "1,5" is not taken for two. */
static bool run_comparisons(const struct hardware_key *key, const char *condition,
                            const struct version *value, bool *holds)
{
    *holds = true;
    for (const char *at = condition; at == condition || *at; at += strspn(at, ", ")) {
        bool first = at == condition;
        const struct operator_row *row = read_operator(&at);
        struct version asked;
        if ((!first && !*row->symbol) || !read_version(key, &at, &asked))
            return false;
        *holds &= row->accepts[compare_versions(value, &asked) + 1];
    }
    return true;
}

/* 1, 0, or -1 for anything else. */
static int read_flag(const char *text)
{
    bool value;
    return spelling_flag(text, &value) ? value : -1;
}

static bool is_pattern(const struct hardware_key *key, const char *condition)
{
    return key->kind == FACT_TEXT || strpbrk(condition, "*?[");
}

bool condition_check(const struct hardware_key *key, const char *condition, parity_error *error)
{
    bool holds;
    if (!*condition || strlen(condition) > LONGEST_TEXT)
        return fail(error, PARITY_BAD_POLICY, "%s needs a value of 1 to %d characters", key->name,
                    LONGEST_TEXT);
    if (key->kind == FACT_FLAG)
        return condition_check_value(key, condition, error);
    if (is_pattern(key, condition) && strchr("<>=!", *condition))
        return fail(error, PARITY_BAD_POLICY,
                    "%s: '%s' compares what is not a number; write a pattern such as \"*A100*\"",
                    key->name, condition);
    if (is_pattern(key, condition) || run_comparisons(key, condition, &(struct version){0}, &holds))
        return true;
    return fail(error, PARITY_BAD_POLICY,
                "%s: cannot read '%s'; write a %s, or comparisons such as \">=2, <8\"", key->name,
                condition, key->kind == FACT_COUNT ? "whole number" : "version");
}

bool condition_check_value(const struct hardware_key *key, const char *value, parity_error *error)
{
    struct version version;
    const char *end = value;
    if (key->kind == FACT_FLAG && read_flag(value) < 0)
        return fail(error, PARITY_BAD_ARGUMENT, "%s must be on or off, not '%s'", key->name, value);
    if (key->kind == FACT_COUNT && (!read_version(key, &end, &version) || *end))
        return fail(error, PARITY_BAD_ARGUMENT, "%s must be a whole number, not '%s'", key->name,
                    value);
    if (key->kind == FACT_VERSION && (!read_version(key, &end, &version) || *end == ','))
        return fail(error, PARITY_BAD_ARGUMENT, "%s must be a version such as 12.4, not '%s'",
                    key->name, value);
    return true;
}

struct folded {
    char text[LONGEST_TEXT + 1];
};

static struct folded fold(const char *text, size_t length)
{
    struct folded folded = {""};
    for (size_t i = 0; i < length && i < LONGEST_TEXT; i++)
        folded.text[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] | 0x20 : text[i]);
    return folded;
}

static enum condition_outcome test_one(const struct hardware_key *key, const char *condition,
                                       const char *value)
{
    struct version version;
    bool holds = false;
    if (!*value || strcmp(value, HARDWARE_UNKNOWN) == 0 || !condition_check_value(key, value, NULL))
        return CONDITION_UNKNOWN;
    if (key->kind == FACT_FLAG)
        holds = read_flag(value) == read_flag(condition);
    else if (is_pattern(key, condition))
        holds = pattern_matches(fold(condition, strlen(condition)).text, value);
    else if (!read_version(key, &value, &version) ||
             !run_comparisons(key, condition, &version, &holds))
        return CONDITION_FAILS;
    return holds ? CONDITION_HOLDS : CONDITION_FAILS;
}

enum condition_outcome condition_test(const struct hardware_key *key, const char *const *conditions,
                                      size_t count, const char *value)
{
    enum condition_outcome worst = value ? CONDITION_HOLDS : CONDITION_UNKNOWN;
    while (value) {
        const char *end = strstr(value, HARDWARE_SEPARATOR);
        size_t length = end ? (size_t)(end - value) : strlen(value);
        enum condition_outcome outcome =
            length > LONGEST_TEXT ? CONDITION_UNKNOWN : CONDITION_FAILS;
        for (size_t i = 0; i < count && outcome == CONDITION_FAILS; i++)
            outcome = test_one(key, conditions[i], fold(value, length).text);
        worst = outcome < worst ? outcome : worst;
        value = end ? end + strlen(HARDWARE_SEPARATOR) : NULL;
    }
    return worst;
}
