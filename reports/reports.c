#include "reports/reports.h"

#include "framework/results/json.h"
#include "reports/writers.h"

static bool json_write(FILE *stream, const void *results, parity_error *error)
{
    return results_write_json(stream, results, error);
}

bool reports_write(const struct report_paths *paths, const struct results *results,
                   parity_error *error)
{
    const struct {
        const char *path;
        file_writer *write;
    } reports[] = {
        {paths->junit, junit_write},
        {paths->json, json_write},
        {paths->html, html_write},
        {paths->markdown, markdown_write},
    };
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *path = reports[i].path;
        if (!path || file_replace(path, reports[i].write, results, ok ? error : NULL))
            continue;
        file_discard(path);
        ok = false;
    }
    return ok;
}
