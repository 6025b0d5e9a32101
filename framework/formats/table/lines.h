/* The lines of a text file, which end as on Unix, on Windows or on an old Mac. */
#ifndef FRAMEWORK_FORMATS_TABLE_LINES_H
#define FRAMEWORK_FORMATS_TABLE_LINES_H

#include "framework/base/text.h"
#include "framework/tensor/storage.h"

enum { LINE_MOST_BYTES = 16 << 20 };

/* Bytes that need not be followed by a zero. */
struct span {
    const char *start;
    size_t length;
};

/* Starts as {.file = ...}. Free `buffer`. */
struct lines {
    struct storage *file;
    struct text buffer;
    uint64_t buffered_to; /* in the file */
    size_t next;          /* in the buffer */
    uint64_t number;      /* of the latest line, from 1 */
};

/* At the end, `line->start` is NULL. The line is valid until the next call. */
bool lines_next(struct lines *lines, struct span *line, parity_error *error);

#endif
