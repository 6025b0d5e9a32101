/* The cells of one line. */
#ifndef FRAMEWORK_FORMATS_TABLE_CELLS_H
#define FRAMEWORK_FORMATS_TABLE_CELLS_H

#include "framework/base/array.h"
#include "framework/formats/table/lines.h"

enum cell_kind {
    CELL_EMPTY, /* or NA */
    CELL_NUMBER,
    CELL_TEXT,   /* also one with a label: "Norm=2.5" */
    CELL_GARBLED /* meant as a number, but none: "*****", "1.0-2.0", "1,234.5" */
};

struct cell {
    struct span text; /* without blanks and quotes around it */
    enum cell_kind kind;
    size_t label_length; /* of "Norm" in "Norm=2.5"; 0 unless a number follows it */

    /* Of a number. */
    double value;
    int digits;     /* significant ones */
    int last_place; /* the power of ten of the last digit */
    char mark;      /* '.' or ',' before its decimals; 0 if it has none */
    bool is_whole;  /* it has neither a mark nor an exponent */
};

/* Starts as {0}. Free `items`. */
struct cells {
    struct cell *items;
    size_t count, capacity;
    size_t of_kind[CELL_GARBLED + 1], labelled;
    bool ends_within_quotes;
};

enum { MOST_COLUMNS = 1 << 18 };

/* A space as the separator stands for any run of blanks. Call it in the C locale. */
bool cells_split(struct cells *cells, struct span line, char separator, parity_error *error);

/* Sets all but the cell's text. */
void cell_parse(struct cell *cell);

/* What follows a cell's label and its equals sign. */
struct cell cell_after_label(const struct cell *cell);

struct span span_trimmed(struct span span);

/* It starts with #, %, ! or //. */
bool line_is_comment(struct span line);

#endif
