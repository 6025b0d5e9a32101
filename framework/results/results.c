#include "framework/results/results.h"

#include "framework/base/text.h"

#include <stdlib.h>
#include <string.h>

struct test_result *test_result_create(const char *name, parity_error *error)
{
    struct test_result *test = calloc(1, sizeof *test);
    if (test && (test->name = arena_string(&test->arena, name)))
        return test;
    test_result_free(test);
    error_set_no_memory(error);
    return NULL;
}

void test_result_free(struct test_result *test)
{
    if (!test)
        return;
    hardware_free(&test->hardware);
    free(test->tensors.items);
    free(test->warnings.items);
    free(test->notes.items);
    free(test->matched_rules.items);
    free(test->peak_memory.items);
    free(test->attempts.items);
    arena_free(&test->arena);
    free(test);
}

void test_result_set_error(struct test_result *test, enum error_kind kind, const char *format, ...)
{
    struct text message = {0};
    TEXT_FORMAT_ARGUMENTS(&message, format);
    test->status = VERDICT_ERROR;
    test->error_kind = kind;
    test->message = text_move_to_arena(&message, &test->arena);
}

bool test_has_failing_tensor(const struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].status == VERDICT_FAIL)
            return true;
    return false;
}

void lines_add(struct strings *lines, struct arena *arena, const char *format, ...)
{
    struct text text = {0};
    TEXT_FORMAT_ARGUMENTS(&text, format);
    if (strings_contain(lines, text_string(&text))) {
        text_free(&text);
        return;
    }
    const char *line = text_move_to_arena(&text, arena);
    arena->failed |= !line || !ARRAY_APPEND(lines, line);
}

void lines_add_all(struct strings *lines, struct arena *arena, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        lines_add(lines, arena, "%s", more->items[i]);
}

void lines_add_listing(struct strings *lines, struct arena *arena, const char *what,
                       struct listing *listing)
{
    if (listing->count && what)
        lines_add(lines, arena, "%s: %s", what, listing_finish(listing));
    text_free(&listing->text);
}

void figures_add(struct figures *figures, struct arena *arena, struct figure figure)
{
    struct figure *items = arena_alloc(arena, figures->count + 1, sizeof *items);
    if (!items)
        return;
    for (size_t i = 0; i < figures->count; i++)
        items[i] = figures->items[i];
    items[figures->count++] = figure;
    figures->items = items;
}

const struct figure *figures_find(const struct figures *figures, const char *key)
{
    for (size_t i = 0; i < figures->count; i++)
        if (strcmp(figures->items[i].key, key) == 0)
            return &figures->items[i];
    return NULL;
}

bool results_add(struct results *results, struct test_result *test, parity_error *error)
{
    if (ARRAY_APPEND(&results->tests, test))
        return true;
    test_result_free(test);
    return fail_no_memory(error);
}

bool results_have_matched(const struct results *results, const char *source)
{
    for (size_t i = 0; i < results->tests.count; i++)
        if (strings_contain(&results->tests.items[i]->matched_rules, source))
            return true;
    return false;
}

enum exit_status results_exit_status(const struct results *results)
{
    size_t counts[VERDICT_SKIP + 1] = {0};
    for (size_t i = 0; i < results->tests.count; i++)
        counts[results->tests.items[i]->status]++;
    if (counts[VERDICT_ERROR])
        return EXIT_NO_VERDICT;
    if (counts[VERDICT_FAIL])
        return EXIT_MISMATCH;
    return counts[VERDICT_PASS] ? EXIT_PARITY : EXIT_NO_VERDICT;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->tests.count; i++)
        test_result_free(results->tests.items[i]);
    for (size_t i = 0; i < results->other_runs.count; i++)
        test_result_free(results->other_runs.items[i]);
    free(results->tests.items);
    free(results->other_runs.items);
    free(results->warnings.items);
    arena_free(&results->arena);
    *results = (struct results){0};
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_ERROR] = "error",
                                        [VERDICT_PASS] = "pass",
                                        [VERDICT_FAIL] = "fail",
                                        [VERDICT_SKIP] = "skip"};
    return names[verdict];
}
