#include "framework/base/files.h"
#include "reports/page.h"
#include "reports/progress_line.h"
#include "reports/reports.h"
#include "tests/support/scratch.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <libxml/parser.h>
#include <stdlib.h>

Test(text, junit_is_well_formed_for_any_bytes)
{
    struct seeded random = seeded_start(2);
    struct report_paths paths = {
        {[REPORT_JUNIT] = scratch_path("junit.xml"), [REPORT_HTML] = scratch_path("html")}};
    for (int round = 0; round < 30; round++) {
        char noise[3000] = "]]>\xef\xbf\xbe\xed\xa0\x80\xf4\x90\x80\x80";
        for (size_t i = 13; i + 1 < sizeof noise; i++)
            noise[i] = (char)(1 + seeded_below(&random, 255));
        struct tensor_result tensor = {.name = noise, .message = noise};
        struct test_result test = {.name = noise,
                                   .error_kind = ERROR_OTHER,
                                   .other_error = noise,
                                   .message = noise,
                                   .output = noise,
                                   .compares_files = round % 2,
                                   .tensors = {&tensor, 1, 1}};
        struct test_result *tests[] = {&test, &(struct test_result){.name = NULL}};
        cr_assert(reports_write(&paths, &(struct results){.tests = {tests, 2, 2}}, NULL));
        xmlDocPtr document = xmlReadFile(paths.of[REPORT_JUNIT], NULL, XML_PARSE_NONET);
        cr_expect(document);
        xmlFreeDoc(document);
    }
}

Test(text, a_cut_falls_between_characters)
{
    struct text text = {0};
    cr_expect_eq(safe_append(&text, "ééé", 2), 5);
    terminal_append_safe(&text, "\ta\r\nb\rc\n");
    cr_expect_str_eq(text_string(&text), "éé...    a\n  b\\x0dc\n");
    text_free(&text);
}

Test(text, progress_is_silent_until_it_is_due_and_leaves_no_trace)
{
    char *shown;
    size_t size;
    FILE *stream = open_memstream(&shown, &size);
    struct progress_line line;
    struct progress progress = progress_line_start(&line, stream);
    for (int in_place = 0; in_place < 2; in_place++) {
        line.in_place = in_place;
        line.next_at = 1e300;
        progress.report(progress.context, "early", 0, 4);
        line.next_at = 0;
        progress.report(progress.context, "w\033", 1, 4);
        progress_line_clear(&line);
    }
    (void)fclose(stream);
    cr_expect_str_eq(shown, " 25%  w\\x1b\n\r 25%  w\\x1b\033[K\r\033[K");
    free(shown);
}
