#include "framework/hardware/hardware.h"

#include "framework/base/spelling.h"
#include "framework/base/text.h"
#include "framework/hardware/condition.h"
#include "framework/hardware/user_facts.h"

#include <stdlib.h>
#include <string.h>

static struct hardware_fact *find(const struct hardware *hardware, const char *key)
{
    for (size_t i = 0; i < hardware->count; i++)
        if (strcmp(hardware->items[i].key, key) == 0)
            return &hardware->items[i];
    return NULL;
}

const char *hardware_get(const struct hardware *hardware, const char *key)
{
    const struct hardware_fact *fact = find(hardware, key);
    return fact ? fact->value : NULL;
}

bool hardware_is_on(const struct hardware *hardware, const char *flag)
{
    const char *value = hardware_get(hardware, flag);
    bool on = true;
    return value && (!spelling_flag(value, &on) || on);
}

bool hardware_equal(const struct hardware *a, const struct hardware *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!strings_equal(a->items[i].value, hardware_get(b, a->items[i].key)))
            return false;
    return a->count == b->count;
}

/* With the value NULL. */
static struct hardware_fact *add_key(struct hardware *hardware, const char *key)
{
    char *copy = strdup(key);
    struct hardware_fact *fact = copy ? ARRAY_PUSH(hardware) : NULL;
    if (fact)
        fact->key = copy;
    else
        free(copy);
    return fact;
}

bool hardware_set(struct hardware *hardware, const char *key, const char *value,
                  parity_error *error)
{
    char *copy = strdup(value);
    struct hardware_fact *fact = find(hardware, key);
    if (!copy || (!fact && !(fact = add_key(hardware, key)))) {
        free(copy);
        return fail_no_memory(error);
    }
    free(fact->value);
    fact->value = copy;
    return true;
}

bool hardware_format(struct hardware *hardware, const char *key, parity_error *error,
                     const char *format, ...)
{
    struct text value = {0};
    TEXT_FORMAT_ARGUMENTS(&value, format);
    bool ok = value.failed ? fail_no_memory(error)
                           : !value.length || hardware_set(hardware, key, value.bytes, error);
    text_free(&value);
    return ok;
}

bool hardware_update(struct hardware *hardware, const struct hardware *from, parity_error *error)
{
    for (size_t i = 0; i < from->count; i++)
        if (!hardware_set(hardware, from->items[i].key, from->items[i].value, error))
            return false;
    return true;
}

static const char *trimmed(struct arena *arena, const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return arena_substring(arena, start, (size_t)(end - start));
}

/* The key as it is stored, or NULL if there is none or it cannot have that value. */
static const char *checked_key(const char *name, const char *value, struct arena *arena,
                               parity_error *error)
{
    const char *own = user_fact_name(name);
    if (own)
        return user_fact_check_value(own, value, error) ? user_fact_key(own, arena, error) : NULL;
    const struct hardware_key *key = hardware_key_find(name, error);
    return key && condition_check_value(key, value, error) ? key->name : NULL;
}

bool hardware_assign(struct hardware *hardware, const char *assignment, parity_error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1 + strspn(equals + 1, " ")])
        return fail(error, PARITY_BAD_ARGUMENT, "'%s' is not KEY=VALUE, such as gpu=A100",
                    assignment);
    const char *comma = strchr(equals, ',');
    if (comma && strchr(comma, '=') && !user_fact_name(assignment))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "'%s' holds several facts; give the flag once for each", assignment);
    struct arena arena = {0};
    const char *name = trimmed(&arena, assignment, equals);
    const char *value = trimmed(&arena, equals + 1, equals + strlen(equals));
    const char *key = arena.failed ? NULL : checked_key(name, value, &arena, error);
    bool ok =
        arena.failed ? fail_no_memory(error) : key && hardware_set(hardware, key, value, error);
    arena_free(&arena);
    return ok;
}

static bool list_contains(const char *list, const char *value)
{
    for (const char *end; (end = strstr(list, HARDWARE_SEPARATOR));
         list = end + strlen(HARDWARE_SEPARATOR))
        if (strlen(value) == (size_t)(end - list) && string_starts_with(list, value))
            return true;
    return strcmp(list, value) == 0;
}

/* Adds one rank's value to those of the earlier ranks. NULL is unknown. */
static bool merge_fact(struct hardware *hardware, const char *key, const char *value,
                       parity_error *error)
{
    const char *known = hardware_get(hardware, key);
    known = known ? known : HARDWARE_UNKNOWN;
    value = value ? value : HARDWARE_UNKNOWN;
    return list_contains(known, value) ||
           hardware_format(hardware, key, error, "%s" HARDWARE_SEPARATOR "%s", known, value);
}

bool hardware_describes_layout(const char *name)
{
    const struct hardware_key *key = hardware_key_find(name, NULL);
    return key && key->of_layout;
}

bool hardware_merge_rank(struct hardware *hardware, const struct hardware *rank,
                         parity_error *error)
{
    if (!hardware->holds_a_rank) {
        hardware->holds_a_rank = true;
        return hardware_update(hardware, rank, error);
    }
    for (size_t i = 0; i < hardware->count; i++) {
        const char *key = hardware->items[i].key;
        if (!hardware_get(rank, key) && !hardware_describes_layout(key) &&
            !merge_fact(hardware, key, NULL, error))
            return false;
    }
    for (size_t i = 0; i < rank->count; i++)
        if (!merge_fact(hardware, rank->items[i].key, rank->items[i].value, error))
            return false;
    return true;
}

void hardware_free(struct hardware *hardware)
{
    for (size_t i = 0; i < hardware->count; i++) {
        free(hardware->items[i].key);
        free(hardware->items[i].value);
    }
    free(hardware->items);
    *hardware = (struct hardware){0};
}
