#include "runner/suite/outside.h"

#include "runner/cases/live_results.h"

enum { DEFAULT_JOIN_TIMEOUT = 60 };

const struct flag outside_flags[] = {
    {"launcher", "NAME", FLAG_TEXT, offsetof(struct outside, launcher),
     "mpirun, srun, torchrun or none (default auto)", 0},
    {"join-timeout", "SECONDS", FLAG_NUMBER, offsetof(struct outside, world.join_timeout),
     "how long a launcher's ranks may take to meet (default 60)", 0},
    {0},
};

/* Which rank this is decides who reports a mistake in the flags, so this one is read first. */
static const char *chosen_launcher(int argc, char **argv)
{
    struct outside early = {0};
    const struct flag_group groups[] = {{outside_flags, &early}, {0}};
    struct command_line line = {.program = argv[0], .groups = groups, .most_operands = SIZE_MAX};
    (void)flags_parse(&line, argc, argv, NULL);
    flags_free(&line);
    return early.launcher;
}

void outside_detect(struct outside *outside, int argc, char **argv)
{
    *outside = (struct outside){.world.join_timeout = DEFAULT_JOIN_TIMEOUT, .argv = argv};
    outside->detected =
        launcher_detect(chosen_launcher(argc, argv), &outside->world.launcher, &outside->error);
    if (outside_is_follower(outside))
        (void)!freopen("/dev/null", "w", stdout);
}

bool outside_is_follower(const struct outside *outside)
{
    return outside->world.launcher.rank > 0;
}

static int follow(const struct world_options *world)
{
    int status;
    parity_error error;
    return world_serve(world, &status, &error) ? status : reporting_give_up(NULL, NULL, &error);
}

/* The reports list every case before the ranks meet, and say why none ran if they do not. */
static bool open_world(const char *name, const struct plan *plan, const struct run_options *options,
                       const struct world_options *world)
{
    struct live_results live;
    parity_error error;
    bool listed = live_results_open(&live, name, plan, options, &error);
    bool joined = listed && world_lead(world, &error);
    if (listed && !joined) {
        for (size_t i = 0; i < live.results.tests.count; i++)
            test_result_set_error(live.results.tests.items[i], ERROR_LAUNCHER, "%s", error.message);
        (void)reports_write(&options->reporting.paths, &live.results, NULL);
    }
    if (!joined)
        reporting_give_up(listed ? NULL : &options->reporting, name, &error);
    results_free(&live.results);
    return joined;
}

static int lead(const char *name, const struct plan *plan, struct run_options options,
                struct outside *outside)
{
    struct text arguments = {0};
    for (char **word = outside->argv; *word; word++)
        text_append_shell_word(&arguments, word == outside->argv ? "" : " ", *word);
    outside->world.arguments = text_string(&arguments);
    const struct launcher *launcher = &outside->world.launcher;
    if (launcher->size > 1) {
        options.jobs = 1; /* every case starts at rank 0 */
        (void)fprintf(stderr, "numparity: using the %d ranks of %s, because of %s\n",
                      launcher->size, launcher->name, launcher->variables);
    }
    int status = open_world(name, plan, &options, &outside->world)
                     ? plan_execute(name, plan, &options)
                     : EXIT_NO_VERDICT;
    world_dismiss(status);
    text_free(&arguments);
    return status;
}

static int run_alone(const char *name, const struct plan *plan, struct run_options *options,
                     const struct outside *outside)
{
    const struct launcher *launcher = &outside->world.launcher;
    if (launcher->ignored_because)
        (void)fprintf(stderr, "numparity: starting its own ranks in spite of %s: %s\n",
                      launcher->variables, launcher->ignored_because);
    if (launcher->ignored_because || outside->launcher)
        launcher_forget();
    return plan_execute(name, plan, options);
}

bool outside_execute(const char *name, const struct plan *plan, struct run_options *options,
                     struct outside *outside, int *status, parity_error *error)
{
    if (!outside->detected)
        return fail(error, outside->error.status, "%s", outside->error.message);
    if (outside->world.join_timeout <= 0)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--join-timeout must be a positive number of seconds");
    outside->world.run_dir = run_options_parent_folder(options);
    if (!outside->world.launcher.name)
        *status = run_alone(name, plan, options, outside);
    else if (outside_is_follower(outside))
        *status = follow(&outside->world);
    else
        *status = lead(name, plan, *options, outside);
    return true;
}
