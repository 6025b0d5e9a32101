/* One file that needs nothing else: a style, the data, and scripts that draw it. */
#include "framework/base/json_values.h"
#include "reports/caveats.h"
#include "reports/html/data.h"
#include "reports/reports.h"
#include "reports/screen.h"

extern const unsigned char html_style[], html_script[];

enum { MOST_ROWS = 30000, FEWEST_ROWS = 8, DETAIL_BYTES = 1200000, PLAIN_SCREENS = 10 };

/* The policy forbids every request, whatever the page holds. */
static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n";

static bool is_listed_whole(const struct results *results)
{
    size_t tensors = 0;
    for (size_t i = 0; i < results->tests.count; i++)
        tensors += results->tests.items[i]->tensors.count;
    return tensors <= MOST_ROWS;
}

/* In a very large report, the tests that did not pass share most of the room. */
static bool write_tests(FILE *stream, const struct results *results)
{
    struct tally tally = tally_tests(results);
    size_t bad = tally.of[VERDICT_FAIL] + tally.of[VERDICT_ERROR];
    bool ok = true, whole = is_listed_whole(results);
    for (size_t i = 0; ok && i < results->tests.count; i++) {
        const struct test_result *test = results->tests.items[i];
        struct html_room room = {MOST_ROWS, DETAIL_BYTES / (bad ? bad : results->tests.count)};
        if (!whole)
            room.rows =
                FEWEST_ROWS + MOST_ROWS / (test_is_bad(test) && bad ? bad : results->tests.count);
        (void)fputs(i ? ",\n" : "\n", stream);
        ok = json_print(stream, html_test(test, room));
    }
    return ok;
}

static json_t *summary(const struct results *results)
{
    struct page totals = {0};
    phrase_tally(&totals, tally_tests(results));
    return json_pack("{ss si so so so so so so}", "verdict", verdict_headline(results), "exit",
                     (int)results_exit_status(results), "totals", html_page(&totals), "name",
                     html_text(results->name), "host", html_text(results->host), "started",
                     html_text(results->started), "warnings", html_lines(&results->warnings),
                     "overrides", html_overrides(results));
}

/* Of the tests that did not pass, or else of those that passed with a caveat. */
static void plain_screens(struct page *page, const struct results *results, bool bad)
{
    size_t count = 0;
    for (size_t i = 0; i < results->tests.count; i++) {
        const struct test_result *test = results->tests.items[i];
        if (test_is_bad(test) != bad || !(bad || test_has_caveats(test)) ||
            count++ >= PLAIN_SCREENS)
            continue;
        page_end_line(page);
        screen_test(page, test, &(struct screen_options){0});
    }
    if (count > PLAIN_SCREENS)
        page_line(page, STYLE_PLAIN, "... and %zu more like these", count - PLAIN_SCREENS);
}

/* For viewers that run no scripts, as Jenkins does by default. The scripts remove it. */
static bool write_plain_view(FILE *stream, const struct results *results)
{
    struct page page = {0};
    page_put(&page, STYLE_PLAIN, "%s: ", verdict_headline(results));
    phrase_tally(&page, tally_tests(results));
    page_line(&page, STYLE_PLAIN, ". Allow scripts, or download this file, to see the rest.");
    screen_warnings(&page, results, 100);
    plain_screens(&page, results, true);
    plain_screens(&page, results, false);
    (void)fputs("<pre id=\"plain\">", stream);
    for (const char *at = text_string(&page.text); *at; at++)
        (void)(*at == '<' || *at == '&' ? fprintf(stream, "&#%d;", *at) : putc(*at, stream));
    (void)fputs("</pre>\n", stream);
    bool ok = !page.text.failed;
    text_free(&page.text);
    return ok;
}

bool html_write(FILE *stream, const void *results, parity_error *error)
{
    locale_t previous = number_locale_enter();
    (void)fprintf(stream, "%s<title>numparity: %s</title>\n<style>\n%s</style>\n", HEAD,
                  verdict_headline(results), (const char *)html_style);
    bool ok = write_plain_view(stream, results);
    (void)fputs("<script type=\"application/json\" id=\"data\">{\"summary\":", stream);
    ok = ok && json_print(stream, summary(results));
    (void)fputs(",\"tests\":[", stream);
    ok = ok && write_tests(stream, results);
    (void)fprintf(stream, "]}</script>\n<script>\n%s</script>\n", (const char *)html_script);
    number_locale_leave(previous);
    return ok || fail_no_memory(error);
}
