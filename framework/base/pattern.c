#include "framework/base/pattern.h"

#include "framework/base/number.h"
#include "framework/base/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool pattern_matches(const char *pattern, const char *name)
{
    if (strcmp(pattern, name) == 0)
        return true;
    /* In other locales ranges follow collation, and invalid bytes match nothing. */
    locale_t previous = number_locale_enter();
    bool matches = fnmatch(pattern, name, 0) == 0;
    number_locale_leave(previous);
    return matches;
}

bool pattern_covers(const char *wide, const char *narrow)
{
    /* Only a star of `wide` may take the place of a wildcard. */
    bool is_decidable =
        !strpbrk(narrow, "*?[\\") || (!strpbrk(wide, "?[]\\") && !strpbrk(narrow, "[\\"));
    return strcmp(wide, narrow) == 0 || strcmp(wide, "*") == 0 ||
           (is_decidable && pattern_matches(wide, narrow));
}

static bool has_wildcard(const char *pattern)
{
    for (const char *at = pattern; (at = strpbrk(at, "*?[\\")); at += 2)
        if (*at != '\\' || !at[1])
            return true;
    return false;
}

static const char *unescaped(const char *pattern, struct arena *arena)
{
    char *name = arena_string(arena, pattern), *to = name;
    if (!name)
        return NULL;
    for (const char *at = pattern; *at; at++) {
        at += *at == '\\';
        *to++ = *at;
    }
    *to = '\0';
    return name;
}

bool pattern_set_build(struct pattern_set *set, const char *const *patterns, size_t count,
                       struct arena *arena)
{
    *set = (struct pattern_set){.names = arena_alloc(arena, 2 * count + 1, sizeof(char *)),
                                .wildcards = arena_alloc(arena, count + 1, sizeof(char *))};
    if (!set->names || !set->wildcards)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (has_wildcard(patterns[i])) {
            set->wildcards[set->wildcard_count++] = patterns[i];
            continue;
        }
        set->names[set->name_count++] = patterns[i];
        if (strchr(patterns[i], '\\'))
            set->names[set->name_count++] = unescaped(patterns[i], arena);
    }
    if (!arena->failed)
        qsort(set->names, set->name_count, sizeof *set->names, compare_strings);
    return !arena->failed;
}

bool pattern_set_matches(const struct pattern_set *set, const char *name)
{
    for (size_t i = 0; i < set->wildcard_count; i++)
        if (pattern_matches(set->wildcards[i], name))
            return true;
    return set->name_count &&
           bsearch(&name, set->names, set->name_count, sizeof *set->names, compare_strings);
}
