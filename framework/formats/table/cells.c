#include "framework/formats/table/cells.h"

#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\x1a';
}

struct span span_trimmed(struct span span)
{
    for (; span.length && is_blank(*span.start); span.length--)
        span.start++;
    while (span.length && is_blank(span.start[span.length - 1]))
        span.length--;
    return span;
}

/* A spreadsheet writes these in place of a number. */
static bool starts_with_failed_cell(struct span line)
{
    static const char *const words[] = {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (line.length >= strlen(words[i]) && memcmp(line.start, words[i], strlen(words[i])) == 0)
            return true;
    return false;
}

bool line_is_comment(struct span line)
{
    line = span_trimmed(line);
    return line.length &&
           (strchr("#%!", *line.start) || (line.length > 1 && strncmp(line.start, "//", 2) == 0)) &&
           !starts_with_failed_cell(line);
}

static bool separates(char c, char separator)
{
    return separator == ' ' ? is_blank(c) : c == separator;
}

/* Returns where it ends. A separator within quotes is text. */
static const char *cut_cell(const char *at, const char *end, char separator, struct span *text,
                            bool *is_open)
{
    while (at < end && is_blank(*at) && (separator == ' ' || *at != separator))
        at++;
    const char *start = at;
    bool has_quotes = at < end && *at == '"', is_within = false;
    for (; at < end && (is_within || !separates(*at, separator)); at++)
        is_within ^= has_quotes && *at == '"';
    *is_open = is_within;
    *text = span_trimmed((struct span){start, (size_t)(at - start)});
    if (has_quotes && text->length > 1 && text->start[text->length - 1] == '"')
        *text = span_trimmed((struct span){text->start + 1, text->length - 2});
    return at;
}

struct cell cell_after_label(const struct cell *cell)
{
    size_t skipped = cell->label_length + 1;
    struct cell rest = {.text = span_trimmed((struct span){cell->text.start + skipped,
                                                           cell->text.length - skipped})};
    cell_parse(&rest);
    return rest;
}

/* Fortran prints stars for a number that does not fit. */
static void find_label(struct cell *cell)
{
    const char *sign = memchr(cell->text.start, '=', cell->text.length);
    if (!sign)
        return;
    cell->label_length = (size_t)(sign - cell->text.start);
    struct cell rest = cell_after_label(cell);
    if (rest.kind != CELL_NUMBER && (rest.kind != CELL_GARBLED || *rest.text.start != '*'))
        cell->label_length = 0;
}

/* A number of fixed width has blanks before it or not, by its size and sign: "Norm= 2.5". */
static const char *take_padded_number(struct cell *cell, const char *at, const char *end)
{
    struct span next;
    const char *after = cut_cell(at, end, ' ', &next, &(bool){false});
    struct cell both = {.text = {cell->text.start, (size_t)(after - cell->text.start)}, CELL_TEXT};
    find_label(&both);
    if (!both.label_length)
        return at;
    *cell = both;
    return after;
}

bool cells_split(struct cells *cells, struct span line, char separator, parity_error *error)
{
    cells->count = cells->labelled = 0;
    memset(cells->of_kind, 0, sizeof cells->of_kind);
    line = separator == ' ' ? span_trimmed(line) : line;
    for (const char *at = line.start, *end = at + line.length;; at++) {
        if (cells->count == MOST_COLUMNS)
            return fail(error, PARITY_BAD_FILE, "a line has more than 262,144 cells; divide it");
        struct cell *cell = ARRAY_PUSH(cells);
        if (!cell)
            return fail_no_memory(error);
        at = cut_cell(at, end, separator, &cell->text, &cells->ends_within_quotes);
        cell_parse(cell);
        if (cell->kind == CELL_TEXT && separator == ' ' && at[-1] == '=')
            at = take_padded_number(cell, at, end);
        else if (cell->kind == CELL_TEXT)
            find_label(cell);
        cells->labelled += cell->label_length > 0;
        cells->of_kind[cell->kind]++;
        if (at == end)
            return true;
    }
}
