/* A table of numbers as text. Titles, comments and remarks below it become settings, so that those
 * which differ are listed. Real numbers in titles and remarks may be results, and are compared. */
#include "framework/base/number.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/remarks.h"
#include "framework/formats/spool.h"
#include "framework/formats/table/rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TEXTS = 1000, TITLE_LINES = 4 };

struct reading {
    struct arena arena;
    struct outline outline;
    struct lines lines;
    struct cells cells;
    struct rows rows;
    const char *texts[MOST_TEXTS];
    size_t text_count;
    uint64_t texts_with_numbers; /* other than comments */
    uint64_t remark_line;        /* the first one below a row */
    parity_error *error;
};

static bool keep_text(struct reading *reading, struct span line)
{
    line = span_trimmed(line);
    if (reading->text_count++ < MOST_TEXTS)
        reading->texts[reading->text_count - 1] =
            arena_substring(&reading->arena, line.start, line.length);
    return !reading->arena.failed || fail_no_memory(reading->error);
}

static bool refuse_line(const struct reading *reading)
{
    size_t count = reading->cells.count;
    return fail(reading->error, PARITY_BAD_FILE,
                "line %" PRIu64 " has %zu cell%s, but the table has %zu columns; start it with # "
                "if it is no row, and check that the file is not truncated",
                reading->lines.number, count, count == 1 ? "" : "s", reading->outline.width);
}

static bool is_header(const struct outline *outline, struct span line)
{
    return outline->header && strlen(outline->header) == line.length &&
           memcmp(outline->header, line.start, line.length) == 0;
}

/* Below the first row, a line as wide as the table is one too, unless it is all words. */
static bool is_row(const struct reading *reading)
{
    const struct cells *cells = &reading->cells;
    return reading->lines.number >= reading->outline.first_row &&
           cells->count == reading->outline.width &&
           (cells->of_kind[CELL_TEXT] < cells->count ||
            outline_count_labelled(&reading->outline, cells));
}

static bool has_digit(struct span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (isdigit((unsigned char)line.start[i]))
            return true;
    return false;
}

static bool read_line(struct reading *reading, struct span line)
{
    uint64_t number = reading->lines.number;
    if (line_is_comment(line))
        return keep_text(reading, line);
    if (is_header(&reading->outline, line))
        return true;
    if (!cells_split(&reading->cells, line, reading->outline.separator, reading->error))
        return false;
    if (cells_are_blank(&reading->cells))
        return true;
    if (reading->cells.ends_within_quotes && number >= reading->outline.first_row)
        return fail(reading->error, PARITY_BAD_FILE,
                    "line %" PRIu64 " ends within quotes; keep each cell on one line", number);
    if (!is_row(reading)) {
        reading->texts_with_numbers += has_digit(line);
        if (reading->rows.count && !reading->remark_line)
            reading->remark_line = number;
        return cells_are_mostly_numbers(&reading->cells) ? refuse_line(reading)
                                                         : keep_text(reading, line);
    }
    if (reading->remark_line)
        return fail(reading->error, PARITY_BAD_FILE,
                    "line %" PRIu64 " stands between rows, but is none; start it with #, or give "
                    "each table its own file",
                    reading->remark_line);
    return table_rows_add(&reading->rows, &reading->cells, number, reading->error);
}

/* A log would otherwise pass by the few of its lines that look like rows. */
static bool check_is_no_log(const struct reading *reading)
{
    return reading->texts_with_numbers <= reading->rows.count + TITLE_LINES ||
           fail(reading->error, PARITY_BAD_FILE,
                "%" PRIu64
                " of its lines have numbers but are no rows, as in a log; write the table "
                "to a file of its own, or start those lines with #",
                reading->texts_with_numbers);
}

static bool read_lines(struct reading *reading)
{
    for (struct span line; lines_next(&reading->lines, &line, reading->error);) {
        if (!line.start)
            return check_is_no_log(reading) && table_rows_finish(&reading->rows, reading->error);
        if (!read_line(reading, line))
            return false;
    }
    return false;
}

