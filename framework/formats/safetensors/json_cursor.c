#include "framework/formats/safetensors/json_cursor.h"

#include "framework/base/number.h"

#include <errno.h>
#include <string.h>

enum { MOST_TREE_BYTES = 1 << 20 };

char json_cursor_peek(struct json_cursor *cursor)
{
    for (; cursor->at < cursor->size; cursor->at++) {
        char letter = cursor->text[cursor->at];
        if (!letter || !strchr(" \t\r\n", letter))
            return letter;
    }
    return 0;
}

static bool refuse_syntax(const struct json_cursor *cursor, const char *cause, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "its JSON is truncated or damaged at byte %zu (%s); write or download it again",
                cursor->at, cause);
}

static bool take(struct json_cursor *cursor, char letter)
{
    bool found = json_cursor_peek(cursor) == letter;
    cursor->at += found;
    return found;
}

json_t *json_cursor_value(struct json_cursor *cursor, parity_error *error)
{
    bool is_string = json_cursor_peek(cursor) == '"';
    size_t size = cursor->size - cursor->at;
    if (!is_string && size > MOST_TREE_BYTES)
        size = MOST_TREE_BYTES;
    json_error_t problem;
    locale_t previous = number_locale_enter();
    errno = 0;
    json_t *value =
        json_loadb(cursor->text + cursor->at, size,
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &problem);
    /* Jansson takes a token that it lacks the memory for as an invalid one. */
    bool lacks_memory = errno == ENOMEM;
    number_locale_leave(previous);
    cursor->at += (size_t)problem.position;
    if (!value && lacks_memory)
        error_set_no_memory(error);
    else if (!value && !is_string && problem.position == MOST_TREE_BYTES)
        error_set(error, PARITY_BAD_FILE,
                  "a value in its JSON is beyond the limit of 1 MiB; write the file without it");
    else if (!value)
        refuse_syntax(cursor, problem.text, error);
    return value;
}

static bool visit_member(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error)
{
    if (json_cursor_peek(cursor) != '"')
        return refuse_syntax(cursor, "a key expected", error);
    json_t *key = json_cursor_value(cursor, error);
    bool ok = key && (take(cursor, ':') || refuse_syntax(cursor, "':' expected", error)) &&
              visit(cursor, json_string_value(key), context, error);
    json_decref(key);
    return ok;
}

bool json_cursor_members(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error)
{
    if (!take(cursor, '{'))
        return refuse_syntax(cursor, "an object expected", error);
    if (take(cursor, '}'))
        return true;
    do {
        if (!visit_member(cursor, visit, context, error))
            return false;
    } while (take(cursor, ','));
    return take(cursor, '}') || refuse_syntax(cursor, "',' or '}' expected", error);
}

bool json_cursor_end(struct json_cursor *cursor, parity_error *error)
{
    json_cursor_peek(cursor);
    return cursor->at == cursor->size || refuse_syntax(cursor, "the end expected", error);
}

bool json_counts(const json_t *value, uint64_t *counts, int most, int *count)
{
    if (!json_is_array(value) || json_array_size(value) > (size_t)most)
        return false;
    *count = (int)json_array_size(value);
    for (int i = 0; i < *count; i++) {
        const json_t *item = json_array_get(value, (size_t)i);
        if (!json_is_integer(item) || json_integer_value(item) < 0)
            return false;
        counts[i] = (uint64_t)json_integer_value(item);
    }
    return true;
}
