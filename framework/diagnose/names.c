/* What the names of the diverging share. It knows no model: only words, and numbers between dots.
 */
#include "framework/diagnose/run_diagnosis.h"

#include "framework/base/pattern.h"
#include "framework/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 24, MOST_FAMILIES = 3, NO_LAYER = -1 };

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char DIGITS[] = "0123456789";

static size_t count_matching(const struct run_diagnosis *run)
{
    size_t matching = 0;
    for (size_t i = 0; i < run->count; i++)
        matching += run->roles[i] == ROLE_MATCHING;
    return matching;
}

/* Whether it fits every diverging tensor, and so with `exactly` no matching one. */
static bool fits_diverging(const struct run_diagnosis *run, const char *pattern, bool exactly)
{
    for (size_t i = 0; pattern && i < run->count; i++) {
        bool must = run->roles[i] == ROLE_DIVERGING,
             must_not = exactly && run->roles[i] == ROLE_MATCHING;
        if ((must || must_not) && pattern_matches(pattern, run->tensors[i].name) != must)
            return false;
    }
    return pattern;
}

const char *diverging_pattern(const struct run_diagnosis *run, const struct tensor_result *leader)
{
    struct arena *arena = &run->input->test->arena;
    const char *singles[MOST_WORDS], *word = count_matching(run) ? leader->name : "";
    size_t shared = 0;
    for (size_t words = 0, length; *word && words < MOST_WORDS; word += length) {
        word += strcspn(word, LETTERS);
        length = strspn(word, LETTERS);
        if (length < 2 || length >= 64)
            continue;
        words++;
        const char *pattern = arena_format(arena, "*%.*s*", (int)length, word);
        if (fits_diverging(run, pattern, true))
            return pattern;
        if (fits_diverging(run, pattern, false))
            singles[shared++] = pattern;
    }
    for (size_t second = 1; second < shared; second++)
        for (size_t first = 0; first < second; first++) {
            const char *pattern = arena_format(arena, "%s%s", singles[first], singles[second] + 1);
            if (fits_diverging(run, pattern, true))
                return pattern;
        }
    return NULL;
}

/* A name around its first number that stands alone. */
struct family {
    const char *name, *tail;
    size_t head; /* the length before the number */
    long layer;
};

static struct family family_of(const char *name)
{
    for (const char *at = name + strcspn(name, DIGITS); *at; at += strcspn(at, DIGITS)) {
        size_t length = strspn(at, DIGITS);
        if ((at == name || strchr("./_[", at[-1])) && strchr("./_]", at[length]) && length < 7)
            return (struct family){name, at + length, (size_t)(at - name), strtol(at, NULL, 10)};
        at += length;
    }
    return (struct family){name, "", strlen(name), NO_LAYER};
}

static bool same_family(struct family a, struct family b)
{
    return a.head == b.head && strncmp(a.name, b.name, a.head) == 0 && strcmp(a.tail, b.tail) == 0;
}

static void append_family(struct text *text, struct family family)
{
    text_format(text, "%.*s%s%s", (int)family.head, family.name,
                family.layer == NO_LAYER ? "" : "*", family.tail);
}

struct span {
    long least, most, tensors;
};

static void widen(struct span *span, long layer)
{
    span->least = span->least == NO_LAYER || layer < span->least ? layer : span->least;
    span->most = layer > span->most ? layer : span->most;
    span->tensors++;
}

/* Over one family, or over all numbered tensors. */
static const char *describe_layers(const struct run_diagnosis *run, const struct family *only)
{
    struct span all = {NO_LAYER, NO_LAYER, 0}, diverging = all;
    for (size_t i = 0; i < run->count; i++) {
        struct family family = family_of(run->tensors[i].name);
        if (family.layer == NO_LAYER || run->roles[i] == ROLE_IGNORED ||
            (only && !same_family(family, *only)))
            continue;
        widen(&all, family.layer);
        if (run->roles[i] == ROLE_DIVERGING)
            widen(&diverging, family.layer);
    }
    bool from_start = diverging.least == all.least, to_end = diverging.most == all.most;
    /* A few scattered tensors miss the outer layers by chance. */
    bool dense = diverging.tensors >= (only ? 1 : 2) * (diverging.most - diverging.least + 1);
    if (diverging.most == NO_LAYER || (from_start && to_end) || !dense)
        return NULL;
    struct text text = {0};
    if (only) {
        append_family(&text, *only);
        text_append(&text, " ");
    }
    if (diverging.least == diverging.most)
        text_format(&text, "in no layer but %ld", diverging.least);
    else if (to_end)
        text_format(&text, "from layer %ld on", diverging.least);
    else if (from_start)
        text_format(&text, "up to layer %ld", diverging.most);
    else
        text_format(&text, "in layers %ld to %ld", diverging.least, diverging.most);
    return text_move_to_arena(&text, &run->input->test->arena);
}

const char *diverging_layers(const struct run_diagnosis *run, const struct tensor_result *leader)
{
    const char *layers = describe_layers(run, NULL);
    /* A fault in the forward pass spares earlier activations, but no gradient. */
    size_t matching = count_matching(run);
    struct family family = family_of(leader->name);
    if (!layers && run->input->test->ordered)
        return describe_layers(run, &family);
    for (size_t i = 0; i < run->count && !layers && 8 * matching <= run->count; i++) {
        family = family_of(run->tensors[i].name);
        if (run->roles[i] == ROLE_MATCHING && family.layer != NO_LAYER)
            return describe_layers(run, &family);
    }
    return layers;
}

const char *matching_names(const struct run_diagnosis *run)
{
    struct family families[MOST_FAMILIES];
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        struct family family = family_of(run->tensors[i].name);
        size_t known = 0;
        while (known < count && !same_family(families[known], family))
            known++;
        if (run->roles[i] != ROLE_MATCHING || known < count)
            continue;
        if (count == MOST_FAMILIES)
            return NULL;
        families[count++] = family;
    }
    for (size_t i = 0; i < run->count; i++)
        for (size_t k = 0; k < count && run->roles[i] != ROLE_MATCHING; k++)
            if (same_family(families[k], family_of(run->tensors[i].name)))
                return NULL;
    struct text text = {0};
    for (size_t k = 0; k < count; k++) {
        text_append(&text, k == 0 ? "" : k + 1 == count ? " and " : ", ");
        append_family(&text, families[k]);
    }
    return count ? text_move_to_arena(&text, &run->input->test->arena) : NULL;
}
