/* A summary for a pull request. Every text from the results stands in a code span or block, where
 * no renderer sees markup, links, mentions or references to issues. */
#include "reports/caveats.h"
#include "reports/reports.h"
#include "reports/screen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* GitHub refuses a comment above 65,536 characters. */
enum { MOST_BYTES = 60000, LIST_BYTES = 8000, LONGEST_CELL = 160, MOST_SCREENS = 5 };
enum { MOST_CAVEATS = 20, LONGEST_LINE = 1500 };

/* Frees the page. A backtick would end the span, and a bar the cell, so look-alikes stand in. */
static void code_span(struct text *out, struct page *page)
{
    text_append(out, page->text.length ? "` " : "");
    for (const char *at = text_string(&page->text); *at; at++) {
        if (*at == '`' || *at == '|')
            text_append(out, *at == '`' ? "'" : "¦");
        else
            text_append_bytes(out, at, 1);
    }
    text_append(out, page->text.length ? " `" : "");
    out->failed |= page->text.failed;
    text_free(&page->text);
    page->column = 0;
}

static void headline(struct text *out, const struct results *results)
{
    struct page totals = {0};
    phrase_tally(&totals, tally_tests(results));
    text_format(out, "### %s: %s\n", verdict_headline(results), text_string(&totals.text));
    text_free(&totals.text);
}

/* Plain passes get no row, so one line speaks for the weakest of them all. */
static void power_of_passes(struct text *out, const struct results *results)
{
    const struct test_result passed = {.status = VERDICT_PASS, .tensors.count = 1};
    struct test_overview all = {.headroom = INFINITY, .identical = true};
    for (size_t i = 0; i < results->tests.count; i++) {
        const struct test_result *test = results->tests.items[i];
        struct test_overview overview = overview_of(test);
        if (test->status != VERDICT_PASS || test->expected_failure || !test->tensors.count)
            continue;
        all.tensors.of[VERDICT_PASS] += overview.tensors.of[VERDICT_PASS];
        all.blind_to_scale += overview.blind_to_scale;
        all.identical &= overview.identical;
        all.headroom = fmin(all.headroom, overview.headroom);
        all.detectable_scale = fmax(all.detectable_scale, overview.detectable_scale);
    }
    if (!all.tensors.of[VERDICT_PASS])
        return;
    struct page line = {0};
    phrase_outcome(&line, &passed, &all);
    text_format(out, "\nThe passes, at their weakest: %s.\n", text_string(&line.text));
    out->failed |= line.text.failed;
    text_free(&line.text);
}

/* NULL for a pass that needs no attention. */
static const char *label(const struct test_result *test, const struct test_overview *overview)
{
    if (test->status != VERDICT_PASS)
        return test->status == VERDICT_SKIP   ? "skip"
               : test->status == VERDICT_FAIL ? "**fail**"
                                              : "**error**";
    return overview->weak                            ? "weak pass"
           : overview->loosened                      ? "loosened pass"
           : test->attempts.count                    ? "flaky pass"
           : test->warnings.count || test->unchecked ? "pass, with a warning"
                                                     : NULL;
}

static void table_row(struct text *out, const struct test_result *test,
                      const struct test_overview *overview)
{
    struct page cell = {.longest = LONGEST_CELL};
    text_format(out, "| %s | ", label(test, overview));
    phrase_test_name(&cell, STYLE_PLAIN, test);
    code_span(out, &cell);
    text_append(out, " | ");
    if (test_is_bad(test))
        phrase_test_cause(&cell, test);
    else
        phrase_outcome(&cell, test, overview);
    code_span(out, &cell);
    text_append(out, " |\n");
}

static void table(struct text *out, const struct results *results)
{
    size_t rows = 0, left_out = 0, end = out->length + 2 * (size_t)LIST_BYTES;
    for (int bad = 1; bad >= 0; bad--) {
        for (size_t i = 0; i < results->tests.count; i++) {
            const struct test_result *test = results->tests.items[i];
            struct test_overview overview = overview_of(test);
            if (test_is_bad(test) != bad || !label(test, &overview))
                continue;
            if (!rows++)
                text_append(out, "\n| | Test | Cause |\n|---|---|---|\n");
            if (out->length < end)
                table_row(out, test, &overview);
            else
                left_out++;
        }
    }
    if (left_out)
        text_format(out, "| | and %s more | |\n", number_grouped(left_out).text);
}

