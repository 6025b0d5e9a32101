/* Command-line flags, described by tables that also make the help text. */
#ifndef RUNNER_CLI_FLAGS_H
#define RUNNER_CLI_FLAGS_H

#include "framework/base/array.h"
#include "framework/base/text.h"

#include <stdint.h>
#include <stdio.h>

/* What `offset` points at: bool, const char *, struct strings, uint64_t, double. */
enum flag_kind { FLAG_SWITCH, FLAG_TEXT, FLAG_LIST, FLAG_COUNT, FLAG_NUMBER };

struct flag {
    const char *name; /* without the dashes */
    const char *placeholder;
    enum flag_kind kind;
    size_t offset;
    const char *help;
    char letter; /* the short form, or 0 */
};

extern const struct flag help_flag;

/* A table that ends with {0}, and the struct that it fills. */
struct flag_group {
    const struct flag *flags;
    void *values;
};

struct command_line {
    const char *program; /* "numparity compare" */
    const char *usage;   /* what follows the program's name */
    const char *about;
    const char *example;
    const struct flag_group *groups; /* ends with {0} */
    size_t fewest_operands, most_operands;
    bool reads_results; /* its operands are files such as --json writes */

    /* For command_dispatch. `run` need not set the status to EXIT_PARITY. */
    bool (*run)(const struct command_line *line, int *status, parity_error *error);
    const struct reporting_options *reporting; /* NULL if it writes no reports */

    /* Filled by flags_parse. They point into argv. */
    char **argv;
    struct strings operands;
    struct strings before_operands; /* values that are words of their own, before any operand */
    struct strings guessed;         /* values of mistyped flags, stored in the nearest flag */
    bool wants_help;
};

/* Reads argv[1..]. After a mistake it still reads the rest, so that the caller knows which
 * reports to replace. A flag is never guessed from a prefix. */
bool flags_parse(struct command_line *line, int argc, char **argv, parity_error *error);

/* Whether it is that very word of argv, and not merely an equal one. */
bool flags_word_is_among(const struct strings *words, const char *word);

void flags_print_help(const struct command_line *line, FILE *stream);

/* Appends the flags that would give the group these values again, each after a space. */
void flags_append_given(struct text *command, const struct flag *flags, const void *values);

/* Frees the operands and every list. */
void flags_free(struct command_line *line);

#endif
