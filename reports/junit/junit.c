/* Jenkins and GitHub's reporter show only a case's first failure, and GitLab shows only its body.
 * So a case has at most one, and the body holds everything. */
#include "reports/caveats.h"
#include "reports/junit/properties.h"
#include "reports/reports.h"
#include "reports/screen.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DETAILED_TENSORS = 5, LONGEST_LINE = 2048 };

struct junit {
    struct xml xml;
    const struct results *results;
    size_t body_bytes;
    size_t without_caveats; /* tests of the current suite for whose caveats there was no room */
};

static bool has_room(const struct junit *junit)
{
    return junit->body_bytes < JUNIT_BODY_BYTES;
}

/* Frees the page. */
static void write_body(struct junit *junit, struct page *body)
{
    junit->body_bytes += junit_size(text_string(&body->text));
    xml_text(&junit->xml, body);
    text_free(&body->text);
}

/* GitHub's JUnit action annotates the last " FILE:LINE" in the body. The place of a failed
 * assertion is better than that of its test. */
static void name_source_line(struct page *body, const struct test_result *test)
{
    if (!test->file ||
        (test->status == VERDICT_FAIL && strstr(or_else(test->message, ""), test->file)))
        return;
    page_end_line(body);
    page_line(body, STYLE_PLAIN, "declared at %s:%" PRIu64, test->file, test->line);
}

static void describe_test(struct page *body, const struct junit_case *item)
{
    screen_test(body, item->test, &(struct screen_options){.roomy = true});
    struct failures failures = failures_of(item->test);
    for (size_t i = 0; i < failures.group_count && i < DETAILED_TENSORS; i++) {
        page_end_line(body);
        screen_tensor(body, failures.groups[i].leader);
    }
    name_source_line(body, item->test);
}

static void describe_tensor(struct page *body, const struct junit_case *item)
{
    screen_tensor(body, item->tensor);
    if (item->test->diagnosis.text) {
        page_end_line(body);
        page_line(body, STYLE_PLAIN, "The comparison as a whole:");
        page_head(body, "  ", item->test->diagnosis.text, 3);
        page_head(body, "  ", item->test->diagnosis.hint, 3);
    }
    if (item->test->repeat) {
        page_end_line(body);
        page_line(body, STYLE_PLAIN, "repeat: %s", item->test->repeat);
    }
}

static const char *outcome_type(const struct junit_case *item)
{
    if (item->status == VERDICT_SKIP)
        return NULL;
    if (item->status == VERDICT_ERROR)
        return or_else(error_kind_name(item->test), "error");
    const struct diagnosis *diagnosis =
        item->tensor ? &item->tensor->diagnosis : &item->test->diagnosis;
    if (!item->tensor && item->test->unchecked && !failures_of(item->test).tensors)
        return "unchecked";
    return or_else(diagnosis_name(diagnosis), item->test->tensors.count ? "mismatch" : "assertion");
}

static void write_outcome(struct junit *junit, const struct junit_case *item)
{
    static const char *const elements[] = {
        [VERDICT_ERROR] = "error", [VERDICT_FAIL] = "failure", [VERDICT_SKIP] = "skipped"};
    struct page cause = {.longest = has_room(junit) && !item->tensor ? LONGEST_LINE
                                                                     : JUNIT_LONGEST_MESSAGE};
    if (item->tensor)
        phrase_tensor_cause(&cause, item->tensor);
    else
        phrase_test_cause(&cause, item->test);
    xml_start(&junit->xml, elements[item->status]);
    xml_attribute(&junit->xml, "type", outcome_type(item));
    xml_attribute(&junit->xml, "message", text_string(&cause.text));
    if (item->status == VERDICT_SKIP || !has_room(junit)) {
        xml_text(&junit->xml, &cause);
    } else {
        struct page body = {.longest = LONGEST_LINE};
        (item->tensor ? describe_tensor : describe_test)(&body, item);
        write_body(junit, &body);
    }
    xml_end(&junit->xml);
    text_free(&cause.text);
}

/* Readers take a "flaky" element to mean that the case passed in the end. GitHub's action and
 * Jenkins read neither <flakyError> nor <rerunError>. */
static void write_attempt(struct junit *junit, const struct attempt *attempt, enum verdict status)
{
    struct page body = {.longest = LONGEST_LINE};
    if (has_room(junit)) {
        page_head(&body, "", attempt->message, 20);
        page_tail(&body, "| ", attempt->output, 20);
    }
    xml_start(&junit->xml, status == VERDICT_PASS ? "flakyFailure" : "rerunFailure");
    xml_attribute(&junit->xml, "type", or_else(attempt->error_kind, "error"));
    xml_attribute(&junit->xml, "message", has_room(junit) ? attempt->message : NULL);
    xml_start(&junit->xml, "stackTrace");
    write_body(junit, &body);
    xml_end(&junit->xml);
    xml_end(&junit->xml);
}

/* Frees the page. */
static void write_remarks(struct junit *junit, struct page *remarks)
{
    if (!remarks->text.length)
        return;
    xml_start(&junit->xml, "system-out");
    write_body(junit, remarks);
    xml_end(&junit->xml);
}

