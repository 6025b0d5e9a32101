#include "reports/caveats.h"

#include "framework/base/listing.h"
#include "reports/phrases.h"

#include <stdlib.h>
#include <string.h>

/* Longer lines would be cut, and lose their count of the rest. */
enum { MOST_NAMES = 10, MOST_CAUSES = 20 };

/* The kinds before CAVEAT_WARNING are about tensors. */
static bool applies(enum caveat_kind kind, const struct tensor_result *tensor)
{
    if (tensor->status != VERDICT_PASS)
        return kind == CAVEAT_SKIPPED && tensor->status == VERDICT_SKIP;
    return (kind == CAVEAT_WEAK_PASS && tensor->weak) ||
           (kind == CAVEAT_LOOSENED && tensor->loosened) ||
           (kind == CAVEAT_EMPTY && !shape_elements(&tensor->shape));
}

/* Appends what a kind of caveat says about the tensor, after its name. */
static void explain(struct page *page, enum caveat_kind kind, const struct tensor_result *tensor)
{
    if (kind == CAVEAT_WEAK_PASS) {
        page_put(page, STYLE_PLAIN, " %s; --strict fails that", tensor_weakness(tensor));
    } else if (kind == CAVEAT_LOOSENED) {
        page_put(page, STYLE_PLAIN, " would fail %s, but for ",
                 or_else(tensor->rule ? tensor->rule->replaces : NULL, "the policy"));
        phrase_rule(page, tensor->rule);
    } else if (kind == CAVEAT_SKIPPED) {
        page_put(page, STYLE_PLAIN, ": ");
        phrase_tensor_cause(page, tensor);
    } else {
        page_put(page, STYLE_PLAIN, ": no elements to compare");
    }
}

const char *caveat_label(enum caveat_kind kind)
{
    static const char *const labels[] = {
        [CAVEAT_WEAK_PASS] = "weak pass", [CAVEAT_LOOSENED] = "loosened",
        [CAVEAT_SKIPPED] = "skipped",     [CAVEAT_EMPTY] = "empty",
        [CAVEAT_WARNING] = "warning",     [CAVEAT_NOTE] = "note",
        [CAVEAT_RETRIED] = "retried",     [CAVEAT_FLAKY] = "flaky"};
    return labels[kind];
}

static void add(struct caveats *caveats, enum caveat_kind kind, const char *text)
{
    caveats->arena.failed |= !text || !ARRAY_APPEND(&caveats->lines, (struct caveat){kind, text});
}

static void add_rest(struct caveats *caveats, enum caveat_kind kind, size_t count)
{
    if (count)
        add(caveats, kind,
            arena_format(&caveats->arena, "%s more; --json lists them",
                         number_grouped(count).text));
}

/* One line for the tensors of each cause. */
static void add_tensors(struct caveats *caveats, const struct test_result *test,
                        enum caveat_kind kind, size_t most)
{
    struct {
        struct page cause;
        struct listing names;
    } groups[MOST_CAUSES];
    size_t count = 0, rest = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        if (!applies(kind, tensor))
            continue;
        struct page cause = {0};
        explain(&cause, kind, tensor);
        size_t at = 0;
        while (at < count &&
               strcmp(text_string(&groups[at].cause.text), text_string(&cause.text)) != 0)
            at++;
        if (at == count && count < most && count < MOST_CAUSES) {
            groups[count].cause = cause;
            groups[count++].names = (struct listing){.most = most < MOST_NAMES ? most : MOST_NAMES};
        } else {
            text_free(&cause.text);
        }
        if (at < count)
            listing_add(&groups[at].names, "%s", or_else(tensor->name, ""));
        rest += at == count;
    }
    for (size_t at = 0; at < count; at++) {
        add(caveats, kind,
            arena_format(&caveats->arena, "%s%s", listing_finish(&groups[at].names),
                         text_string(&groups[at].cause.text)));
        text_free(&groups[at].names.text);
        text_free(&groups[at].cause.text);
    }
    add_rest(caveats, kind, rest);
}

static void add_lines(struct caveats *caveats, enum caveat_kind kind, const struct strings *lines,
                      size_t most)
{
    for (size_t i = 0; i < lines->count && i < most; i++)
        add(caveats, kind, or_else(lines->items[i], ""));
    add_rest(caveats, kind, lines->count > most ? lines->count - most : 0);
}

/* It is mostly one of the warnings, but must show even if that one is beyond the limit. */
static void add_unchecked(struct caveats *caveats, const struct test_result *test, size_t most)
{
    for (size_t i = 0; test->unchecked && i < test->warnings.count && i < most; i++)
        if (strstr(or_else(test->warnings.items[i], ""), test->unchecked))
            return;
    if (test->unchecked)
        add(caveats, CAVEAT_WARNING, test->unchecked);
}

static void add_attempts(struct caveats *caveats, const struct test_result *test)
{
    if (!test->attempts.count)
        return;
    const struct attempt *first = &test->attempts.items[0];
    const char *message = or_else(first->message, "");
    add(caveats, test->status == VERDICT_ERROR ? CAVEAT_RETRIED : CAVEAT_FLAKY,
        arena_format(&caveats->arena, "%zu attempts; the first ended in an error (%s): %.*s",
                     test->attempts.count + 1, or_else(first->error_kind, "unknown"),
                     (int)strcspn(message, "\n"), message));
}

struct caveats caveats_of(const struct test_result *test, size_t most)
{
    struct caveats caveats = {0};
    for (enum caveat_kind kind = 0; kind < CAVEAT_WARNING; kind++)
        add_tensors(&caveats, test, kind, most);
    add_unchecked(&caveats, test, most);
    add_lines(&caveats, CAVEAT_WARNING, &test->warnings, most);
    add_lines(&caveats, CAVEAT_NOTE, &test->notes, most);
    add_attempts(&caveats, test);
    return caveats;
}

bool test_has_caveats(const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        for (enum caveat_kind kind = 0; kind < CAVEAT_WARNING; kind++)
            if (applies(kind, &test->tensors.items[i]))
                return true;
    return test->warnings.count || test->unchecked || test->notes.count || test->attempts.count;
}

void caveats_free(struct caveats *caveats)
{
    free(caveats->lines.items);
    arena_free(&caveats->arena);
}
