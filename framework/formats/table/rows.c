#include "framework/formats/table/rows.h"

#include "framework/base/hash.h"
#include "framework/formats/spool.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_PENDING = 256 << 10, LONGEST_SHOWN = 40 };

void printing_merge(struct printing *printing, const struct printing *more)
{
    if (more->numbers && (!printing->numbers || more->last_place < printing->last_place))
        printing->last_place = more->last_place;
    printing->digits = more->digits > printing->digits ? more->digits : printing->digits;
    printing->numbers += more->numbers;
    printing->has_fractions |= more->has_fractions;
    printing->has_long_integers |= more->has_long_integers;
}

static void note_line(uint64_t *first, uint64_t line, bool applies)
{
    if (applies && !*first)
        *first = line;
}

/* As in 1,234, but not in 0,234 or 1234,567. */
static bool may_group_thousands(const struct cell *cell)
{
    size_t sign = strchr("+-", *cell->text.start) != NULL, length = cell->text.length - sign;
    return length >= 5 && length <= 7 && cell->text.start[sign] != '0' &&
           cell->text.start[cell->text.length - 4] == ',' && cell->last_place == -3;
}

static void note_number(struct rows *rows, const struct cell *cell, size_t column, uint64_t line)
{
    note_line(&rows->point_line, line, cell->mark == '.');
    note_line(&rows->comma_line, line, cell->mark == ',');
    note_line(&rows->sure_comma_line, line, cell->mark == ',' && !may_group_thousands(cell));
    note_line(&rows->cut_line, line,
              column == 1 && cell->is_whole && cell->text.length > 1 && *cell->text.start == '0');
    if (isfinite(cell->value))
        printing_merge(
            &rows->columns[column],
            &(struct printing){1, cell->digits, cell->last_place, !cell->is_whole,
                               .has_long_integers = cell->is_whole && fabs(cell->value) >= 0x1p53});
}

static bool refuse_cell(const struct rows *rows, const struct cell *cell, size_t column,
                        uint64_t line, parity_error *error)
{
    const char *remedy =
        memchr(cell->text.start, '*', cell->text.length)
            ? "Fortran prints stars for a number that does not fit; widen the format"
        : cell->kind == CELL_GARBLED
            ? "print numbers within the range of a double, apart, and without thousands' marks"
        : rows->outline->columns[column].kind == COLUMN_UNUSED
            ? "that column is empty in the first rows, so it needs a name in a header"
        : rows->count ? "print a number there, or leave the cell empty"
                      : "correct it, start a title with #, or give a header no numbers as names";
    int shown = cell->text.length < LONGEST_SHOWN ? (int)cell->text.length : LONGEST_SHOWN;
    return fail(error, PARITY_BAD_FILE,
                "line %" PRIu64 ", column %zu: cannot read '%.*s' as a "
                "number; %s",
                line, column + 1, shown, cell->text.start, remedy);
}

static bool flush(struct rows *rows, parity_error *error)
{
    struct text *pending = &rows->pending;
    bool ok = pending->failed ? fail_no_memory(error)
                              : spool_write(rows->spool, rows->spool->size, pending->bytes,
                                            pending->length, error);
    pending->length = 0;
    return ok;
}

static bool add_cell(struct rows *rows, const struct cell *cell, size_t column, uint64_t line,
                     parity_error *error)
{
    union {
        double number;
        uint64_t hash;
        char bytes[sizeof(double)];
    } element = {EMPTY_CELL};
    if (rows->outline->columns[column].kind == COLUMN_UNUSED)
        return cell->kind == CELL_EMPTY || refuse_cell(rows, cell, column, line, error);
    if (rows->outline->columns[column].kind == COLUMN_TEXT) {
        element.hash = hash_bytes(0, cell->text.start, cell->text.length);
    } else if (cell->kind == CELL_NUMBER) {
        element.number = cell->value;
        note_number(rows, cell, column, line);
    } else if (cell->kind != CELL_EMPTY) {
        return refuse_cell(rows, cell, column, line, error);
    }
    text_append_bytes(&rows->pending, element.bytes, sizeof element);
    return true;
}

static bool add_labelled(struct rows *rows, const struct cell *cell, size_t column, uint64_t line,
                         parity_error *error)
{
    struct span label = span_trimmed((struct span){cell->text.start, cell->label_length});
    struct labels *labels = &rows->labels[column];
    if (label.length && !labels->first &&
        !(labels->first = arena_substring(rows->arena, label.start, label.length)))
        return fail_no_memory(error);
    labels->vary |= label.length && (strlen(labels->first) != label.length ||
                                     memcmp(labels->first, label.start, label.length) != 0);
    struct cell number = cell->label_length ? cell_after_label(cell) : *cell;
    if (!add_cell(rows, &number, column, line, error))
        return false;
    labels->vary |= !label.length && number.kind != CELL_EMPTY;
    uint64_t hash = hash_bytes(0, label.start, label.length);
    text_append_bytes(&rows->pending, (const char *)&hash, sizeof hash);
    return true;
}

bool table_rows_add(struct rows *rows, const struct cells *cells, uint64_t line,
                    parity_error *error)
{
    for (size_t column = 0; column < cells->count; column++) {
        bool has_labels = rows->outline->columns[column].kind == COLUMN_LABELLED;
        if (!(has_labels ? add_labelled : add_cell)(rows, &cells->items[column], column, line,
                                                    error))
            return false;
    }
    rows->count++;
    return rows->pending.length < MOST_PENDING || flush(rows, error);
}

bool table_rows_finish(struct rows *rows, parity_error *error)
{
    const struct outline *outline = rows->outline;
    if (rows->comma_line && rows->point_line)
        return fail(error, PARITY_BAD_FILE,
                    "line %" PRIu64 " has a number with a comma, and line %" PRIu64
                    " one with a point; print decimal points, and no thousands' marks",
                    rows->comma_line, rows->point_line);
    if (rows->comma_line && !rows->sure_comma_line)
        return fail(error, PARITY_BAD_FILE,
                    "line %" PRIu64 ": a comma before three digits may mark decimals or thousands; "
                    "print decimal points, and no thousands' marks",
                    rows->comma_line);
    if (rows->cut_line && outline->separator == ',' && outline->width == 2 && !outline->header &&
        !rows->point_line)
        return fail(error, PARITY_BAD_FILE,
                    "line %" PRIu64 ": the comma may part two columns or mark decimals; print "
                    "decimal points, or name both columns in a header",
                    rows->cut_line);
    return flush(rows, error);
}
