#include "framework/formats/table/outline.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_LINES = 1000, SAMPLE_BYTES = 1 << 20 };

/* Of those that score alike, the first wins. */
static const char SEPARATORS[] = ";\t ,";

/* The first lines, other than comments and empty ones. */
struct sample {
    struct span lines[SAMPLE_LINES];
    uint64_t numbers[SAMPLE_LINES];
    size_t count;
    struct cells cells;
    parity_error *error;
};

static bool take_sample(struct storage *file, struct sample *sample, struct arena *arena)
{
    struct lines lines = {.file = file};
    struct span line;
    bool ok = true;
    for (size_t bytes = 0; sample->count < SAMPLE_LINES &&
                           (bytes < SAMPLE_BYTES || sample->count < 4) &&
                           (ok = lines_next(&lines, &line, sample->error)) && line.start;) {
        if (line_is_comment(line) || !span_trimmed(line).length)
            continue;
        bytes += line.length;
        line.start = arena_substring(arena, line.start, line.length);
        sample->numbers[sample->count] = lines.number;
        sample->lines[sample->count++] = line;
    }
    text_free(&lines.buffer);
    return ok && (!arena->failed || fail_no_memory(sample->error));
}

static bool split(struct sample *sample, size_t line, char separator)
{
    return cells_split(&sample->cells, sample->lines[line], separator, sample->error);
}

/* The cells in the lines of one width that have a number. */
struct score {
    size_t numbers, others;
};

static bool is_better(struct score a, struct score b)
{
    return a.numbers > b.numbers || (a.numbers == b.numbers && a.others < b.others);
}

/* Keeps the width with the best score, if that beats `best`. Prose has numbers too, but few, and in
 * lines of any width. */
static bool try_separator(struct sample *sample, char separator, struct score *best,
                          struct outline *outline)
{
    size_t widths[SAMPLE_LINES];
    struct score scores[SAMPLE_LINES];
    for (size_t i = 0; i < sample->count; i++) {
        const size_t *of_kind = sample->cells.of_kind;
        if (!split(sample, i, separator))
            return false;
        widths[i] = sample->cells.count;
        size_t labelled = outline_count_labelled(outline, &sample->cells);
        scores[i] = (struct score){of_kind[CELL_NUMBER] + labelled,
                                   of_kind[CELL_TEXT] - labelled + of_kind[CELL_GARBLED]};
    }
    for (size_t i = sample->count; i-- > 0;) {
        struct score total = {0};
        size_t rows = 0;
        for (size_t k = 0; k < sample->count; k++) {
            if (widths[k] != widths[i] || !scores[k].numbers)
                continue;
            total.numbers += scores[k].numbers;
            total.others += scores[k].others;
            rows++;
        }
        bool is_table = total.numbers > total.others || 2 * rows >= sample->count;
        if (is_table && is_better(total, *best) && (widths[i] > 1 || separator == ' ')) {
            *best = total;
            outline->separator = separator;
            outline->width = widths[i];
        }
    }
    return true;
}

static bool is_row(const struct sample *sample, const struct outline *outline)
{
    const struct cells *cells = &sample->cells;
    return cells->count == outline->width &&
           (cells->of_kind[CELL_NUMBER] || outline_count_labelled(outline, cells));
}

static enum column_kind column_kind_of(const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        return cell->label_length ? COLUMN_LABELLED : COLUMN_TEXT;
    return cell->kind == CELL_EMPTY ? COLUMN_UNUSED : COLUMN_NUMBERS;
}

/* A column holds numbers if any row has one there. Sets `first` to the first row in the sample. */
static bool classify_columns(struct sample *sample, struct outline *outline, size_t *first)
{
    for (size_t i = sample->count; i-- > 0;) {
        if (!split(sample, i, outline->separator))
            return false;
        if (!is_row(sample, outline))
            continue;
        *first = i;
        for (size_t c = 0; c < outline->width; c++) {
            enum column_kind kind = column_kind_of(&sample->cells.items[c]);
            if (kind > outline->columns[c].kind)
                outline->columns[c].kind = kind;
        }
    }
    return true;
}

