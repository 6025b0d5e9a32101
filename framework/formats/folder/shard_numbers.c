#include "framework/formats/folder/folder.h"

#include "framework/base/text.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* "model-00002-of-00003.safetensors" is the stem, the number and the tail from "-of-" on. */
struct numbered {
    const char *stem, *tail;
    int stem_length, width;
    long number, total;
};

size_t shard_rank_prefix(const char *name)
{
    static const char PREFIX[] = "shard-";
    if (!string_starts_with(name, PREFIX))
        return 0;
    const char *end = name + sizeof PREFIX - 1 + strspn(name + sizeof PREFIX - 1, DIGITS);
    return string_starts_with(end, "-model-") ? (size_t)(end + 1 - name) : 0;
}

/* Without leading zeros, "best-1-of-3" need not be a shard. */
static bool parse(const char *name, struct numbered *parsed)
{
    enum { FEWEST_DIGITS = 3, MOST_DIGITS = 9 };
    const char *slash = strrchr(name, '/'), *tail = strstr(slash ? slash : name, "-of-");
    if (!tail)
        return false;
    const char *digits = tail;
    while (digits > name && strchr(DIGITS, digits[-1]))
        digits--;
    *parsed = (struct numbered){name,
                                tail,
                                (int)(digits - name),
                                (int)(tail - digits),
                                strtol(digits, NULL, 10),
                                strtol(tail + 4, NULL, 10)};
    return parsed->width >= FEWEST_DIGITS && parsed->width <= MOST_DIGITS;
}

static bool holds(const json_t *names, const struct numbered *like, long number,
                  char name[PATH_MAX])
{
    (void)snprintf(name, PATH_MAX, "%.*s%0*ld%s", like->stem_length, like->stem, like->width,
                   number, like->tail);
    return json_object_get(names, name) != NULL;
}

static bool check_neighbours(const json_t *names, const char *name, parity_error *error)
{
    struct numbered own;
    char other[PATH_MAX];
    if (!parse(name, &own))
        return true;
    /* Some writers count from 0. */
    long last = own.total - holds(names, &own, 0, other);
    for (long next = own.number - 1; next <= own.number + 1; next += 2)
        if (next >= 1 && next <= last && !holds(names, &own, next, other))
            return fail(error, PARITY_BAD_FILE, "%s: this shard is missing; copy or download it",
                        other);
    return true;
}

/* A rank writes only the numbers of which it holds a part, so any rank's file will do. */
bool shard_numbers_check(const struct strings *names, parity_error *error)
{
    json_t *set = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        const char *name = names->items[i] + shard_rank_prefix(names->items[i]);
        ok = json_object_set_new_nocheck(set, name, json_null()) == 0 || fail_no_memory(error);
    }
    for (size_t i = 0; ok && i < names->count; i++)
        ok = check_neighbours(set, names->items[i] + shard_rank_prefix(names->items[i]), error);
    json_decref(set);
    return ok;
}
