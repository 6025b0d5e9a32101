#include "runner/cli/dispatch.h"

#include <string.h>

int command_dispatch(struct command_line *line, int argc, char **argv)
{
    parity_error error;
    int status = EXIT_PARITY;
    bool ok = flags_parse(line, argc, argv, &error);
    struct reporting_options harmless =
        line->reporting ? *line->reporting : (struct reporting_options){0};
    ok &= report_paths_drop_clashes(&harmless.paths, line, &error);
    if (ok && line->wants_help)
        flags_print_help(line, stdout);
    else if (!ok || !line->run(line, &status, &error))
        status = reporting_give_up(&harmless, basename(argv[0]), &error);
    flags_free(line);
    return status;
}

int command_refuse(int argc, char **argv, bool reads_results, const parity_error *error)
{
    struct reporting_options options = {0};
    const struct flag_group groups[] = {{reporting_flags, &options}, {0}};
    struct command_line line = {.program = argv[0],
                                .groups = groups,
                                .most_operands = SIZE_MAX,
                                .reads_results = reads_results};
    /* A mistyped command's name is no operand. */
    int skipped = argv[1][0] != '-';
    (void)flags_parse(&line, argc - skipped, argv + skipped, NULL);
    (void)report_paths_drop_clashes(&options.paths, &line, NULL);
    flags_free(&line);
    return reporting_give_up(&options, basename(argv[0]), error);
}

void print_version(void)
{
    printf("numparity %s\n", parity_version());
}
