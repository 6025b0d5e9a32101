#include "runner/suite/close_channel.h"

#include "runner/cases/result_file.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

static const char FOLDER[] = "NUMPARITY_CLOSE_FOLDER", FLAGS[] = "NUMPARITY_CLOSE_FLAGS";
static const char POLICY[] = "NUMPARITY_CLOSE_POLICY", PREFIX[] = "close-";

enum { MOST_KEPT = 1000 };

bool close_channel_open(const struct job *job, parity_error *error)
{
    const struct judging_options *options = &job->options->judging;
    char policy[PATH_MAX] = "";
    if (options->request.policy_path && !realpath(options->request.policy_path, policy))
        policy[0] = '\0';
    struct text flags = {0};
    text_append(&flags, "suite");
    flags_append_given(&flags, judging_flags, options);
    bool ok = !flags.failed && setenv(FOLDER, job->folder, 1) == 0 &&
              setenv(FLAGS, text_string(&flags), 1) == 0 && setenv(POLICY, policy, 1) == 0;
    text_free(&flags);
    return ok || fail_no_memory(error);
}

static struct judging_options worker_options;
static parity_error worker_failure;

static void read_flags(void)
{
    /* These last as long as the process, as the options do that point into them. */
    static wordexp_t words;
    static const struct flag_group groups[] = {{judging_flags, &worker_options}, {0}};
    static struct command_line line = {.program = "suite", .usage = "", .groups = groups};
    const char *flags = getenv(FLAGS);
    if (!flags)
        return;
    if (wordexp(flags, &words, WRDE_NOCMD) != 0)
        error_set(&worker_failure, PARITY_BAD_ARGUMENT, "cannot read %s; unset it", FLAGS);
    else
        (void)flags_parse(&line, (int)words.we_wordc, words.we_wordv, &worker_failure);
}

bool close_channel_options(struct judging_options *options, parity_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_flags);
    /* Reports name the policy as it was typed, unless the test has changed its folder. */
    *options = worker_options;
    const char *typed = options->request.policy_path, *absolute = getenv(POLICY);
    char now[PATH_MAX];
    if (typed && absolute && *absolute && (!realpath(typed, now) || strcmp(now, absolute) != 0))
        options->request.policy_path = absolute;
    return worker_failure.status == PARITY_OK ||
           fail(error, worker_failure.status, "%s", worker_failure.message);
}

bool close_channel_send(struct test_result *comparison, parity_error *error)
{
    static atomic_size_t sent, sent_by_status[VERDICT_SKIP + 1];
    const char *folder = getenv(FOLDER);
    if (!folder || atomic_fetch_add(&sent_by_status[comparison->status], 1) >= MOST_KEPT)
        return true;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s%010ld-%06zu.json", folder, PREFIX, (long)getpid(),
                   atomic_fetch_add(&sent, 1));
    return test_result_save(comparison, path, error);
}

/* The result borrows from the comparison, which therefore lives until the job's process ends. */
static void add_comparison(struct test_result *result, const struct test_result *comparison)
{
    if (comparison->status == VERDICT_ERROR && result->status != VERDICT_ERROR)
        test_result_set_error(result, comparison->error_kind, "%s", comparison->message);
    if (comparison->status == VERDICT_FAIL && !result->diagnosis.kind)
        result->diagnosis = comparison->diagnosis;
    for (size_t i = 0; i < comparison->tensors.count; i++)
        result->arena.failed |= !ARRAY_APPEND(&result->tensors, comparison->tensors.items[i]);
    result->ordered = true;
    result->arena.failed |= !hardware_update(&result->hardware, &comparison->hardware, NULL);
    lines_add_all(&result->warnings, &result->arena, &comparison->warnings);
    lines_add_all(&result->notes, &result->arena, &comparison->notes);
    lines_add_all(&result->matched_rules, &result->arena, &comparison->matched_rules);
}

static int is_comparison(const struct dirent *entry)
{
    return string_starts_with(entry->d_name, PREFIX) && string_ends_with(entry->d_name, ".json");
}

void close_channel_collect(const struct job *job, bool asserted, struct test_result *result)
{
    struct dirent **entries = NULL;
    int count = scandir(job->folder, &entries, is_comparison, alphasort);
    parity_error error;
    bool ok = count >= 0 || fail_errno(&error, PARITY_SYSTEM_ERROR, "cannot read %s", job->folder);
    for (int i = 0; i < count; i++) {
        char path[sizeof job->folder + sizeof entries[i]->d_name];
        (void)snprintf(path, sizeof path, "%s/%s", job->folder, entries[i]->d_name);
        const struct test_result *comparison = ok ? test_result_load(path, &error) : NULL;
        if ((ok = comparison != NULL))
            add_comparison(result, comparison);
        free(entries[i]);
    }
    free(entries);
    if (!ok) {
        test_result_set_error(result, ERROR_SYSTEM, "%s", error.message);
    } else if (result->status == VERDICT_PASS && count > 0 && !asserted) {
        result->status = VERDICT_SKIP;
        result->message = "the policy ignores every tensor that the test compares";
    }
}
