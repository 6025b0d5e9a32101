/* The results, their tests and their arrays stream. Each tensor and each field is decoded whole. */
#include "framework/base/json_cursor.h"
#include "framework/results/json.h"
#include "framework/results/json_decode.h"

#include <string.h>

/* A record or an array that is being filled. */
struct target {
    const struct stored_type *type;
    char *value;
    struct arena *arena;
    uint64_t seen; /* of a record: a bit for each field */
};

static bool read_value(struct json_cursor *cursor, struct target target, parity_error *error);

static bool read_member(struct json_cursor *cursor, const char *key, void *context,
                        parity_error *error)
{
    struct target *record = context;
    const struct stored_field *field = stored_field_find(record->type, key);
    uint64_t bit = field ? UINT64_C(1) << (field - record->type->fields) : 0;
    if (record->seen & bit)
        return fail(error, PARITY_BAD_FILE, "\"%s\" stands twice", key);
    record->seen |= bit;
    if (!field || (json_cursor_peek(cursor) == 'n' && field->type->kind != STORED_VERSION))
        return json_cursor_skip(cursor, error);
    char *value = record->value + field->offset;
    if (field->when == STORE_IF_FLAGGED)
        *(bool *)(value + field->type->size) = true;
    if (read_value(cursor, (struct target){field->type, value, record->arena, 0}, error))
        return true;
    return field->type->kind == STORED_ARRAY ? false : fail_within(error, "%s: ", key);
}

static bool read_record(struct json_cursor *cursor, struct target *record, parity_error *error)
{
    return json_cursor_members(cursor, read_member, record, error) &&
           (!record->arena->failed || fail_no_memory(error));
}

static bool read_item(struct json_cursor *cursor, const char *key, void *context,
                      parity_error *error)
{
    (void)key;
    const struct target *target = context;
    const struct stored_type *element = target->type->element;
    ARRAY_OF(char) array;
    memcpy(&array, target->value, sizeof array);
    char *item = array_push(&array.items, &array.count, &array.capacity, element->size);
    memcpy(target->value, &array, sizeof array);
    return item ? read_value(cursor, (struct target){element, item, target->arena, 0}, error)
                : fail_no_memory(error);
}

static bool read_value(struct json_cursor *cursor, struct target target, parity_error *error)
{
    if (target.type->kind == STORED_ARRAY)
        return json_cursor_items(cursor, read_item, &target, error);
    if (target.type->kind == STORED_TEST) {
        struct test_result *test = test_result_create("", error);
        *(struct test_result **)(void *)target.value = test;
        return test &&
               read_record(cursor, &(struct target){&stored_test, (char *)test, &test->arena, 0},
                           error);
    }
    json_t *json = json_cursor_value(cursor, error);
    bool ok = json && stored_decode(target.type, json, target.value, target.arena, error);
    json_decref(json);
    return ok;
}

static bool read_results(struct json_cursor *cursor, struct results *results, parity_error *error)
{
    enum { VERSION_SEEN = 1 };
    struct target record = {&stored_results, (char *)results, &results->arena, 0};
    int first = json_cursor_peek(cursor);
    if ((first == '{' || first == EOF) && !read_record(cursor, &record, error))
        return false;
    if (!(record.seen & VERSION_SEEN))
        return fail(error, PARITY_BAD_FILE, "there is no \"version\"; is this a file from --json?");
    return json_cursor_peek(cursor) == EOF ||
           fail(error, PARITY_BAD_FILE,
                "more follows the results; give each file on its own, and do not concatenate them");
}

bool results_read_json(const char *path, struct results *results, parity_error *error)
{
    struct json_cursor cursor;
    bool ok =
        json_cursor_open(&cursor, path, error) &&
        (read_results(&cursor, results, error) ||
         fail_within(error, "%s:%llu: ", path, (unsigned long long)json_cursor_line(&cursor)));
    json_cursor_close(&cursor);
    return ok;
}