/* Punctuation may follow it, or a unit if it has a decimal mark: "1.5eV". */
static bool read_real_number(struct span word, double *value)
{
    struct cell cell = {.text = word};
    cell.text.length -= word.length && strchr(".,", word.start[word.length - 1]);
    cell_parse(&cell);
    bool has_unit = cell.kind != CELL_NUMBER;
    if (has_unit) {
        cell.text.length = least_of(cell.text.length, strspn(word.start, "0123456789.+-eE"));
        cell.text.length -= cell.text.length && strchr("eE", word.start[cell.text.length - 1]);
        cell_parse(&cell);
    }
    *value = cell.value;
    return cell.kind == CELL_NUMBER && (has_unit ? cell.mark != 0 : !cell.is_whole);
}

/* Only lines with such numbers are counted, so that another message does not rename them. */
static bool add_real_numbers(struct run *run, size_t *lines, const char *line, char separator,
                             parity_error *error)
{
    const char breaks[] = {' ', '\t', '=', ':', ';', '(', ')', '[', ']', separator, '\0'};
    ARRAY_OF(double) values = {0};
    bool ok = true;
    for (size_t length; ok && *line; line += length ? length : 1) {
        length = strcspn(line, breaks);
        double value;
        if (read_real_number((struct span){line, length}, &value))
            ok = ARRAY_APPEND(&values, value) || fail_no_memory(error);
    }
    if (ok && values.count) {
        const double *kept = arena_copy(&run->arena, values.items, values.count, sizeof *kept);
        run->unnamed = false; /* the table is no longer its only array */
        const char *name = arena_format(&run->arena, ":numbers%zu", ++*lines);
        ok = ((kept && name) || fail_no_memory(error)) &&
             run_add_buffer(run, name, PARITY_F64, &(struct shape){1, {values.count}}, kept, error);
    }
    free(values.items);
    return ok;
}

static bool add_texts(struct run *run, const struct reading *reading)
{
    bool ok = reading->text_count <= MOST_TEXTS ||
              run_warn(run, reading->error, "only its first 1,000 lines of text are compared");
    size_t with_numbers = 0;
    for (size_t i = 0; ok && i < reading->text_count && i < MOST_TEXTS; i++) {
        struct text text = {0};
        const char *line = reading->texts[i];
        text_format(&text, "'%s'", line);
        const char *name = arena_format(&run->arena, ":text%zu", i + 1);
        ok = name ? add_text_setting(run, name, &text, reading->error)
                  : fail_no_memory(reading->error);
        text_free(&text);
        ok = ok && (line_is_comment((struct span){line, strlen(line)}) ||
                    add_real_numbers(run, &with_numbers, line, reading->outline.separator,
                                     reading->error));
    }
    return ok;
}

static bool read_table(struct run *run, struct reading *reading)
{
    struct rows *rows = &reading->rows;
    if (!outline_find(reading->lines.file, &reading->outline, &reading->arena, reading->error))
        return false;
    if (!reading->outline.width)
        return fail(reading->error, PARITY_BAD_FILE, "it changed while it was being read");
    rows->outline = &reading->outline;
    rows->columns = arena_alloc(&reading->arena, reading->outline.width, sizeof *rows->columns);
    rows->labels = arena_alloc(&reading->arena, reading->outline.width, sizeof *rows->labels);
    rows->arena = &reading->arena;
    return (!reading->arena.failed || fail_no_memory(reading->error)) &&
           (rows->spool = spool_create(reading->error)) &&
           run_adopt_storage(run, rows->spool, reading->error) && read_lines(reading) &&
           table_columns_add(run, rows, reading->error) && add_texts(run, reading);
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct reading reading = {.lines.file = source->file, .error = error};
    locale_t previous = number_locale_enter();
    bool ok = read_table(run, &reading);
    number_locale_leave(previous);
    text_free(&reading.lines.buffer);
    text_free(&reading.rows.pending);
    free(reading.cells.items);
    arena_free(&reading.arena);
    return ok;
}

/* Web pages and JSON have numbers too. What breaks a limit is taken, for that limit's message. */
static bool recognises(const struct source *source)
{
    if (!source_is_text(source) || strchr("<{[", source->head[0]))
        return false;
    struct arena arena = {0};
    struct outline outline;
    locale_t previous = number_locale_enter();
    bool is_table = !outline_find(source->file, &outline, &arena, NULL) || outline.width;
    number_locale_leave(previous);
    arena_free(&arena);
    return is_table;
}

const struct format table_format = {"text table", recognises, load, folder_load_named_files};
