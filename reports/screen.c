#include "reports/screen.h"

#include "reports/caveats.h"

#include <string.h>

enum { OUTCOME_COLUMN = 46, LONGEST_OUTPUT_LINE = 200, LONGEST_MESSAGE_LINE = 2048 };

static void heading(struct page *page, const struct test_result *test,
                    const struct test_overview *overview)
{
    static const struct {
        const char *word;
        enum style style;
    } labels[] = {[VERDICT_ERROR] = {"ERROR", STYLE_RED},
                  [VERDICT_PASS] = {"PASS ", STYLE_GREEN},
                  [VERDICT_FAIL] = {"FAIL ", STYLE_RED},
                  [VERDICT_SKIP] = {"SKIP ", STYLE_YELLOW}};
    enum style style = labels[test->status].style;
    page_put(page, style, "%s ", labels[test->status].word);
    phrase_test_name(page, style == STYLE_RED ? STYLE_BOLD : STYLE_PLAIN, test);

    struct page outcome = {.colour = page->colour, .longest = page->longest};
    phrase_outcome(&outcome, test, overview);
    if (outcome.column)
        page_tab(page, OUTCOME_COLUMN);
    text_append(&page->text, text_string(&outcome.text));
    text_free(&outcome.text);
    page_end_line(page);
}

static void cause(struct page *page, const struct test_result *test, bool roomy)
{
    const struct diagnosis *diagnosis = &test->diagnosis;
    size_t most = roomy ? 200 : 12;
    if (test->status == VERDICT_ERROR)
        page_head(page, "  ", test->message, most);
    page_head(page, "  ", diagnosis->text, 3);
    page_head(page, "  ", diagnosis->hint, 3);
    if (test->status == VERDICT_FAIL &&
        strcmp(or_else(test->message, ""), or_else(diagnosis->text, "")) != 0)
        page_head(page, "  ", test->message, most);
    if (test->expected_failure)
        page_line(page, STYLE_PLAIN, "  expected to fail: %s", test->expected_failure);
}

void screen_caveats(struct page *page, const struct test_result *test,
                    const struct screen_options *options)
{
    struct caveats caveats = caveats_of(test, options->verbose ? SIZE_MAX
                                              : options->roomy ? 100
                                                               : 6);
    for (size_t i = 0; i < caveats.lines.count; i++) {
        page_put(page, STYLE_YELLOW, "  %s: ", caveat_label(caveats.lines.items[i].kind));
        page_line(page, STYLE_PLAIN, "%s", caveats.lines.items[i].text);
    }
    page->text.failed |= caveats.arena.failed;
    caveats_free(&caveats);
}

void screen_warnings(struct page *page, const struct results *results, size_t most)
{
    const struct strings *warnings = &results->warnings;
    for (size_t i = 0; i < warnings->count && i <= most; i++) {
        page_put(page, STYLE_YELLOW, "warning: ");
        if (i < most)
            page_line(page, STYLE_PLAIN, "%s", or_else(warnings->items[i], ""));
        else
            page_line(page, STYLE_PLAIN, "%zu more; --json lists them", warnings->count - most);
    }
}

static void output_tail(struct page *page, const char *output, bool roomy)
{
    if (!output || !output[strspn(output, " \n")])
        return;
    page_end_line(page);
    page_line(page, STYLE_DIM, "  end of the output:");
    page->longest = roomy ? LONGEST_MESSAGE_LINE : LONGEST_OUTPUT_LINE;
    page_tail(page, "  | ", output, roomy ? 100 : 8);
    page->longest = LONGEST_MESSAGE_LINE;
}

static void remarks(struct page *page, const struct test_result *test,
                    const struct test_overview *overview, const struct screen_options *options)
{
    screen_caveats(page, test, options);
    if (overview->peak_memory &&
        (options->verbose || options->roomy || test->status == VERDICT_ERROR))
        page_line(page, STYLE_PLAIN, "  peak memory: %s, on rank %zu",
                  number_bytes(overview->peak_memory).text, overview->peak_rank);
}

static void closing_lines(struct page *page, const struct test_result *test,
                          const struct test_overview *overview,
                          const struct screen_options *options)
{
    struct page closing = {.colour = page->colour, .longest = page->longest};
    remarks(&closing, test, overview, options);
    closing.longest = 1 << 16; /* a command that is cut is of no use */
    if (test->repeat) {
        page_put(&closing, STYLE_DIM, "  repeat: ");
        page_line(&closing, STYLE_PLAIN, "%s", test->repeat);
    }
    if (closing.text.length)
        page_end_line(page);
    text_append(&page->text, text_string(&closing.text));
    text_free(&closing.text);
}

void screen_test(struct page *page, const struct test_result *test,
                 const struct screen_options *options)
{
    struct test_overview overview = overview_of(test);
    bool in_full = options->verbose || options->roomy;
    page->longest = LONGEST_MESSAGE_LINE;
    heading(page, test, &overview);
    if (test->status == VERDICT_PASS || test->status == VERDICT_SKIP) {
        if (test->expected_failure)
            page_head(page, "  ", test->diagnosis.text, 1);
        remarks(page, test, &overview, options);
        if (options->verbose)
            screen_table(page, test, options);
        return;
    }
    cause(page, test, in_full);
    screen_table(page, test, options);
    if (in_full || test->status == VERDICT_ERROR || !test->tensors.count)
        output_tail(page, test->output, in_full);
    closing_lines(page, test, &overview, options);
}
