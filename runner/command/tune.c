#include "framework/tune/tune.h"
#include "framework/base/files.h"
#include "framework/policy/document.h"
#include "framework/results/json.h"
#include "runner/command/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LISTED = 12 };

static struct tune_options {
    struct tune_request request;
    bool write;
} options;

#define AT(field) offsetof(struct tune_options, field)

static const struct flag tune_flags[] = {
    {"policy", "FILE", FLAG_TEXT, AT(request.path), "the policy to change", 0},
    {"reason", "TEXT", FLAG_TEXT, AT(request.reason), "why this hardware differs", 0},
    {"expires", "DATE", FLAG_TEXT, AT(request.expires), "the new overrides' last day", 0},
    {"write", NULL, FLAG_SWITCH, AT(write), "apply the diff to FILE", 0},
    {"tighten", NULL, FLAG_SWITCH, AT(request.tighten), "also lower limits that have much room", 0},
    {"force", NULL, FLAG_SWITCH, AT(request.force), "cover bugs and loosen bitwise too", 0},
    {0},
};

struct stored_results {
    ARRAY_OF(struct results) files;
    ARRAY_OF(const struct test_result *) tests;
    size_t without_verdict;
};

/* A test that is meant to fail says nothing about limits. */
static bool add_test(struct stored_results *stored, const struct test_result *test,
                     parity_error *error)
{
    stored->without_verdict += test->status == VERDICT_ERROR;
    return test->status == VERDICT_ERROR || test->expected_failure || !test->name ||
           ARRAY_APPEND(&stored->tests, test) || fail_no_memory(error);
}

static bool read_results(struct stored_results *stored, const char *path, parity_error *error)
{
    struct results *results = ARRAY_PUSH(&stored->files);
    if (!results)
        return fail_no_memory(error);
    if (!results_read_json(path, results, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < results->tests.count; i++)
        ok = add_test(stored, results->tests.items[i], error);
    for (size_t i = 0; ok && i < results->other_runs.count; i++)
        ok = add_test(stored, results->other_runs.items[i], error);
    return ok;
}

static void put_lines(struct page *page, enum style style, const char *heading,
                      const struct strings *lines, size_t most, size_t unlisted)
{
    if (!lines->count)
        return;
    page_line(page, style, "%s", heading);
    for (size_t i = 0; i < lines->count && i < most; i++) {
        const char *line = lines->items[i], *rest = strchr(line, '\n');
        page_line(page, STYLE_PLAIN, "  %.*s", (int)strcspn(line, "\n"), line);
        page_head(page, "    ", rest ? rest + 1 : NULL, SIZE_MAX);
    }
    if (lines->count > most)
        page_line(page, STYLE_PLAIN, "  ... and %zu more", lines->count - most + unlisted);
    page_end_line(page);
}

static void put_diff(struct page *page, const char *diff)
{
    while (*diff) {
        size_t length = strcspn(diff, "\n");
        enum style style = *diff == '+' ? STYLE_GREEN : *diff == '-' ? STYLE_RED : STYLE_PLAIN;
        page_line(page, style, "%.*s", (int)(length - (length && diff[length - 1] == '\r')), diff);
        diff += length + (diff[length] != '\0');
    }
}

static bool print_tuning(const struct stored_results *stored, const struct tuning *tuning,
                         parity_error *error)
{
    struct page page = {.colour = terminal_for(stdout).colour};
    put_lines(&page, STYLE_BOLD, "New overrides:", &tuning->overrides, SIZE_MAX, 0);
    put_lines(&page, STYLE_BOLD, "False alarms:", &tuning->outlook, SIZE_MAX, 0);
    put_lines(&page, STYLE_RED, "Refused:", &tuning->refusals, MOST_LISTED, tuning->more_refusals);
    put_lines(&page, STYLE_YELLOW, "Warnings:", &tuning->warnings, MOST_LISTED, 0);
    put_lines(&page, STYLE_BOLD, "By these results:", &tuning->advice, SIZE_MAX, 0);
    put_diff(&page, text_string(&tuning->diff));
    if (stored->without_verdict)
        page_line(&page, STYLE_YELLOW, "Left out: %zu tests without a verdict.",
                  stored->without_verdict);
    if (!tuning->diff.length)
        page_line(&page, STYLE_PLAIN, "No change to %s.", options.request.path);
    else
        page_line(&page, STYLE_PLAIN, options.write ? "Wrote %s." : "--write applies this to %s.",
                  options.request.path);
    return reporting_print(&page, error);
}

static bool write_text(FILE *stream, const void *context, parity_error *error)
{
    (void)error;
    (void)fputs(text_string(context), stream);
    return true;
}

/* Held from reading the policy until it is replaced. A tuning that waited has locked the file that
 * the other one replaced, so it starts again. The caller closes `*lock` unless it is negative. */
static bool lock_policy(const char *path, int *lock, parity_error *error)
{
    for (;;) {
        struct stat locked, current;
        if (stat(path, &current) == 0 && !S_ISREG(current.st_mode))
            return fail(error, PARITY_BAD_ARGUMENT,
                        "--write needs a plain file, which %s is not; apply the diff instead",
                        path);
        *lock = open(path, O_RDWR | O_CLOEXEC); /* NFS locks only what is open for writing */
        if (*lock < 0)
            return fail_errno(error, PARITY_BAD_FILE, "cannot open %s to change it", path);
        if (flock(*lock, LOCK_EX) != 0 || fstat(*lock, &locked) != 0 || stat(path, &current) != 0)
            return fail_errno(error, PARITY_SYSTEM_ERROR,
                              "cannot lock %s (drop --write, and apply the diff)", path);
        if (locked.st_dev == current.st_dev && locked.st_ino == current.st_ino)
            return true;
        (void)close(*lock);
        *lock = -1;
    }
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    struct tune_request request = options.request;
    struct stored_results stored = {0};
    struct tuning tuning = {0};
    struct text text = {0};
    int lock = -1;
    bool ok = request.path || fail(error, PARITY_BAD_ARGUMENT,
                                   "tune needs --policy FILE; a new one holds 'version: 1'");
    for (size_t i = 0; ok && i < line->operands.count; i++)
        ok = read_results(&stored, line->operands.items[i], error);
    ok = ok && (!options.write || lock_policy(request.path, &lock, error)) &&
         file_read(request.path, DOCUMENT_MOST_BYTES, &text, error);
    request.tests = stored.tests.items;
    request.test_count = stored.tests.count;
    request.text = &text;
    ok = ok && tune(&request, &tuning, error) &&
         (!options.write || !tuning.diff.length ||
          file_replace(request.path, write_text, &tuning.text, error));
    if (lock >= 0)
        (void)close(lock);
    ok = ok && print_tuning(&stored, &tuning, error);
    *status = tuning.refusals.count ? EXIT_MISMATCH : EXIT_PARITY;
    for (size_t i = 0; i < stored.files.count; i++)
        results_free(&stored.files.items[i]);
    free(stored.files.items);
    free(stored.tests.items);
    tuning_free(&tuning);
    text_free(&text);
    return ok;
}

static const struct flag_group groups[] = {{tune_flags, &options}, {0}};

struct command_line command_tune = {
    .program = "numparity tune",
    .usage = "RESULTS.json... --policy FILE --reason TEXT [FLAGS]",
    .about = "Proposes the narrowest overrides that cover the failures in the results.\n"
             "It exits 1 if it refuses to cover one.",
    .example = "numparity tune a100.json h100.json --policy policy.yaml \\\n"
               "    --reason 'H100 sums in another order'",
    .groups = groups,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
