#include "reports/reports.h"

#include "framework/results/json.h"
#include "reports/writers.h"

#include <string.h>
#include <unistd.h>

static bool json_write(FILE *stream, const void *results, parity_error *error)
{
    return results_write_json(stream, results, error);
}

static const struct {
    const char *kind;
    file_writer *write;
} writers[] = {
    {"junit", junit_write},
    {"json", json_write},
    {"html", html_write},
    {"markdown", markdown_write},
};

file_writer *report_writer(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strcmp(writers[i].kind, kind) == 0)
            return writers[i].write;
    return NULL;
}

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
    const char *const wanted[] = {paths->junit, paths->json, paths->html, paths->markdown};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *path = wanted[i];
        if (!path || file_replace(path, writers[i].write, results, ok ? error : NULL))
            continue;
        file_discard(path);
        ok = false;
    }
    return ok;
}

struct report_paths report_paths_for_drafts(const struct report_paths *paths)
{
    struct report_paths drafts = *paths;
    const char **const each[] = {&drafts.junit, &drafts.json, &drafts.html, &drafts.markdown};
    for (size_t i = 0; i < COUNT_OF(each); i++)
        if (*each[i] && file_is_stream(*each[i]))
            *each[i] = NULL;
    return drafts;
}