static void remark_on_power(struct page *remarks, const struct tensor_result *tensor)
{
    if (tensor->headroom > 0 && isfinite(tensor->headroom))
        page_line(remarks, STYLE_PLAIN, "%s headroom", number_headroom(tensor->headroom).text);
    if (tensor->detectable_scale > 0 && isfinite(tensor->detectable_scale))
        page_line(remarks, STYLE_PLAIN, "would catch a scale error of %s%%",
                  number_rounded(100 * tensor->detectable_scale, 2).text);
}

static void remark_on_pass(struct page *remarks, const struct junit_case *item)
{
    if (!item->tensor) {
        screen_test(remarks, item->test, &(struct screen_options){.roomy = true});
        return;
    }
    remark_on_power(remarks, item->tensor);
    if (item->tensor->weak)
        page_line(remarks, STYLE_PLAIN, "weak pass: it %s", tensor_weakness(item->tensor));
    if (item->tensor->loosened) {
        page_put(remarks, STYLE_PLAIN, "loosened: passes only under ");
        phrase_rule_in_full(remarks, item->tensor->rule);
        page_end_line(remarks);
    }
}

static void remark_on_caveats(struct junit *junit, struct page *remarks,
                              const struct test_result *test)
{
    if (junit->body_bytes + remarks->text.length < JUNIT_BODY_BYTES + JUNIT_CAVEAT_BYTES)
        screen_caveats(remarks, test, &(struct screen_options){.roomy = true});
    else
        junit->without_caveats += test_has_caveats(test);
}

static void write_case(struct junit *junit, const char *suite, const struct junit_case *item)
{
    xml_start(&junit->xml, "testcase");
    xml_attribute(&junit->xml, "name", item->name);
    xml_attribute(&junit->xml, "classname", suite);
    if (!item->tensor)
        xml_seconds(&junit->xml, item->test->seconds);
    bool has_body = item->status != VERDICT_SKIP && has_room(junit);
    if (item->status != VERDICT_PASS)
        write_outcome(junit, item);
    for (size_t i = 0; !item->tensor && i < item->test->attempts.count; i++)
        write_attempt(junit, &item->test->attempts.items[i], item->status);

    struct page remarks = {.longest = LONGEST_LINE};
    if (item->status == VERDICT_PASS && has_body)
        remark_on_pass(&remarks, item);
    if (!has_body && !item->test->compares_files)
        remark_on_caveats(junit, &remarks, item->test);
    if (item->unlisted)
        page_line(&remarks, STYLE_PLAIN,
                  "This case stands for %s tensors that would make the file too large; see --json.",
                  number_grouped(item->unlisted).text);
    write_remarks(junit, &remarks);
    xml_end(&junit->xml);
}

static void write_totals(struct xml *xml, struct tally tally, double seconds)
{
    const size_t *of = tally.of;
    xml_count(xml, "tests",
              of[VERDICT_PASS] + of[VERDICT_FAIL] + of[VERDICT_ERROR] + of[VERDICT_SKIP]);
    xml_count(xml, "failures", of[VERDICT_FAIL]);
    xml_count(xml, "errors", of[VERDICT_ERROR]);
    xml_seconds(xml, seconds);
}

/* A comparison's cases are its tensors, so what is said of it as a whole stands on the suite. */
static void write_suite_remarks(struct junit *junit, const struct junit_suite *suite, bool is_first)
{
    struct page remarks = {.longest = LONGEST_LINE};
    if (is_first)
        screen_warnings(&remarks, junit->results, 100);
    for (size_t i = 0; i < suite->tests.count; i++)
        if (suite->tests.items[i]->compares_files)
            remark_on_caveats(junit, &remarks, suite->tests.items[i]);
    if (junit->without_caveats)
        page_line(&remarks, STYLE_PLAIN,
                  "The warnings and notes of %s tests would make the file too large; see --json.",
                  number_grouped(junit->without_caveats).text);
    junit->without_caveats = 0;
    write_remarks(junit, &remarks);
}

static void write_suite(struct junit *junit, const struct junit_suite *suite, bool is_first)
{
    xml_start(&junit->xml, "testsuite");
    xml_attribute(&junit->xml, "name", suite->name);
    write_totals(&junit->xml, suite->tally, suite->seconds);
    xml_count(&junit->xml, "skipped", suite->tally.of[VERDICT_SKIP]);
    xml_attribute(&junit->xml, "timestamp", junit->results->started);
    xml_attribute(&junit->xml, "hostname", junit->results->host);
    xml_attribute(&junit->xml, "file", suite->file);
    junit_write_properties(&junit->xml, suite);
    for (size_t i = 0; i < suite->cases.count; i++)
        write_case(junit, suite->name, &suite->cases.items[i]);
    write_suite_remarks(junit, suite, is_first);
    xml_end(&junit->xml);
}

bool junit_write(FILE *stream, const void *results, parity_error *error)
{
    struct junit_plan plan = {0};
    bool ok = junit_plan_make(&plan, results, error);
    if (ok) {
        struct junit junit = {.xml = xml_open(stream), .results = results};
        xml_start(&junit.xml, "testsuites");
        xml_attribute(&junit.xml, "name", or_else(junit.results->name, "numparity"));
        write_totals(&junit.xml, plan.tally, junit.results->seconds);
        for (size_t i = 0; i < plan.suites.count; i++)
            write_suite(&junit, &plan.suites.items[i], i == 0);
        ok = xml_close(&junit.xml, error);
    }
    junit_plan_free(&plan);
    return ok;
}
