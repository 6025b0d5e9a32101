#include "runner/suite/selection.h"

#include "framework/base/pattern.h"
#include "framework/base/spelling.h"
#include "runner/cli/share.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(struct selection, field)

const struct flag selection_flags[] = {
    {"filter", "ID", FLAG_LIST, AT(filters), "run these: an id, its start, or a pattern", 0},
    {"tag", "TAG,...", FLAG_LIST, AT(tags), "run only tests with one of these tags", 0},
    {"skip-tag", "TAG,...", FLAG_LIST, AT(skipped_tags), "leave out tests with one of these tags",
     0},
    {"shard", "K/N", FLAG_TEXT, AT(shard), "run part K of N, counted from 1", 0},
    {0},
};

/* Marks the cases that `word` selects, and fails if there is none. */
typedef bool marker(const struct plan *plan, const char *word, bool *marks, parity_error *error);

static bool starts_with_parts(const char *id, const char *start)
{
    size_t length = strlen(start);
    return strncmp(id, start, length) == 0 && (id[length] == '/' || start[length - 1] == '/');
}

static bool mark_filter(const struct plan *plan, const char *filter, bool *marks,
                        parity_error *error)
{
    const struct planned_case *cases = plan->cases.items;
    for (size_t i = 0; i < plan->cases.count; i++)
        if (strcmp(cases[i].id, filter) == 0)
            return marks[i] = true;

    bool any = false;
    for (size_t i = 0; i < plan->cases.count; i++)
        if (starts_with_parts(cases[i].id, filter) || pattern_matches(filter, cases[i].id) ||
            (cases[i].refusal && starts_with_parts(filter, cases[i].id)))
            any = marks[i] = true;
    if (any)
        return true;
    struct spelling typed = {.word = filter};
    for (size_t i = 0; i < plan->cases.count; i++)
        spelling_offer(&typed, cases[i].id);
    if (typed.nearest)
        return fail(error, PARITY_BAD_ARGUMENT, "--filter '%s' matches no case; did you mean '%s'?",
                    filter, typed.nearest);
    return fail(error, PARITY_BAD_ARGUMENT, "--filter '%s' matches no case; see --list", filter);
}

/* Moves to the next tag of a list, and gives its length, or 0 at the end. */
static size_t next_tag(const char **at)
{
    static const char separators[] = ", ;";
    *at += strspn(*at, separators);
    return strcspn(*at, separators);
}

static bool has_tag(const char *tags, const char *tag, size_t length)
{
    for (size_t own; tags && (own = next_tag(&tags)); tags += own)
        if (own == length && strncasecmp(tags, tag, length) == 0)
            return true;
    return false;
}

/* Goes on after a tag that no test has, since --skip-tag allows those. */
static bool mark_tags(const struct plan *plan, const char *tags, bool *marks, parity_error *error)
{
    bool ok = true;
    for (size_t length; (length = next_tag(&tags)); tags += length) {
        bool any = false;
        for (size_t i = 0; i < plan->cases.count; i++)
            if (has_tag(plan->cases.items[i].tags, tags, length))
                any = marks[i] = true;
        if (!any)
            ok = fail(error, PARITY_BAD_ARGUMENT,
                      "no test has the tag '%.*s'; see --list --verbose", (int)length, tags);
    }
    return ok;
}

static bool mark_wanted(const struct plan *plan, const struct strings *words, marker *mark,
                        bool *marks, parity_error *error)
{
    for (size_t i = 0; i < plan->cases.count; i++)
        marks[i] = words->count == 0;
    for (size_t i = 0; i < words->count; i++)
        if (!mark(plan, words->items[i], marks, error))
            return false;
    return true;
}

static bool keep_wanted(const struct selection *selection, struct plan *plan, parity_error *error)
{
    size_t count = plan->cases.count;
    bool *filtered = calloc(3 * count, sizeof *filtered);
    if (!filtered)
        return fail_no_memory(error);
    bool *tagged = filtered + count, *skipped = tagged + count;
    bool ok = mark_wanted(plan, &selection->filters, mark_filter, filtered, error) &&
              mark_wanted(plan, &selection->tags, mark_tags, tagged, error);
    /* One CI line serves many suites, so a tag to skip need not exist in each. */
    for (size_t i = 0; i < selection->skipped_tags.count; i++)
        (void)mark_tags(plan, selection->skipped_tags.items[i], skipped, NULL);
    plan->cases.count = 0;
    for (size_t i = 0; i < count; i++)
        if (filtered[i] && tagged[i] && !skipped[i])
            plan->cases.items[plan->cases.count++] = plan->cases.items[i];
    free(filtered);
    return ok && (plan->cases.count > 0 ||
                  fail(error, PARITY_BAD_ARGUMENT, "the filters and tags together leave no case"));
}

/* Neighbours stay together, because they tend to share a baseline. */
static bool keep_shard(const char *text, struct plan *plan, parity_error *error)
{
    struct results_part *part = &plan->part;
    if (!shard_parse(text, part, error))
        return false;
    size_t count = part->total = plan->cases.count;
    if (part->count > count)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--shard %s would leave a job empty; there are only %zu cases", text, count);
    plan->all_parts = arena_copy(&plan->arena, plan->cases.items, count, sizeof *plan->all_parts);
    if (!plan->all_parts)
        return fail_no_memory(error);
    size_t first = count * (part->index - 1) / part->count;
    plan->cases.count = count * part->index / part->count - first;
    memcpy(plan->cases.items, plan->all_parts + first, plan->cases.count * sizeof *plan->all_parts);
    return true;
}

bool selection_apply(const struct selection *selection, struct plan *plan, parity_error *error)
{
    if (plan->cases.count == 0)
        return fail(error, PARITY_BAD_ARGUMENT, "this program has no PARITY_TEST and no Test");
    size_t all_cases = plan->cases.count;
    bool ok = keep_wanted(selection, plan, error) &&
              (!selection->shard || keep_shard(selection->shard, plan, error));
    plan->is_partial = plan->cases.count < all_cases;
    return ok;
}
