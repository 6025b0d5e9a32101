#include "framework/base/json_values.h"

#include "framework/base/utf8.h"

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

json_t *json_of_counts(const uint64_t *counts, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        if (json_array_append_new(array, json_integer((json_int_t)counts[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

json_t *json_as_string(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* Jansson hands over whole characters of valid UTF-8. */
static int print_chunk(const char *bytes, size_t size, void *stream)
{
    size_t start = 0;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = utf8_decode(bytes + at, &code);
        if (code == '<' || (code <= 0xffff && utf8_is_hidden(code))) {
            (void)fprintf(stream, "%.*s\\u%04x", (int)(at - start), bytes + start, code);
            start = at + length;
        }
    }
    (void)fwrite(bytes + start, 1, size - start, stream);
    return 0;
}

bool json_print(FILE *stream, json_t *value)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(4);
    bool ok = value && json_dump_callback(value, print_chunk, stream, flags) == 0;
    json_decref(value);
    return ok;
}
