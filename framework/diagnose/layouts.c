/* What the failing layouts of one test have, and the passing ones lack. */
#include "framework/diagnose/diagnose.h"

#include "framework/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRAITS = 96 };

/* A setting as it is written, or a mesh axis of at least some size. */
struct trait {
    const char *start;
    int length; /* of the setting, or of the axis's name */
    long least; /* 0 for a setting */
};

struct siblings {
    struct test_result **tests;
    size_t count, failing;
};

/* Up to the next comma outside quotes. */
static int item_length(const char *item)
{
    int length = 0;
    for (char quote = 0; item[length] && (quote || item[length] != ','); length++)
        if (item[length] == quote)
            quote = 0;
        else if (!quote && (item[length] == '\'' || item[length] == '"'))
            quote = item[length];
    return length;
}

static const char *next_item(const char *item)
{
    item += item_length(item);
    return *item ? item + 1 : item;
}

static bool is_axis(const char *item)
{
    return item[0] && strchr("dtpce", item[0]) && string_starts_with(item + 1, "p=");
}

static long size_along(const char *layout, struct trait axis)
{
    for (const char *item = layout; *item; item = next_item(item))
        if (is_axis(item) && item[0] == axis.start[0])
            return strtol(item + 3, NULL, 10);
    return 1;
}

static bool has_trait(const char *layout, struct trait trait)
{
    if (trait.least)
        return size_along(layout, trait) >= trait.least;
    for (const char *item = layout; *item; item = next_item(item))
        if (item_length(item) == trait.length &&
            strncmp(item, trait.start, (size_t)trait.length) == 0)
            return true;
    return false;
}

static bool separates(const struct siblings *siblings, struct trait a, struct trait b)
{
    for (size_t i = 0; i < siblings->count; i++) {
        const struct test_result *test = siblings->tests[i];
        if ((has_trait(test->layout, a) && has_trait(test->layout, b)) !=
            (test->status == VERDICT_FAIL))
            return false;
    }
    return true;
}

/* The traits of one failing layout: first the plain ones, then the least sizes that fail. */
static size_t list_traits(const struct siblings *siblings, const char *layout,
                          struct trait traits[MOST_TRAITS])
{
    size_t count = 0;
    for (const char *item = layout; *item && count < MOST_TRAITS; item = next_item(item))
        traits[count++] =
            is_axis(item) ? (struct trait){item, 2, 2} : (struct trait){item, item_length(item), 0};
    for (size_t plain = count, t = 0; t < plain && count < MOST_TRAITS; t++) {
        struct trait sized = {traits[t].start, 2, LONG_MAX};
        for (size_t i = 0; i < siblings->count && traits[t].least; i++) {
            long size = size_along(siblings->tests[i]->layout, sized);
            sized.least = siblings->tests[i]->status == VERDICT_FAIL && size < sized.least
                              ? size
                              : sized.least;
        }
        if (traits[t].least && sized.least > 2)
            traits[count++] = sized;
    }
    return count;
}

static const char *trait_text(struct trait trait, struct arena *arena)
{
    return trait.least > 2 ? arena_format(arena, "%.2s >= %ld", trait.start, trait.least)
                           : arena_substring(arena, trait.start, (size_t)trait.length);
}

static const char *describe(const struct siblings *siblings, struct test_result *test)
{
    struct arena *arena = &test->arena;
    if (siblings->failing == siblings->count)
        return arena_format(arena, "with all %zu layouts", siblings->count);
    struct trait traits[MOST_TRAITS];
    size_t count = list_traits(siblings, test->layout, traits);
    for (size_t a = 0; a < count; a++)
        if (separates(siblings, traits[a], traits[a]))
            return arena_format(arena, "only with %s", trait_text(traits[a], arena));
    for (size_t b = 1; b < count; b++)
        for (size_t a = 0; a < b; a++)
            if (separates(siblings, traits[a], traits[b]))
                return arena_format(arena, "only with both %s and %s", trait_text(traits[a], arena),
                                    trait_text(traits[b], arena));
    return arena_format(arena, "with %zu of %zu layouts", siblings->failing, siblings->count);
}

static bool counts(const struct test_result *test)
{
    return test->layout && !test->expected_failure &&
           (test->status == VERDICT_PASS || test->status == VERDICT_FAIL);
}

static void find_siblings(const struct results *results, const struct test_result *test,
                          struct siblings *siblings)
{
    siblings->count = siblings->failing = 0;
    for (size_t i = 0; i < results->tests.count; i++) {
        struct test_result *other = results->tests.items[i];
        if (counts(other) && strings_equal(other->test, test->test) &&
            strings_equal(other->suite, test->suite) &&
            strings_equal(other->params, test->params) &&
            strings_equal(other->machine, test->machine)) {
            siblings->tests[siblings->count++] = other;
            siblings->failing += other->status == VERDICT_FAIL;
        }
    }
}

static void tell(struct test_result *test, const char *layouts)
{
    struct diagnosis *diagnosis = &test->diagnosis;
    if (test->status != VERDICT_FAIL || !diagnosis->text || !layouts ||
        figures_find(&diagnosis->evidence, "layouts"))
        return;
    layouts = arena_string(&test->arena, layouts);
    const char *text =
        layouts ? arena_format(&test->arena, "%s\nThe test fails %s.", diagnosis->text, layouts)
                : NULL;
    if (!text)
        return;
    diagnosis->text = text;
    figures_add(&diagnosis->evidence, &test->arena,
                (struct figure){.key = "layouts", .kind = FIGURE_TEXT, .text = layouts});
}

void diagnose_layouts(struct results *results)
{
    struct siblings siblings = {.tests =
                                    calloc(results->tests.count + 1, sizeof(struct test_result *))};
    for (size_t i = 0; i < results->tests.count && siblings.tests; i++) {
        struct test_result *test = results->tests.items[i];
        if (!counts(test) || test->status != VERDICT_FAIL ||
            figures_find(&test->diagnosis.evidence, "layouts"))
            continue;
        find_siblings(results, test, &siblings);
        const char *layouts = siblings.count > 1 ? describe(&siblings, test) : NULL;
        for (size_t k = 0; k < siblings.count; k++)
            tell(siblings.tests[k], layouts);
    }
    free(siblings.tests);
}
