/* The one pattern language, for tensor names, test ids and hardware. */
#ifndef FRAMEWORK_BASE_PATTERN_H
#define FRAMEWORK_BASE_PATTERN_H

#include "framework/base/arena.h"

/* A shell pattern over the whole name, in which `*` crosses dots and slashes. A name always
 * matches itself, even if it holds brackets. */
bool pattern_matches(const char *pattern, const char *name);

/* True only if `wide` matches every name that `narrow` does. It may miss that this is so. */
bool pattern_covers(const char *wide, const char *narrow);

/* Many patterns, of which those that spell out one name cost only a binary search. */
struct pattern_set {
    const char **names, **wildcards;
    size_t name_count, wildcard_count;
};

/* Borrows the patterns. False without memory. */
bool pattern_set_build(struct pattern_set *set, const char *const *patterns, size_t count,
                       struct arena *arena);
bool pattern_set_matches(const struct pattern_set *set, const char *name);

#endif
