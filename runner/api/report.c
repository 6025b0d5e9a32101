/* One report of any number of results. */
#include "framework/device/device.h"
#include "reports/reports.h"
#include "runner/api/entry.h"
#include "runner/api/machine.h"
#include "runner/api/result.h"

#include <stdlib.h>

static const enum report_kind file_kinds[] = {[PARITY_FORMAT_JSON] = REPORT_JSON,
                                              [PARITY_FORMAT_JUNIT] = REPORT_JUNIT,
                                              [PARITY_FORMAT_HTML] = REPORT_HTML,
                                              [PARITY_FORMAT_MARKDOWN] = REPORT_MARKDOWN};

static bool is_for_files(parity_format format)
{
    return format > PARITY_FORMAT_VERBOSE && (size_t)format < COUNT_OF(file_kinds);
}

/* Its tests are copies that borrow from the results. Each owns only its hardware. */
struct report {
    struct results results;
    struct hardware machine; /* as last probed */
    int gpu;
};

static bool add_machine(struct report *report, int gpu, struct hardware *hardware,
                        parity_error *error)
{
    if (!report->machine.count || report->gpu != gpu) {
        hardware_free(&report->machine);
        report->gpu = gpu;
        if (!machine_describe(gpu, &report->machine, error))
            return false;
    }
    return hardware_update(hardware, &report->machine, error);
}

static bool add_result(struct report *report, const parity_result *result, bool shows_hardware,
                       parity_error *error)
{
    struct results *results = &report->results;
    const struct test_result *test = result_test(result);
    struct test_result *copy = arena_copy(&results->arena, test, 1, sizeof *test);
    if (!copy || !ARRAY_APPEND(&results->tests, copy))
        return fail_no_memory(error);
    copy->hardware = (struct hardware){0};
    results->seconds += test->seconds;
    lines_add_all(&results->warnings, &results->arena, &result->results.warnings);
    return !shows_hardware ||
           ((!result->lacks_machine || add_machine(report, result->gpu, &copy->hardware, error)) &&
            hardware_update(&copy->hardware, &test->hardware, error));
}

static bool report_gather(struct report *report, parity_result *const *results, size_t count,
                          parity_format format, parity_error *error)
{
    if ((size_t)format >= COUNT_OF(file_kinds))
        return fail(error, PARITY_BAD_ARGUMENT, "numparity %s lacks format %d; upgrade the library",
                    parity_version(), (int)format);
    time_t started = time(NULL);
    for (size_t i = 0; i < count; i++) {
        if (!results || !results[i])
            return fail(error, PARITY_BAD_ARGUMENT,
                        "result %zu is NULL; see why that comparison could not start", i);
        if (!add_result(report, results[i], is_for_files(format), error))
            return false;
        started = results[i]->started < started ? results[i]->started : started;
    }
    if (is_for_files(format))
        reports_stamp(&report->results, "compare", started);
    return !report->results.arena.failed || fail_no_memory(error);
}

static void report_free(struct report *report)
{
    for (size_t i = 0; i < report->results.tests.count; i++)
        hardware_free(&report->results.tests.items[i]->hardware);
    report->results.tests.count = 0;
    results_free(&report->results);
    hardware_free(&report->machine);
}

static bool print(FILE *stream, const struct results *results, parity_format format,
                  parity_error *error)
{
    if (is_for_files(format))
        return report_formats[file_kinds[format]].write(stream, results, error);
    struct terminal terminal = {.stream = stream, .verbose = format == PARITY_FORMAT_VERBOSE};
    for (size_t i = 0; i < results->tests.count; i++)
        terminal_print_test(&terminal, results->tests.items[i]);
    terminal_print_summary(&terminal, results);
    return true;
}

static char *render(const struct results *results, parity_format format, parity_error *error)
{
    char *text = NULL;
    size_t length;
    FILE *stream = or_no_memory(open_memstream(&text, &length), error);
    if (!stream)
        return NULL;
    bool printed = print(stream, results, format, error), is_whole = !ferror(stream);
    is_whole &= fclose(stream) == 0;
    if (printed && (is_whole || fail_no_memory(error)))
        return text;
    free(text);
    return NULL;
}

char *parity_report_render(parity_result *const *results, size_t count, parity_format format,
                           parity_error *error)
{
    struct caller_state caller = caller_state_save();
    struct report report = {.gpu = DEVICE_HOST};
    char *text = report_gather(&report, results, count, format, error)
                     ? render(&report.results, format, error)
                     : NULL;
    report_free(&report);
    caller_state_restore(caller);
    return text;
}

static bool write_file(parity_result *const *results, size_t count, parity_format format,
                       const char *path, parity_error *error)
{
    if (!is_for_files(format) || !path)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "give a path, and JSON, JUnit, HTML or Markdown as the format");
    if (!report_may_replace(path, file_kinds[format], error))
        return false;
    struct report report = {.gpu = DEVICE_HOST};
    bool ok = report_gather(&report, results, count, format, error) &&
              file_replace(path, report_formats[file_kinds[format]].write, &report.results, error);
    if (!ok)
        file_discard(path);
    report_free(&report);
    return ok;
}

parity_status parity_report_write(parity_result *const *results, size_t count, parity_format format,
                                  const char *path, parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    bool ok = write_file(results, count, format, path, error);
    caller_state_restore(caller);
    return ok ? PARITY_OK : error->status;
}
