#include "framework/hardware/user_facts.h"

#include "framework/base/hash.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 64, LONGEST_VALUE = 200 };

const char *user_fact_name(const char *key)
{
    size_t length = strlen(USER_FACT_PREFIX);
    return strncasecmp(key, USER_FACT_PREFIX, length) == 0 ? key + length : NULL;
}

const char *user_fact_key(const char *name, struct arena *arena, parity_error *error)
{
    char lower[LONGEST_NAME + 1] = "";
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        lower[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] | 0x20 : name[i]);
    if (!*name || name[strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789_-.")]) {
        error_set(error, PARITY_BAD_ARGUMENT,
                  "'%.80s' cannot name a fact; use 1 to %d letters, digits, '_', '-' and '.'", name,
                  LONGEST_NAME);
        return NULL;
    }
    return or_no_memory(arena_format(arena, USER_FACT_PREFIX "%s", lower), error);
}

const char *fact_flag(const char *key, struct arena *arena)
{
    const char *own = user_fact_name(key);
    const char *flag = arena_format(arena, own ? "--fact %s" : "--hardware %s", own ? own : key);
    return flag ? flag : "";
}

bool user_fact_check_value(const char *name, const char *value, parity_error *error)
{
    if (strlen(value) > LONGEST_VALUE)
        return fail(error, PARITY_BAD_ARGUMENT, "the value of %s is too long; use up to %d bytes",
                    name, LONGEST_VALUE);
    if (strchr("<>=!", *value) || strstr(value, HARDWARE_SEPARATOR) ||
        strcasecmp(value, HARDWARE_UNKNOWN) == 0)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "no `when` could match %s=%s; choose a value that is not '" HARDWARE_UNKNOWN
                    "', holds no '" HARDWARE_SEPARATOR "' and starts with none of <>=!",
                    name, value);
    return true;
}

const struct hardware_fact *user_fact_next(const struct hardware *hardware,
                                           const struct hardware_fact *previous)
{
    const struct hardware_fact *next = NULL;
    for (size_t i = 0; i < hardware->count; i++) {
        const struct hardware_fact *fact = &hardware->items[i];
        if (user_fact_name(fact->key) && (!previous || strcmp(fact->key, previous->key) > 0) &&
            (!next || strcmp(fact->key, next->key) < 0))
            next = fact;
    }
    return next;
}

uint64_t user_facts_hash(uint64_t before, const struct hardware *hardware)
{
    uint64_t hash = before;
    for (const struct hardware_fact *fact = NULL; (fact = user_fact_next(hardware, fact));)
        hash = hash_string(hash_string(hash, fact->key), fact->value);
    return hash;
}
