#include "framework/base/spelling.h"
#include "framework/tensor/window.h"
#include "runner/command/commands.h"

#include <string.h>

static const struct {
    const char *name;
    struct command_line *line;
    const char *summary;
} commands[] = {
    {"compare", &command_compare, "judge one run against another"},
    {"run", &command_run, "run commands, and judge what they write"},
    {"report", &command_report, "merge results, and render them again"},
    {"inspect", &command_inspect, "list the tensors of a run"},
    {"digest", &command_digest, "write a run in kilobytes, to compare with later"},
    {"tune", &command_tune, "propose overrides for hardware on which tests fail"},
    {"audit", &command_audit, "list the faults that a policy would miss"},
    {"explain", &command_explain, "say which rule applies to a tensor, and why"},
    {"hardware", &command_hardware, "print what overrides can ask about this machine"},
};

static void print_help(FILE *stream)
{
    (void)fputs("Usage: numparity COMMAND [ARGUMENTS]\n"
                "       numparity --version\n\n"
                "Says whether two runs of a computation differ by rounding or by a bug.\n\n",
                stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        (void)fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    (void)fputs("\nExit status: 0 parity holds, 1 it does not, 2 no verdict.\n"
                "numparity COMMAND --help gives a command's flags and an example.\n",
                stream);
}

/* An earlier run's report must not outlive the mistake. To a command that writes none, though, the
 * file after --json could only have been an input. */
static int refuse_command(int argc, char **argv, const char *nearest)
{
    parity_error error;
    if (nearest)
        error_set(&error, PARITY_BAD_ARGUMENT, "unknown command '%s'; did you mean '%s'?", argv[1],
                  nearest);
    else
        error_set(&error, PARITY_BAD_ARGUMENT, "unknown command '%s'; see numparity --help",
                  argv[1]);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strings_equal(nearest, commands[i].name) && !commands[i].line->reporting)
            return reporting_give_up(NULL, NULL, &error);
    return command_refuse(argc, argv, strings_equal(nearest, "report"), &error);
}

static int run_command(int argc, char **argv)
{
    struct spelling typed = {.word = argv[1]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return command_dispatch(commands[i].line, argc - 1, argv + 1);
        spelling_offer(&typed, commands[i].name);
    }
    return refuse_command(argc, argv, typed.nearest);
}

int main(int argc, char **argv)
{
    reporting_guard_streams();
    window_allow_mapping();
    int status = argc < 2 ? EXIT_NO_VERDICT : EXIT_PARITY;
    if (argc < 2)
        print_help(stderr);
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        print_version();
    else
        status = run_command(argc, argv);
    return reporting_flush(status);
}
