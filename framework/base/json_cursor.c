#include "framework/base/json_cursor.h"

#include "framework/base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TREE_BYTES = 1 << 20, WINDOW_BYTES = 16 << 20, LEAST_READ = 64 << 10 };

/* Jansson stops at most this far before the end of a text that was cut within a character. */
enum { CUT_BYTES = 4 };

bool json_cursor_open(struct json_cursor *cursor, const char *path, parity_error *error)
{
    *cursor = (struct json_cursor){.stream = fopen(path, "rbe")};
    if (!cursor->stream)
        return fail_errno(error, PARITY_BAD_FILE, "cannot open %s", path);
    cursor->text = cursor->window = malloc(WINDOW_BYTES);
    return cursor->window || fail_no_memory(error);
}

void json_cursor_close(struct json_cursor *cursor)
{
    if (cursor->stream)
        (void)fclose(cursor->stream);
    free(cursor->window);
}

uint64_t json_cursor_line(const struct json_cursor *cursor)
{
    uint64_t line = cursor->lines_before + 1;
    for (size_t i = 0; i < cursor->at; i++)
        line += cursor->text[i] == '\n';
    return line;
}

/* Doubles what is left to parse, so that little of the window is touched unless a value is long. */
static bool read_more(struct json_cursor *cursor)
{
    if (!cursor->stream)
        return false;
    size_t kept = cursor->size - cursor->at, room = WINDOW_BYTES - kept;
    size_t wanted = kept < LEAST_READ ? LEAST_READ : kept;
    cursor->lines_before = json_cursor_line(cursor) - 1;
    cursor->bytes_before += cursor->at;
    memmove(cursor->window, cursor->window + cursor->at, kept);
    cursor->at = 0;
    cursor->size =
        kept + fread(cursor->window + kept, 1, wanted < room ? wanted : room, cursor->stream);
    return cursor->size > kept;
}

int json_cursor_peek(struct json_cursor *cursor)
{
    for (; cursor->at < cursor->size || read_more(cursor); cursor->at++) {
        unsigned char letter = (unsigned char)cursor->text[cursor->at];
        if (!letter || !strchr(" \t\r\n", letter))
            return letter;
    }
    return EOF;
}

static bool refuse_syntax(struct json_cursor *cursor, const char *cause, parity_error *error)
{
    if (cursor->stream && ferror(cursor->stream))
        return fail_errno(error, PARITY_BAD_FILE, "cannot read the file");
    bool at_end = cursor->at == cursor->size && !read_more(cursor);
    return fail(error, PARITY_BAD_FILE,
                "its JSON is truncated or damaged at byte %" PRIu64 " (%s); write or copy it again",
                cursor->bytes_before + cursor->at, at_end ? "it ends early" : cause);
}

/* Leaves errno at ENOMEM if memory ran out, which Jansson may report as an invalid token. */
static json_t *parse(struct json_cursor *cursor, size_t limit, json_error_t *problem)
{
    for (;;) {
        size_t left = cursor->size - cursor->at, size = left < limit ? left : limit;
        errno = 0;
        json_t *value =
            json_loadb(cursor->text + cursor->at, size,
                       JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, problem);
        /* Even a value that parses may be the first digits of a number. */
        if ((size_t)problem->position + CUT_BYTES < size || !read_more(cursor))
            return value;
        json_decref(value);
    }
}

json_t *json_cursor_value(struct json_cursor *cursor, parity_error *error)
{
    bool is_string = json_cursor_peek(cursor) == '"';
    size_t limit = cursor->stream ? WINDOW_BYTES : is_string ? SIZE_MAX : MOST_TREE_BYTES;
    json_error_t problem;
    locale_t previous = number_locale_enter();
    json_t *value = parse(cursor, limit, &problem);
    bool lacks_memory = errno == ENOMEM;
    number_locale_leave(previous);
    cursor->at += (size_t)problem.position;
    if (!value && lacks_memory)
        error_set_no_memory(error);
    else if (!value && (size_t)problem.position + CUT_BYTES >= limit)
        error_set(error, PARITY_BAD_FILE,
                  "a value in its JSON is beyond the limit of %zu MiB; write the file without it",
                  limit >> 20);
    else if (!value)
        refuse_syntax(cursor, problem.text, error);
    return value;
}

bool json_cursor_skip(struct json_cursor *cursor, parity_error *error)
{
    json_t *value = json_cursor_value(cursor, error);
    bool ok = value != NULL;
    json_decref(value);
    return ok;
}

static bool take(struct json_cursor *cursor, char letter)
{
    bool found = json_cursor_peek(cursor) == letter;
    cursor->at += found;
    return found;
}

static bool expect(struct json_cursor *cursor, char letter, parity_error *error)
{
    char cause[] = "'?' expected";
    cause[1] = letter;
    return take(cursor, letter) || refuse_syntax(cursor, cause, error);
}

static bool visit_member(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error)
{
    if (json_cursor_peek(cursor) != '"')
        return refuse_syntax(cursor, "a key expected", error);
    json_t *key = json_cursor_value(cursor, error);
    bool ok =
        key && expect(cursor, ':', error) && visit(cursor, json_string_value(key), context, error);
    json_decref(key);
    return ok;
}

static bool visit_all(struct json_cursor *cursor, const char brackets[2], json_visitor *visit,
                      void *context, parity_error *error)
{
    if (!expect(cursor, brackets[0], error))
        return false;
    if (take(cursor, brackets[1]))
        return true;
    do {
        if (!(brackets[0] == '{' ? visit_member(cursor, visit, context, error)
                                 : visit(cursor, NULL, context, error)))
            return false;
    } while (take(cursor, ','));
    return expect(cursor, brackets[1], error);
}

bool json_cursor_members(struct json_cursor *cursor, json_visitor *visit, void *context,
                         parity_error *error)
{
    return visit_all(cursor, "{}", visit, context, error);
}

bool json_cursor_items(struct json_cursor *cursor, json_visitor *visit, void *context,
                       parity_error *error)
{
    return visit_all(cursor, "[]", visit, context, error);
}

bool json_cursor_end(struct json_cursor *cursor, parity_error *error)
{
    return json_cursor_peek(cursor) == EOF || refuse_syntax(cursor, "the end expected", error);
}
