/* Turns a table's rows into elements of 8 bytes: a number's double, or a text's hash. A number
 * with a label gives both. */
#ifndef FRAMEWORK_FORMATS_TABLE_ROWS_H
#define FRAMEWORK_FORMATS_TABLE_ROWS_H

#include "framework/formats/table/outline.h"
#include "framework/tensor/annotations.h"
#include "framework/tensor/run.h"

/* Of the numbers in a column, or in several. Starts as {0}. */
struct printing {
    uint64_t numbers;
    int digits, last_place; /* the most, and the finest */
    bool has_fractions, has_long_integers;
};

void printing_merge(struct printing *printing, const struct printing *more);

/* Of a column's numbers. Starts as {0}. */
struct labels {
    const char *first;
    bool vary;
};

/* Starts with the first five set. Free `pending`. */
struct rows {
    const struct outline *outline;
    struct storage *spool;
    struct printing *columns;
    struct labels *labels; /* by column */
    struct arena *arena;
    uint64_t count;
    struct text pending; /* not in the spool yet */

    /* The first lines that have a decimal point, a decimal comma, one that no thousands' comma
     * could be, and what may be the decimals of a number that a comma cut in two. */
    uint64_t point_line, comma_line, sure_comma_line, cut_line;
};

/* There must be as many cells as columns. */
bool table_rows_add(struct rows *rows, const struct cells *cells, uint64_t line,
                    parity_error *error);

/* Refuses commas whose meaning the table has left open. */
bool table_rows_finish(struct rows *rows, parity_error *error);

/* Adds a tensor for each column, or one for a table of numbers without a header. */
bool table_columns_add(struct run *run, const struct rows *rows, parity_error *error);

#endif
