/* How a table is laid out, as its first lines show. Every later line must then fit. */
#ifndef FRAMEWORK_FORMATS_TABLE_OUTLINE_H
#define FRAMEWORK_FORMATS_TABLE_OUTLINE_H

#include "framework/formats/table/cells.h"

/* Of the kinds of a column's cells, the last one counts. */
enum column_kind { COLUMN_UNUSED, COLUMN_LABELLED, COLUMN_TEXT, COLUMN_NUMBERS };

struct column {
    const char *name; /* NULL without a header; may be empty */
    enum column_kind kind;
};

struct outline {
    char separator;
    size_t width; /* 0 if the text holds no table */
    struct column *columns;
    uint64_t first_row; /* the number of its line */
    const char *header; /* the whole line; NULL if there is none */
    bool by_labels;     /* it is a table only if numbers with labels count */
};

/* Call it in the C locale. */
bool outline_find(struct storage *file, struct outline *outline, struct arena *arena,
                  parity_error *error);

/* Of a line that is no comment. One with nothing but separators is empty. */
static inline bool cells_are_blank(const struct cells *cells)
{
    for (size_t i = 0; i < cells->count; i++)
        if (cells->items[i].text.length)
            return false;
    return true;
}

/* Those that make a line a row. */
static inline size_t outline_count_labelled(const struct outline *outline,
                                            const struct cells *cells)
{
    return outline->by_labels ? cells->labelled : 0;
}

/* Whether they are more than a title or a remark with a number in it. */
static inline bool cells_are_mostly_numbers(const struct cells *cells)
{
    return cells->of_kind[CELL_NUMBER] + cells->of_kind[CELL_GARBLED] > cells->of_kind[CELL_TEXT];
}

#endif
