#include "framework/base/files.h"
#include "runner/cli/reporting.h"

#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Paths that do not exist yet are the same if their last names and their folders are. */
static bool same_place(const char *a, const char *b)
{
    char paths[2][PATH_MAX];
    if (snprintf(paths[0], PATH_MAX, "%s", a) >= PATH_MAX ||
        snprintf(paths[1], PATH_MAX, "%s", b) >= PATH_MAX)
        return false;
    struct stat first, second;
    char *left = paths[0], *right = paths[1];
    while (stat(left, &first) != 0 || stat(right, &second) != 0) {
        if (strcmp(left, right) == 0)
            return true;
        if (!strchr(left, '/') && !strchr(right, '/'))
            return false;
        if (strcmp(basename(left), basename(right)) != 0)
            return false;
        left = dirname(left);
        right = dirname(right);
    }
    return same_inode(&first, &second);
}

struct search {
    struct stat report;
    bool found;
};

static void look_at(const struct stat *file, void *context)
{
    struct search *search = context;
    search->found |= same_inode(file, &search->report);
}

static void search_path(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        look_at(&status, search);
}

/* An earlier report may well lie in a run's folder. An empty file there may be a damaged shard. */
static void search_run(struct search *search, const char *pattern)
{
    glob_t found;
    bool is_literal = access(pattern, F_OK) == 0;
    if (!is_literal && glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < (is_literal ? 1 : found.gl_pathc); i++) {
        const char *path = is_literal ? pattern : found.gl_pathv[i];
        search_path(search, path);
        if (search->report.st_size == 0)
            files_visit(path, look_at, search);
    }
    if (!is_literal)
        globfree(&found);
}

static void search_flag(struct search *search, const struct flag *flag, void *value)
{
    struct strings words = {0};
    if (flag->kind == FLAG_LIST)
        words = *(const struct strings *)value;
    else if (flag->kind == FLAG_TEXT && *(const char **)value)
        words = (struct strings){.items = value, .count = 1};
    for (size_t i = 0; i < words.count; i++)
        (strings_equal(flag->placeholder, "RUN") ? search_run : search_path)(search,
                                                                             words.items[i]);
}

static bool is_input(const struct stat *report, const struct command_line *line)
{
    struct search search = {.report = *report};
    for (const struct flag_group *group = line->groups; group && group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            if (group->flags != reporting_flags)
                search_flag(&search, flag, (char *)group->values + flag->offset);
    for (size_t i = 0; i < line->operands.count; i++)
        search_run(&search, line->operands.items[i]);
    return search.found;
}

/* In `report --json *.json`, the first job's results have become the flag's value. */
static bool may_be_an_operand(const char *path, const struct command_line *line)
{
    return line->reads_results &&
           (flags_word_is_among(&line->before_operands, path) ||
            flags_word_is_among(&line->guessed, path)) &&
           report_is_a_jobs_results(path);
}

static bool may_replace(enum report_kind kind, const char *path, const struct command_line *line,
                        parity_error *error)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return true;
    if (is_input(&old, line))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--%s %s would replace an input; give the report a file of its own",
                    report_formats[kind].flag, path);
    if (old.st_size == 0)
        return true;
    if (!report_may_replace(path, kind, error))
        return fail_within(error, "--%s ", report_formats[kind].flag);
    return kind != REPORT_JSON || !may_be_an_operand(path, line) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "--json %s would replace the results of a job, which may be meant as an input; "
                "give the report a file of its own, or put the flag after the inputs",
                path);
}

static bool is_device(const char *path)
{
    struct stat status;
    return file_is_stream(path) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* A mistyped flag only marks an old report. It creates none, and its own error stands. */
static bool is_old_report(enum report_kind kind, const char *path, const struct command_line *line)
{
    return !is_device(path) && report_is_of_kind(path, kind) && may_replace(kind, path, line, NULL);
}

bool report_paths_drop_clashes(struct report_paths *paths, const struct command_line *line,
                               parity_error *error)
{
    bool ok = true;
    for (enum report_kind i = 0; i < REPORT_KINDS; i++) {
        const char *path = paths->of[i];
        if (path && flags_word_is_among(&line->guessed, path) && !is_old_report(i, path, line))
            path = paths->of[i] = NULL;
        if (!path || is_device(path))
            continue;
        bool clashes = !may_replace(i, path, line, error);
        for (size_t j = 0; j < i && !clashes; j++)
            if ((clashes = paths->of[j] && same_place(paths->of[j], path)))
                error_set(error, PARITY_BAD_ARGUMENT,
                          "--%s and --%s both name %s; give each report a file of its own",
                          report_formats[j].flag, report_formats[i].flag, path);
        if (clashes)
            paths->of[i] = NULL;
        ok &= !clashes;
    }
    return ok;
}
