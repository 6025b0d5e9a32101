#include "runner/cli/flags.h"

#include "framework/base/number.h"
#include "framework/base/spelling.h"
#include "framework/base/text.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 128, OPERAND = 1, FIRST_LONG = 256 };

const struct flag help_flag = {"help", NULL, FLAG_SWITCH, 0, "show this text", 'h'};

/* The tables of a command line in getopt_long's form. Flag i has the code FIRST_LONG + i. */
struct parser {
    struct command_line *line;
    struct known_flag {
        const struct flag *flag;
        void *target;
    } known[MOST_FLAGS];
    size_t count;
    struct option options[MOST_FLAGS + 1];
    char letters[3 * 128];
};

static bool push(struct strings *list, const char *word, parity_error *error)
{
    return ARRAY_APPEND(list, word) || fail_no_memory(error);
}

bool flags_word_is_among(const struct strings *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (words->items[i] == word)
            return true;
    return false;
}

static bool store(const struct command_line *line, const struct known_flag *known,
                  const char *value, parity_error *error)
{
    const struct flag *flag = known->flag;
    void *target = known->target;
    if (flag->kind != FLAG_SWITCH && (!value || !*value))
        return fail(error, PARITY_BAD_ARGUMENT, "--%s needs a value: --%s %s", flag->name,
                    flag->name, flag->placeholder);
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)target = true;
        return !value || fail(error, PARITY_BAD_ARGUMENT, "--%s takes no value", flag->name);
    case FLAG_TEXT:
        if (*(const char **)target && !flags_word_is_among(&line->guessed, *(const char **)target))
            return fail(error, PARITY_BAD_ARGUMENT, "--%s is given twice; keep one", flag->name);
        *(const char **)target = value;
        return true;
    case FLAG_LIST:
        return push(target, value, error);
    case FLAG_COUNT:
        return number_parse_count(value, target) ||
               fail(error, PARITY_BAD_ARGUMENT, "--%s needs a whole number, not '%s'", flag->name,
                    value);
    case FLAG_NUMBER:
        return number_parse(value, target) ||
               fail(error, PARITY_BAD_ARGUMENT, "--%s needs a number such as 1.5, not '%s'",
                    flag->name, value);
    }
    return false;
}

static void add_flag(struct parser *parser, const struct flag *flag, void *target)
{
    if (parser->count == MOST_FLAGS)
        return;
    int has_value = flag->kind == FLAG_SWITCH ? optional_argument : required_argument;
    parser->options[parser->count] =
        (struct option){flag->name, has_value, NULL, FIRST_LONG + (int)parser->count};
    parser->known[parser->count++] = (struct known_flag){flag, target};
}

static const struct known_flag *find_code(const struct parser *parser, int code)
{
    for (size_t i = 0; code && i < parser->count; i++)
        if (code == parser->options[i].val || code == parser->known[i].flag->letter)
            return &parser->known[i];
    return NULL;
}

/* Every letter takes the rest of its word, so that -html is one mistake and not four flags. */
static void prepare(struct parser *parser)
{
    struct command_line *line = parser->line;
    for (const struct flag_group *group = line->groups; group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            add_flag(parser, flag, (char *)group->values + flag->offset);
    add_flag(parser, &help_flag, &line->wants_help);
    char *end = stpcpy(parser->letters, "-:");
    for (int letter = '0'; letter <= 'z'; letter++) {
        if (!isalnum(letter))
            continue;
        const struct known_flag *known = find_code(parser, letter);
        *end++ = (char)letter;
        end = stpcpy(end, known && known->flag->kind != FLAG_SWITCH ? ":" : "::");
    }
}

/* getopt_long also takes any unique prefix, which a later flag could give another meaning. */
static bool is_spelled_out(const struct flag *flag, const char *word)
{
    return word[1] == '-' ? strcspn(word + 2, "=") == strlen(flag->name)
                          : word[1] == flag->letter && (flag->kind != FLAG_SWITCH || !word[2]);
}

static const struct known_flag *find_nearest(const struct parser *parser, const char *word)
{
    char name[64];
    const char *bare = word + strspn(word, "-");
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    struct spelling typed = {.word = name};
    for (size_t i = 0; i < parser->count; i++)
        spelling_offer(&typed, parser->known[i].flag->name);
    for (size_t i = 0; i < parser->count; i++)
        if (typed.nearest == parser->known[i].flag->name)
            return &parser->known[i];
    return NULL;
}

/* The line is refused anyway. The guess only tells which earlier report is now out of date. */
static void guess_value(struct command_line *line, const char **target, const char *word,
                        const char *next)
{
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : next && *next != '-' ? next : NULL;
    if (!value || *target || !push(&line->guessed, value, NULL))
        return;
    *target = value;
    optind += !equals;
}

static bool refuse_unknown(const struct parser *parser, const char *word, const char *next,
                           parity_error *error)
{
    const struct known_flag *nearest = find_nearest(parser, word);
    if (!nearest)
        return fail(error, PARITY_BAD_ARGUMENT, "unknown flag %s; see %s --help", word,
                    parser->line->program);
    if (nearest->flag->kind == FLAG_TEXT)
        guess_value(parser->line, nearest->target, word, next);
    return fail(error, PARITY_BAD_ARGUMENT, "unknown flag %s; did you mean --%s?", word,
                nearest->flag->name);
}

/* getopt_long has read words[0], and perhaps words[1], as this code. */
static bool read_flag(const struct parser *parser, int code, char *const *words,
                      parity_error *error)
{
    struct command_line *line = parser->line;
    const struct known_flag *known = find_code(parser, code == ':' ? optopt : code);
    const char *value = code == ':' ? NULL : optarg;
    bool exact = known && is_spelled_out(known->flag, words[0]);
    if (value && value == words[1] && (!exact || string_starts_with(value, "--"))) {
        optind--;
        value = NULL;
    }
    if (!exact)
        return refuse_unknown(parser, words[0], code == '?' && words[0][1] != '-' ? NULL : words[1],
                              error);
    bool leads = value && value == words[1] && !line->operands.count;
    return (!leads || push(&line->before_operands, value, error)) &&
           store(line, known, value, error);
}

static bool check_operands(const struct command_line *line, parity_error *error)
{
    if (line->operands.count > line->most_operands)
        return fail(error, PARITY_BAD_ARGUMENT, "unexpected argument '%s'; usage: %s %s",
                    line->operands.items[line->most_operands], line->program, line->usage);
    if (line->operands.count < line->fewest_operands && !line->wants_help)
        return fail(error, PARITY_BAD_ARGUMENT, "an argument is missing; usage: %s %s",
                    line->program, line->usage);
    return true;
}

bool flags_parse(struct command_line *line, int argc, char **argv, parity_error *error)
{
    struct parser parser = {.line = line};
    prepare(&parser);
    line->argv = argv;
    bool ok = true;
    optind = 0; /* starts afresh */
    for (int at = 1, code;
         (code = getopt_long(argc, argv, parser.letters, parser.options, NULL)) != -1; at = optind)
        ok &= code == OPERAND ? push(&line->operands, optarg, ok ? error : NULL)
                              : read_flag(&parser, code, argv + at, ok ? error : NULL);
    for (; optind < argc; optind++)
        ok &= push(&line->operands, argv[optind], ok ? error : NULL);
    return ok && check_operands(line, error);
}

void flags_free(struct command_line *line)
{
    for (const struct flag_group *group = line->groups; group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            if (flag->kind == FLAG_LIST)
                free(((struct strings *)((char *)group->values + flag->offset))->items);
    free(line->operands.items);
    free(line->before_operands.items);
    free(line->guessed.items);
}
