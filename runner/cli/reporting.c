#include "runner/cli/reporting.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define AT(field) offsetof(struct reporting_options, field)

const struct flag reporting_flags[] = {
    {"junit", "FILE", FLAG_TEXT, AT(paths.of[REPORT_JUNIT]), "write JUnit XML, for CI", 0},
    {"json", "FILE", FLAG_TEXT, AT(paths.of[REPORT_JSON]), "write everything that any report shows",
     0},
    {"html", "FILE", FLAG_TEXT, AT(paths.of[REPORT_HTML]), "write one page with charts, for people",
     0},
    {"markdown", "FILE", FLAG_TEXT, AT(paths.of[REPORT_MARKDOWN]),
     "write a summary for a pull request", 0},
    {"verbose", NULL, FLAG_SWITCH, AT(verbose), "list every tensor", 'v'},
    {0},
};

/* Open MPI gives each rank a pseudo-terminal, wherever its own output goes. This is noted at the
 * start, because a suite then removes the launcher's variables. */
static bool under_open_mpi;

static void do_nothing(int number)
{
    (void)number;
}

void reporting_guard_streams(void)
{
    under_open_mpi = getenv("OMPI_COMM_WORLD_RANK");
    /* Not SIG_IGN, which the programs under test would inherit. */
    (void)sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
                    NULL);
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

struct terminal reporting_terminal(const struct reporting_options *options)
{
    const char *const *paths = options->paths.of;
    struct terminal terminal = terminal_for(stdout);
    terminal.colour &= !under_open_mpi;
    terminal.verbose = options->verbose;
    terminal.full_listing = paths[REPORT_HTML] ? paths[REPORT_HTML] : paths[REPORT_JSON];
    return terminal;
}

static bool write_lone_error(const struct report_paths *paths, const char *name,
                             enum error_kind kind, const char *message, parity_error *error)
{
    struct results results = {0};
    reports_stamp(&results, name, time(NULL));
    struct test_result *test = test_result_create(name, error);
    if (test)
        test_result_set_error(test, kind, "%s", message);
    bool ok = test && results_add(&results, test, error) && reports_write(paths, &results, error);
    results_free(&results);
    return ok;
}

bool reporting_mark_not_run(const struct reporting_options *options, const char *name,
                            parity_error *error)
{
    (void)signal(SIGPIPE, SIG_IGN); /* the reports outlive a reader that has gone away */
    struct report_paths drafts = report_paths_for_drafts(&options->paths);
    return write_lone_error(&drafts, name, ERROR_NOT_RUN,
                            "numparity was stopped before it reached a verdict", error);
}

static void print_error(const parity_error *error)
{
    struct text safe = {0};
    terminal_append_safe(&safe, error->message);
    (void)fflush(stdout);
    (void)fprintf(stderr, "error: %s\n", safe.failed ? "out of memory" : text_string(&safe));
    text_free(&safe);
}

int reporting_give_up(const struct reporting_options *options, const char *name,
                      const parity_error *error)
{
    print_error(error);
    parity_error second;
    if (options && !write_lone_error(&options->paths, name, ERROR_INPUT, error->message, &second) &&
        strcmp(second.message, error->message) != 0)
        print_error(&second);
    return EXIT_NO_VERDICT;
}

bool reporting_print(struct page *page, parity_error *error)
{
    bool is_whole = !page->text.failed;
    if (is_whole)
        (void)fputs(text_string(&page->text), stdout);
    text_free(&page->text);
    return is_whole || fail_no_memory(error);
}

int reporting_finish(const struct reporting_options *options, const struct results *results)
{
    parity_error error;
    bool written = reports_write(&options->paths, results, &error);
    struct terminal terminal = reporting_terminal(options);
    terminal_print_summary(&terminal, results);
    return written ? (int)results_exit_status(results) : reporting_give_up(NULL, NULL, &error);
}

int reporting_flush(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    parity_error error;
    error_set_errno(&error, PARITY_SYSTEM_ERROR, "cannot write to standard output");
    return reporting_give_up(NULL, NULL, &error);
}
