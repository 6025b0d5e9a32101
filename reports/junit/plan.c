#include "reports/junit/plan.h"

#include "reports/phrases.h"

#include <jansson.h>
#include <stdlib.h>

enum { LONGEST_NAME = 400, CASE_MARKUP = 50, FAILURE_MARKUP = 80 };

struct planner {
    struct junit_plan *plan;
    const struct results *results;
    json_t *suite_numbers, *name_uses; /* hash tables */
    size_t comparisons;
};

size_t junit_size(const char *text)
{
    size_t size = 0;
    for (const char *at = text; *at; at++)
        size += *at == '<' || *at == '>' || *at == '&' || *at == '"' || (*at & 0x80) ? 6 : 1;
    return size;
}

static bool remember(json_t *table, const char *key, size_t number)
{
    return json_object_set_new_nocheck(table, key, json_integer((json_int_t)number)) == 0;
}

/* 0 for a key that is not there. */
static size_t recall(const json_t *table, const char *key)
{
    return (size_t)json_integer_value(json_object_get(table, key));
}

/* The schema allows a file only on a suite, so one that spans files becomes several. */
static struct junit_suite *suite_for(struct planner *planner, const struct test_result *test)
{
    struct junit_plan *plan = planner->plan;
    struct page name = {.longest = LONGEST_NAME};
    const char *own = test->compares_files ? test->name : test->suite;
    page_put(&name, STYLE_PLAIN, "%s", or_else(own, or_else(planner->results->name, "numparity")));
    if (test->machine)
        page_put(&name, STYLE_PLAIN, " [%s]", test->machine);
    int length = (int)name.text.length;
    text_format(&name.text, "\n%s", or_else(test->file, ""));
    size_t number = recall(planner->suite_numbers, text_string(&name.text));
    if (number) {
        text_free(&name.text);
        return &plan->suites.items[number - 1];
    }
    struct junit_suite *suite = name.text.failed ? NULL : ARRAY_PUSH(&plan->suites);
    if (suite) {
        suite->name = arena_format(&plan->arena, "%.*s", length, text_string(&name.text));
        suite->file = test->file;
    }
    bool ok = suite && suite->name &&
              remember(planner->suite_numbers, text_string(&name.text), plan->suites.count);
    text_free(&name.text);
    return ok ? suite : NULL;
}

/* A tensor's name alone is ambiguous once a file holds several comparisons. */
static struct text case_name(const struct planner *planner, const struct junit_case *item)
{
    struct page name = {.longest = LONGEST_NAME};
    if (!item->tensor || planner->comparisons > 1)
        phrase_test_name(&name, STYLE_PLAIN, item->test);
    if (item->tensor && name.column)
        text_append(&name.text, ": ");
    if (item->tensor)
        safe_append(&name.text, item->tensor->name, LONGEST_NAME);
    if (!name.text.length)
        text_append(&name.text, "(unnamed)");
    return name.text;
}

/* GitLab keeps only the first of two equal names, so a repeat becomes "name (2)". */
static const char *unique_name(struct planner *planner, struct text name)
{
    bool ok = true;
    for (size_t uses = 1; ok && uses && !name.failed;) {
        uses = recall(planner->name_uses, text_string(&name));
        ok = remember(planner->name_uses, text_string(&name), uses + 1);
        if (uses)
            text_format(&name, " (%zu)", uses + 1);
    }
    name.failed |= !ok;
    return text_move_to_arena(&name, &planner->plan->arena);
}

static bool add_case(struct planner *planner, struct junit_suite *suite, struct junit_case item)
{
    item.name = unique_name(planner, case_name(planner, &item));
    item.status = item.tensor ? item.tensor->status : item.test->status;
    if (!item.name || !ARRAY_APPEND(&suite->cases, item))
        return false;
    suite->tally.of[item.status]++;
    planner->plan->tally.of[item.status]++;
    return true;
}

/* The cause stands twice: as the failure's message, and as its body. */
static size_t case_size(const struct planner *planner, const struct junit_suite *suite,
                        const struct junit_case *item)
{
    struct text name = case_name(planner, item);
    size_t size = CASE_MARKUP + junit_size(text_string(&name)) + junit_size(suite->name);
    text_free(&name);
    if (item->tensor->status == VERDICT_PASS)
        return size;
    struct page cause = {.longest = JUNIT_LONGEST_MESSAGE};
    phrase_tensor_cause(&cause, item->tensor);
    size += FAILURE_MARKUP + 2 * junit_size(text_string(&cause.text));
    text_free(&cause.text);
    return size;
}

/* If not all fit, the failures come first and one case stands for the rest. That case is also
 * there whenever the tensors alone would not show the test's verdict. */
static bool add_tensors(struct planner *planner, struct junit_suite *suite,
                        const struct test_result *test)
{
    size_t room = JUNIT_NAME_BYTES / planner->comparisons, needed = 0;
    for (size_t i = 0; i < test->tensors.count && needed <= room; i++)
        needed += case_size(planner, suite,
                            &(struct junit_case){.test = test, .tensor = &test->tensors.items[i]});
    bool all_fit = needed <= room, verdict_shown = false;
    size_t unlisted = 0, used = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct junit_case item = {.test = test, .tensor = &test->tensors.items[i]};
        if (!all_fit && (!tensor_is_bad(item.tensor) || used > room ||
                         (used += case_size(planner, suite, &item)) > room)) {
            unlisted++;
            continue;
        }
        if (!add_case(planner, suite, item))
            return false;
        verdict_shown |= item.tensor->status == test->status;
    }
    if (verdict_shown && !unlisted && test->status != VERDICT_ERROR && !test->attempts.count)
        return true;
    return add_case(planner, suite, (struct junit_case){.test = test, .unlisted = unlisted});
}

static bool add_test(struct planner *planner, const struct test_result *test)
{
    struct junit_suite *suite = suite_for(planner, test);
    if (!suite || !ARRAY_APPEND(&suite->tests, test))
        return false;
    suite->seconds += test->seconds;
    return test->compares_files && !test->expected_failure
               ? add_tensors(planner, suite, test)
               : add_case(planner, suite, (struct junit_case){.test = test});
}

bool junit_plan_make(struct junit_plan *plan, const struct results *results, parity_error *error)
{
    static const struct test_result nothing = {
        .name = "no tests", .error_kind = ERROR_EMPTY, .message = "no test was run"};
    struct planner planner = {plan, results, json_object(), json_object(), 0};
    for (size_t i = 0; i < results->tests.count; i++)
        planner.comparisons += results->tests.items[i]->compares_files;
    bool ok = results->tests.count || add_test(&planner, &nothing);
    for (size_t i = 0; ok && i < results->tests.count; i++)
        ok = add_test(&planner, results->tests.items[i]);
    json_decref(planner.suite_numbers);
    json_decref(planner.name_uses);
    return ok || fail_no_memory(error);
}

void junit_plan_free(struct junit_plan *plan)
{
    for (size_t i = 0; i < plan->suites.count; i++) {
        free(plan->suites.items[i].tests.items);
        free(plan->suites.items[i].cases.items);
    }
    free(plan->suites.items);
    arena_free(&plan->arena);
}
