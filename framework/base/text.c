#include "framework/base/text.h"

#include "framework/base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    if (text->capacity - text->length > extra)
        return true;
    size_t capacity = 2 * text->length + extra + 64;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_append_bytes(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    char *formatted;
    locale_t previous = number_locale_enter();
    int length = vasprintf(&formatted, format, arguments);
    number_locale_leave(previous);
    if (length < 0) {
        text->failed = true;
        return;
    }
    text_append_bytes(text, formatted, (size_t)length);
    free(formatted);
}

void text_format(struct text *text, const char *format, ...)
{
    TEXT_FORMAT_ARGUMENTS(text, format);
}

void text_append_shell_word(struct text *text, const char *before, const char *word)
{
    text_append(text, before);
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@%";
    if (*word && !word[strspn(word, plain)]) {
        text_append(text, word);
        return;
    }
    text_append(text, "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_append(text, "'\\''");
        else
            text_append_bytes(text, c, 1);
    }
    text_append(text, "'");
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_move_to_arena(struct text *text, struct arena *arena)
{
    char *copy = text->failed ? NULL : arena_substring(arena, text_string(text), text->length);
    arena->failed |= text->failed;
    text_free(text);
    return copy;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

bool strings_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool string_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool string_ends_with(const char *string, const char *end)
{
    size_t length = strlen(string), tail = strlen(end);
    return length >= tail && strcmp(string + length - tail, end) == 0;
}

bool strings_contain(const struct strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strings_equal(strings->items[i], string))
            return true;
    return false;
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
