/* Flags as text: the help, and commands that repeat a run. */
#include "framework/base/number.h"
#include "runner/cli/flags.h"

#include <inttypes.h>

static void print_flag(const struct flag *flag, FILE *stream)
{
    enum { HELP_COLUMN = 28 };
    int width = flag->letter ? fprintf(stream, "  -%c, --%s", flag->letter, flag->name)
                             : fprintf(stream, "  --%s", flag->name);
    if (flag->placeholder)
        width += fprintf(stream, " %s", flag->placeholder);
    (void)fprintf(stream, "%*s%s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 2, "",
                  flag->help, flag->kind == FLAG_LIST ? " (repeatable)" : "");
}

void flags_print_help(const struct command_line *line, FILE *stream)
{
    (void)fprintf(stream, "Usage: %s %s\n\n%s\n\nFlags:\n", line->program, line->usage,
                  line->about);
    for (const struct flag_group *group = line->groups; group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            print_flag(flag, stream);
    print_flag(&help_flag, stream);
    (void)fprintf(stream, "\nExample:\n  %s\n", line->example);
}

static void append_given(struct text *command, const struct flag *flag, const char *value)
{
    text_format(command, " --%s ", flag->name);
    text_append_shell_word(command, "", value);
}

void flags_append_given(struct text *command, const struct flag *flags, const void *values)
{
    for (const struct flag *flag = flags; flag->name; flag++) {
        const void *value = (const char *)values + flag->offset;
        const struct strings *list = value;
        if (flag->kind == FLAG_SWITCH && *(const bool *)value)
            text_format(command, " --%s", flag->name);
        else if (flag->kind == FLAG_TEXT && *(const char *const *)value)
            append_given(command, flag, *(const char *const *)value);
        else if (flag->kind == FLAG_COUNT && *(const uint64_t *)value)
            text_format(command, " --%s %" PRIu64, flag->name, *(const uint64_t *)value);
        else if (flag->kind == FLAG_NUMBER && *(const double *)value != 0)
            append_given(command, flag, number_exact(*(const double *)value).text);
        for (size_t i = 0; flag->kind == FLAG_LIST && i < list->count; i++)
            append_given(command, flag, list->items[i]);
    }
}
