/* Walks a large JSON object member by member, so that Jansson never holds its whole tree. */
#ifndef FRAMEWORK_FORMATS_SAFETENSORS_JSON_CURSOR_H
#define FRAMEWORK_FORMATS_SAFETENSORS_JSON_CURSOR_H

#include "framework/base/error.h"

#include <jansson.h>
#include <stdint.h>

/* Starts as {text, size}, with fewer than 2^31 bytes. */
struct json_cursor {
    const char *text;
    size_t size, at;
};

/* Must consume the member's value: with json_cursor_value or json_cursor_members. */
typedef bool json_visitor(struct json_cursor *cursor, const char *key, void *context,
                          parity_error *error);

/* Visits each member of the object that comes next. */
bool json_cursor_members(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error);

/* The value that comes next; the caller drops it. Only a string may exceed 1 MiB. */
json_t *json_cursor_value(struct json_cursor *cursor, parity_error *error);

/* The next character other than white space, or 0 at the end. */
char json_cursor_peek(struct json_cursor *cursor);

/* Checks that only white space is left. */
bool json_cursor_end(struct json_cursor *cursor, parity_error *error);

/* False unless the value is an array of at most `most` whole numbers. */
bool json_counts(const json_t *value, uint64_t *counts, int most, int *count);

#endif
