/* main() of every suite. */
#include "fixtures/process/affinity.h"
#include "framework/base/number.h"
#include "framework/tensor/window.h"
#include "runner/cli/dispatch.h"
#include "runner/suite/ordinary.h"
#include "runner/suite/outside.h"
#include "runner/suite/registry.h"
#include "runner/suite/selection.h"

#include <numparity/suite.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct suite_options {
    struct run_options run;
    struct selection selection;
    struct outside outside;
    bool list, version;
} options;

static const struct flag suite_flags[] = {
    {"list", NULL, FLAG_SWITCH, offsetof(struct suite_options, list),
     "print the id of each case, and run nothing", 'l'},
    {"version", NULL, FLAG_SWITCH, offsetof(struct suite_options, version),
     "print numparity's version", 0},
    {0},
};

static bool plan_suite(struct plan *plan, const struct criterion_test_set *ordinary,
                       parity_error *error)
{
    const parity_test *tests;
    size_t count;
    if (!registry_tests(&tests, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!plan_add_test(plan, &tests[i], error))
            return false;
    return ordinary_plan(plan, ordinary, error);
}

static bool add_repeat_commands(struct plan *plan, const char *program, parity_error *error)
{
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct text command = {0};
        text_append_shell_word(&command, "", program);
        text_append_shell_word(&command, " --filter ", plan->cases.items[i].id);
        plan->cases.items[i].repeat_start = text_move_to_arena(&command, &plan->arena);
    }
    return !plan->arena.failed || fail_no_memory(error);
}

static void list_cases(const struct plan *plan, bool with_tags)
{
    for (size_t i = 0; i < plan->cases.count; i++) {
        const struct planned_case *planned = &plan->cases.items[i];
        if (with_tags && planned->tags)
            printf("%s\t%s\n", planned->id, planned->tags);
        else
            puts(planned->id);
    }
}

static bool run_suite(const struct command_line *line, int *status, parity_error *error)
{
    if (options.version) {
        print_version();
        return true;
    }
    struct criterion_test_set *ordinary = criterion_initialize();
    (void)signal(SIGTERM, SIG_DFL); /* Criterion's handler exits with 1, which means a mismatch */
    struct plan plan = {0};
    bool ok = run_options_check(&options.run, error) && plan_suite(&plan, ordinary, error) &&
              selection_apply(&options.selection, &plan, error) &&
              add_repeat_commands(&plan, line->program, error);
    if (ok && options.list)
        list_cases(&plan, options.run.reporting.verbose);
    else if (ok)
        ok = outside_execute(basename(line->program), &plan, &options.run, &options.outside, status,
                             error);
    plan_free(&plan);
    criterion_finalize(ordinary);
    return ok;
}

/* Help and mistakes are left to rank 0: a launcher might kill it if this rank failed first. */
static int follow_command_line(struct command_line *line, int argc, char **argv)
{
    int status = EXIT_PARITY;
    parity_error mistake;
    if (flags_parse(line, argc, argv, NULL) && !line->wants_help)
        (void)run_suite(line, &status, &mistake);
    flags_free(line);
    return status;
}

static int run_command_line(int argc, char **argv)
{
    reporting_guard_streams();
    window_allow_mapping();
    options = (struct suite_options){.run = {RUN_DEFAULTS}};
    outside_detect(&options.outside, argc, argv);
    const struct flag_group groups[] = {{suite_flags, &options},
                                        {selection_flags, &options.selection},
                                        {judging_flags, &options.run.judging},
                                        {opening_flags, &options.run.judging.inputs},
                                        {align_flags, &options.run.judging.inputs},
                                        {reporting_flags, &options.run.reporting},
                                        {run_flags, &options.run},
                                        {golden_flags, &options.run},
                                        {outside_flags, &options.outside},
                                        {0}};
    char example[512];
    (void)snprintf(example, sizeof example, "%s --filter '*/dp=2' --junit parity.xml", argv[0]);
    struct command_line line = {
        .program = argv[0],
        .usage = "[FLAGS]",
        .about = "Runs each test's baseline, then each of its layouts, and judges them.\n"
                 "Exit status: 0 parity holds, 1 it does not, 2 no verdict.",
        .example = example,
        .groups = groups,
        .reporting = &options.run.reporting,
        .run = run_suite,
    };
    if (outside_is_follower(&options.outside))
        return follow_command_line(&line, argc, argv);
    return reporting_flush(command_dispatch(&line, argc, argv));
}

/* What running a suite changes, and a main() of the user's own gets back. */
struct process_settings {
    struct sigaction actions[NSIG];
    sigset_t blocked;
    cpu_set_t cpus;
    locale_t locale;
};

static void save_settings(struct process_settings *settings)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &settings->actions[number]);
    sigprocmask(SIG_SETMASK, NULL, &settings->blocked);
    sched_getaffinity(0, sizeof settings->cpus, &settings->cpus);
    /* Criterion takes the user's locale. Test code, which runs in new processes, may have it. */
    settings->locale = number_locale_enter();
}

static void restore_settings(const struct process_settings *settings)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &settings->actions[number], NULL);
    sigprocmask(SIG_SETMASK, &settings->blocked, NULL);
    sched_setaffinity(0, sizeof settings->cpus, &settings->cpus);
    number_locale_leave(settings->locale);
}

PARITY_API int main(int argc, char **argv);

/* Criterion starts a test by writing a jump over the main() that the dynamic linker finds. That is
 * the one below if the program hides its own, as -fvisibility=hidden does. */
static bool missed_criterions_jump(void)
{
    static bool was_asked;
    bool is_first = !was_asked;
    was_asked = true;
    return is_first && getenv("BXFI_MAP");
}

int(parity_main)(int argc, char **argv)
{
    registry_mark_read();
    int (*volatile overwritten)(int, char **) = main;
    if (missed_criterions_jump())
        exit(overwritten(argc, argv));
    if (rank_was_requested())
        exit(rank_main(registry_find_workload));
    struct process_settings before = {0};
    save_settings(&before);
    cpu_set_t unbound = affinity_of_process();
    sched_setaffinity(0, sizeof unbound, &unbound);
    int status = run_command_line(argc, argv);
    restore_settings(&before);
    return status;
}

PARITY_API int main(int argc, char **argv)
{
    return parity_main(argc, argv);
}
