/* Walks the outer objects and arrays of a large JSON text. Jansson parses each key and each value
 * within them, and so never holds the whole tree. */
#ifndef FRAMEWORK_BASE_JSON_CURSOR_H
#define FRAMEWORK_BASE_JSON_CURSOR_H

#include "framework/base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Over memory it starts as {.text, .size}, with fewer than 2^31 bytes, and needs no closing. Only a
 * string may then exceed 1 MiB. */
struct json_cursor {
    const char *text;
    size_t size, at;
    FILE *stream;
    char *window; /* the part of the stream that `text` shows */
    uint64_t bytes_before, lines_before;
};

/* Over a file or a pipe of any size, in which no value may exceed 16 MiB. Close it either way. */
bool json_cursor_open(struct json_cursor *cursor, const char *path, parity_error *error);
void json_cursor_close(struct json_cursor *cursor);

/* Must consume one value. In an array, `key` is NULL. */
typedef bool json_visitor(struct json_cursor *cursor, const char *key, void *context,
                          parity_error *error);

/* Each of these four consumes the value that comes next. */
bool json_cursor_members(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error);
bool json_cursor_items(struct json_cursor *cursor, json_visitor *visit, void *context,
                       parity_error *error);
bool json_cursor_skip(struct json_cursor *cursor, parity_error *error);
json_t *json_cursor_value(struct json_cursor *cursor, parity_error *error); /* the caller's */

/* The next byte other than white space, or EOF. */
int json_cursor_peek(struct json_cursor *cursor);

/* Checks that only white space is left. */
bool json_cursor_end(struct json_cursor *cursor, parity_error *error);

/* Counts from 1. */
uint64_t json_cursor_line(const struct json_cursor *cursor);

#endif
