#include "reports/reports.h"

#include "framework/results/json.h"

#include <unistd.h>

const struct report_format report_formats[REPORT_KINDS] = {
    [REPORT_JUNIT] = {"junit", junit_write},
    [REPORT_JSON] = {"json", results_write_json},
    [REPORT_HTML] = {"html", html_write},
    [REPORT_MARKDOWN] = {"markdown", markdown_write},
};

void reports_stamp(struct results *results, const char *name, time_t started)
{
    char stamp[32], host[256] = "";
    struct tm utc;
    results->name = arena_string(&results->arena, name);
    if (gmtime_r(&started, &utc) && strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &utc))
        results->started = arena_string(&results->arena, stamp);
    if (gethostname(host, sizeof host - 1) == 0)
        results->host = arena_string(&results->arena, host);
}

bool reports_write(const struct report_paths *paths, const struct results *results,
                   parity_error *error)
{
    bool ok = true;
    for (size_t i = 0; i < REPORT_KINDS; i++) {
        const char *path = paths->of[i];
        if (!path || file_replace(path, report_formats[i].write, results, ok ? error : NULL))
            continue;
        file_discard(path);
        ok = false;
    }
    return ok;
}

struct report_paths report_paths_for_drafts(const struct report_paths *paths)
{
    struct report_paths drafts = *paths;
    for (size_t i = 0; i < REPORT_KINDS; i++)
        if (drafts.of[i] && file_is_stream(drafts.of[i]))
            drafts.of[i] = NULL;
    return drafts;
}
