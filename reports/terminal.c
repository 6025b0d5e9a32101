#include "reports/reports.h"
#include "reports/screen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct terminal terminal_for(FILE *stream)
{
    bool refused =
        *or_else(getenv("NO_COLOR"), "") || strcmp(or_else(getenv("TERM"), ""), "dumb") == 0;
    return (struct terminal){.stream = stream, .colour = !refused && isatty(fileno(stream))};
}

/* In one write, so that screens of different processes do not interleave. */
static void show(const struct terminal *terminal, struct page *page)
{
    (void)fputs(text_string(&page->text), terminal->stream);
    if (page->text.failed)
        (void)fputs("\n(out of memory: this report is cut short)\n", terminal->stream);
    (void)fflush(terminal->stream);
    text_free(&page->text);
}

void terminal_print_test(const struct terminal *terminal, const struct test_result *test)
{
    struct page page = {.colour = terminal->colour};
    screen_test(&page, test,
                &(struct screen_options){.verbose = terminal->verbose,
                                         .full_listing = terminal->full_listing});
    if (test_is_bad(test) || terminal->verbose)
        page_end_line(&page);
    show(terminal, &page);
}

static void print_overrides(struct page *page, const struct results *results)
{
    struct override_uses uses = {0};
    for (size_t i = 0; i < results->tests.count; i++)
        override_uses_add(&uses, results->tests.items[i]);
    for (size_t i = 0; i < uses.count; i++) {
        page_put(page, STYLE_YELLOW, "override: ");
        phrase_rule_in_full(page, uses.items[i].rule);
        page_end_line(page);
        page_put(page, STYLE_PLAIN, "  ");
        phrase_override_effect(page, &uses.items[i]);
        page_end_line(page);
    }
    page->text.failed |= uses.failed;
    free(uses.items);
}

static const char *failing_layouts(const struct test_result *test)
{
    const struct figure *layouts = figures_find(&test->diagnosis.evidence, "layouts");
    return layouts ? layouts->text : NULL;
}

/* Known only once all cases of a test have run, which is after their screens. */
static void print_layouts(struct page *page, const struct results *results)
{
    const struct test_result *said = NULL;
    for (size_t i = 0; i < results->tests.count; i++) {
        const struct test_result *test = results->tests.items[i];
        if (!failing_layouts(test) ||
            (said && strings_equal(said->suite, test->suite) &&
             strings_equal(said->test, test->test) && strings_equal(said->params, test->params)))
            continue;
        const char *params = or_else(test->params, "");
        page_line(page, STYLE_PLAIN, "%s/%s%s%s fails %s.", or_else(test->suite, ""),
                  or_else(test->test, ""), *params ? " with " : "", params, failing_layouts(test));
        said = test;
    }
}

void terminal_print_summary(const struct terminal *terminal, const struct results *results)
{
    struct page page = {.colour = terminal->colour, .longest = 2048};
    screen_warnings(&page, results, SIZE_MAX);
    print_overrides(&page, results);
    print_layouts(&page, results);
    if (results->part.count)
        page_line(&page, STYLE_PLAIN,
                  "This is part %" PRIu64 " of %" PRIu64 "; numparity report joins the parts.",
                  results->part.index, results->part.count);
    struct tally tally = tally_tests(results);
    if (!tally.of[VERDICT_PASS] && !tally.of[VERDICT_FAIL] && !tally.of[VERDICT_ERROR])
        page_line(&page, STYLE_RED, "No verdict: nothing was compared.");
    phrase_tally(&page, tally);
    page_end_line(&page);
    show(terminal, &page);
}
