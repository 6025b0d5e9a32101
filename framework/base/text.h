/* A string that grows. Numbers are always formatted as in the C locale. */
#ifndef FRAMEWORK_BASE_TEXT_H
#define FRAMEWORK_BASE_TEXT_H

#include "framework/base/arena.h"
#include "framework/base/array.h"

#include <stdarg.h>

/* Starts as {0}. Once memory runs out `failed` is set and further appends do nothing. */
struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const char *string);
void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* In a variadic function whose last named parameter is `format`. */
#define TEXT_FORMAT_ARGUMENTS(text, format)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_vformat(text, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    } while (0)

/* Appends `before`, then the word so that a POSIX shell reads it back unchanged. */
void text_append_shell_word(struct text *text, const char *before, const char *word);

/* Never NULL. Valid until the next change. */
const char *text_string(const struct text *text);

/* Frees the text. Returns NULL, and marks the arena as failed, if either ran out of memory. */
char *text_move_to_arena(struct text *text, struct arena *arena);

void text_free(struct text *text);

/* Either may be NULL, which equals only itself. */
bool strings_equal(const char *a, const char *b);

bool string_starts_with(const char *string, const char *start);
bool string_ends_with(const char *string, const char *end);
bool strings_contain(const struct strings *strings, const char *string);

/* For qsort and bsearch, over strings or structs that begin with one. */
int compare_strings(const void *a, const void *b);

#endif