/* It names every column that is used, but perhaps for a first one of indices. */
static bool is_header(const struct cells *cells, const struct outline *outline)
{
    if (cells->count > outline->width || cells->of_kind[CELL_NUMBER] || !cells->of_kind[CELL_TEXT])
        return false;
    for (size_t c = 1; c < outline->width; c++)
        if (outline->columns[c].kind != COLUMN_UNUSED &&
            (c >= cells->count || !cells->items[c].text.length))
            return false;
    return true;
}

static void take_header(const struct sample *sample, size_t line, struct outline *outline,
                        struct arena *arena)
{
    outline->header = sample->lines[line].start;
    for (size_t c = 0; c < outline->width; c++) {
        struct span name =
            c < sample->cells.count ? sample->cells.items[c].text : (struct span){"", 0};
        outline->columns[c].name = arena_substring(arena, name.start, name.length);
        if (name.length && outline->columns[c].kind == COLUMN_UNUSED)
            outline->columns[c].kind = COLUMN_NUMBERS;
    }
}

/* Such as one whose numbers are all missing. */
static bool could_be_row(const struct cells *cells, const struct outline *outline)
{
    for (size_t c = 0; c < cells->count && c < outline->width; c++)
        if (cells->items[c].kind == CELL_TEXT && outline->columns[c].kind != COLUMN_TEXT &&
            outline->columns[c].kind != column_kind_of(&cells->items[c]))
            return false;
    return cells->count == outline->width;
}

/* Goes up from the first row with a number. Units may stand below the header. Where spaces part the
 * cells, only brackets tell that from a header below a title of as many words. */
static bool find_header(struct sample *sample, size_t line, struct outline *outline,
                        struct arena *arena)
{
    const struct cells *cells = &sample->cells;
    bool is_open = true;
    for (outline->first_row = sample->numbers[line]; is_open && line-- > 0;) {
        if (!split(sample, line, outline->separator))
            return false;
        if (cells_are_blank(cells))
            continue;
        if (!outline->header && could_be_row(cells, outline)) {
            outline->first_row = sample->numbers[line];
        } else if (is_header(cells, outline)) {
            take_header(sample, line, outline, arena);
            is_open = outline->separator != ' ' ||
                      strspn(outline->columns[outline->width - 1].name, "([");
        } else {
            is_open = outline->separator != ' ' && cells->count == outline->width &&
                      !cells->of_kind[CELL_NUMBER];
        }
    }
    return !arena->failed || fail_no_memory(sample->error);
}

/* Titles such as "nx=64 dt=0.1" must not outweigh a table, so labels count only if there is none.
 */
static bool examine(struct sample *sample, struct outline *outline, struct arena *arena)
{
    struct score best = {0};
    size_t first = 0;
    for (int by_labels = 0; by_labels < 2 && !outline->width; by_labels++) {
        outline->by_labels = by_labels;
        for (const char *separator = SEPARATORS; *separator; separator++)
            if (!try_separator(sample, *separator, &best, outline))
                return false;
    }
    if (!outline->width)
        return true;
    if (!(outline->columns = arena_alloc(arena, outline->width, sizeof *outline->columns)))
        return fail_no_memory(sample->error);
    return classify_columns(sample, outline, &first) && find_header(sample, first, outline, arena);
}

bool outline_find(struct storage *file, struct outline *outline, struct arena *arena,
                  parity_error *error)
{
    struct sample *sample = arena_alloc(arena, 1, sizeof *sample);
    *outline = (struct outline){0};
    if (!sample)
        return fail_no_memory(error);
    sample->error = error;
    bool ok = take_sample(file, sample, arena) && examine(sample, outline, arena);
    free(sample->cells.items);
    return ok;
}
