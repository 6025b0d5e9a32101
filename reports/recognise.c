/* Tells reports from other files by how they start. */
#include "framework/base/pattern.h"
#include "reports/reports.h"

#include <string.h>

/* Without white space, which tools such as jq and xmllint change. */
struct head {
    char text[1 << 15];
};

static struct head read_head(const char *path)
{
    struct head head = {""};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return head;
    size_t size = fread(head.text, 1, sizeof head.text - 1, stream), kept = 0;
    (void)fclose(stream);
    for (size_t i = 0; i < size && head.text[i]; i++)
        if (!strchr(" \t\r\n", head.text[i]))
            head.text[kept++] = head.text[i];
    head.text[kept] = '\0';
    return head;
}

bool report_is_of_kind(const char *path, enum report_kind kind)
{
    static const char *const starts[REPORT_KINDS][3] = {
        [REPORT_JUNIT] = {"<[?]xml*[?]><testsuite*", "<testsuite*"},
        [REPORT_JSON] = {"{\"version\":[0-9]*,\"tests\":[[]*",
                         "{\"version\":[0-9]*,\"seconds\":*,\"warnings\":[[]*"},
        [REPORT_HTML] = {"<!DOCTYPEhtml>*<title>numparity:*"},
        [REPORT_MARKDOWN] = {"###Parityholds:*", "###Paritydoesnothold:*", "###Noverdict:*"},
    };
    struct head head = read_head(path);
    for (size_t i = 0; i < COUNT_OF(*starts) && starts[kind][i]; i++)
        if (pattern_matches(starts[kind][i], head.text))
            return true;
    return false;
}

bool report_may_replace(const char *path, enum report_kind kind, parity_error *error)
{
    struct stat old;
    if (file_is_stream(path) || stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0)
        return true;
    return report_is_of_kind(path, kind) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s would replace a file that is no such report; give the report a file of its "
                "own, or remove that one",
                path);
}

/* A report of bad usage, or of a run that was stopped, has no command to repeat. */
bool report_is_a_jobs_results(const char *path)
{
    struct head head = read_head(path);
    return !strstr(head.text, "\"merged\":true") &&
           (strstr(head.text, "\"repeat\":") || !strstr(head.text, "\"tests\":["));
}
