#include "framework/base/utf8.h"
#include "reports/reports.h"
#include "tests/fuzz/fuzz.h"

#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>

static bool terminal_write(FILE *stream, const void *context, parity_error *error)
{
    (void)error;
    const struct results *results = context;
    for (size_t i = 0; i < 2 * results->tests.count; i++)
        terminal_print_test(&(struct terminal){.stream = stream, .verbose = i % 2},
                            results->tests.items[i / 2]);
    terminal_print_summary(&(struct terminal){.stream = stream}, results);
    return true;
}

static bool is_control(uint32_t code)
{
    return (code < 0x20 && code != '\n') || (code >= 0x7f && code <= 0x9f) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Free the result. */
static char *render(file_writer *write, const struct results *results)
{
    char *report = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&report, &size);
    REQUIRE(stream && write(stream, results, NULL) && fclose(stream) == 0);
    REQUIRE(strlen(report) == size);
    return report;
}

static void check_characters(const char *at, const char *end)
{
    for (size_t length; at < end; at += length) {
        uint32_t code;
        length = utf8_decode(at, &code);
        REQUIRE(length && !is_control(code));
    }
}

static char *render_text(file_writer *write, const struct results *results)
{
    char *report = render(write, results);
    check_characters(report, strchr(report, '\0'));
    return report;
}

/* What follows `opening` up to the next '<' is text, so that must be the end tag. */
static void check_element(const char *html, const char *opening, const char *closing)
{
    const char *start = strstr(html, opening), *end = start ? strchr(start + 1, '<') : NULL;
    REQUIRE(end && strncmp(end, closing, strlen(closing)) == 0 && !strstr(end + 1, opening));
    check_characters(start, end);
}

/* Outside code spans and fenced blocks stand only the report's own words. */
static void check_markdown(const char *at)
{
    while (*(at += strcspn(at, "`<[@\\&"))) {
        size_t ticks = strspn(at, "`");
        REQUIRE(ticks == 1 || ticks >= 3);
        const char *end = memmem(at + ticks, strlen(at + ticks), at, ticks);
        REQUIRE(end && (ticks == 1 ? at + 1 + strcspn(at + 1, "`|\n") == end : end[-1] == '\n'));
        at = end + ticks;
    }
}

void fuzz_render(const struct results *results)
{
    free(render_text(terminal_write, results));

    char *report = render_text(markdown_write, results);
    check_markdown(report);
    free(report);

    report = render_text(junit_write, results);
    xmlDocPtr document = xmlReadMemory(report, (int)strlen(report), NULL, NULL, XML_PARSE_NONET);
    REQUIRE(document);
    xmlFreeDoc(document);
    free(report);

    report = render(html_write, results);
    check_element(report, "<pre id=", "</pre>\n<script type=");
    check_element(report, "<script type=", "</script>\n<script>");
    free(report);
}