static void overrides_and_warnings(struct text *out, const struct results *results)
{
    struct override_uses uses = {0};
    for (size_t i = 0; i < results->tests.count; i++)
        override_uses_add(&uses, results->tests.items[i]);
    size_t count = uses.count + results->warnings.count, end = out->length + LIST_BYTES, i = 0;
    for (; i < count && out->length < end; i++) {
        struct page line = {.longest = LONGEST_LINE};
        text_format(out, "%s- %s: ", i ? "" : "\n", i < uses.count ? "Override" : "Warning");
        if (i < uses.count) {
            phrase_rule_in_full(&line, uses.items[i].rule);
            page_put(&line, STYLE_PLAIN, "; ");
            phrase_override_effect(&line, &uses.items[i]);
        } else {
            page_put(&line, STYLE_PLAIN, "%s", results->warnings.items[i - uses.count]);
        }
        code_span(out, &line);
        text_append(out, "\n");
    }
    if (i < count)
        text_format(out, "- and %zu more\n", count - i);
    out->failed |= uses.failed;
    free(uses.items);
}

static void caveat_line(struct text *out, const struct test_result *test, bool with_name,
                        const struct caveat *caveat)
{
    struct page span = {.longest = LONGEST_CELL};
    text_format(out, "- %s%s", caveat_label(caveat->kind), with_name ? " in " : "");
    if (with_name)
        phrase_test_name(&span, STYLE_PLAIN, test);
    code_span(out, &span);
    text_append(out, ": ");
    span.longest = LONGEST_LINE;
    page_put(&span, STYLE_PLAIN, "%s", caveat->text);
    code_span(out, &span);
    text_append(out, "\n");
}

/* Either the notes or all the rest, so that neither takes the other's room. */
static void caveat_list(struct text *out, const struct results *results, bool notes)
{
    size_t lines = 0, left_out = 0, end = out->length + LIST_BYTES;
    for (size_t i = 0; i < results->tests.count; i++) {
        struct caveats caveats = caveats_of(results->tests.items[i], MOST_CAVEATS);
        for (size_t k = 0; k < caveats.lines.count; k++) {
            const struct caveat *caveat = &caveats.lines.items[k];
            if ((caveat->kind == CAVEAT_NOTE) != notes)
                continue;
            text_append(out, lines++ ? "" : "\n");
            if (out->length < end)
                caveat_line(out, results->tests.items[i], results->tests.count > 1, caveat);
            else
                left_out++;
        }
        out->failed |= caveats.arena.failed;
        caveats_free(&caveats);
    }
    if (left_out)
        text_format(out, "- and %s more; --json lists them\n", number_grouped(left_out).text);
}

/* A fence longer than any run of backticks inside cannot be closed from there. */
static void append_fence(struct text *out, const char *inside)
{
    size_t longest = 2;
    for (const char *at = inside; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    for (size_t i = 0; i <= longest; i++)
        text_append(out, "`");
    text_append(out, "\n");
}

static void screens(struct text *out, const struct results *results)
{
    for (size_t i = 0, tried = 0; i < results->tests.count && tried < MOST_SCREENS; i++) {
        if (!test_is_bad(results->tests.items[i]))
            continue;
        tried++;
        struct page screen = {0};
        struct text block = {0};
        screen_test(&screen, results->tests.items[i], &(struct screen_options){0});
        text_append(&block, "\n");
        append_fence(&block, text_string(&screen.text));
        text_append(&block, text_string(&screen.text));
        append_fence(&block, text_string(&screen.text));
        if (out->length + block.length < MOST_BYTES)
            text_append(out, text_string(&block));
        text_free(&block);
        text_free(&screen.text);
    }
}

bool markdown_write(FILE *stream, const void *results, parity_error *error)
{
    struct text out = {0};
    headline(&out, results);
    power_of_passes(&out, results);
    table(&out, results);
    overrides_and_warnings(&out, results);
    caveat_list(&out, results, false);
    caveat_list(&out, results, true);
    screens(&out, results);
    (void)fputs(text_string(&out), stream);
    bool ok = !out.failed;
    text_free(&out);
    return ok || fail_no_memory(error);
}
