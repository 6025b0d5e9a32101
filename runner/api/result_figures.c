/* Looks up a tensor's figures in the tables that the JSON follows, so that the names agree. */
#include "framework/results/schema.h"
#include "runner/api/result.h"

#include <math.h>
#include <string.h>

static const struct figure NONE = {.number = NAN};

static struct figure number(double value)
{
    return (struct figure){.number = value};
}

static struct figure text(const char *value)
{
    return (struct figure){.number = NAN, .text = value};
}

static struct figure from_figures(const struct figures *figures, const char *key)
{
    const struct figure *found = figures_find(figures, key);
    if (!found)
        return NONE;
    return found->kind == FIGURE_TEXT ? text(found->text) : number(found->number);
}

static struct figure from_value(const struct stored_type *type, const void *value)
{
    switch (type->kind) {
    case STORED_TEXT:
        return text(*(const char *const *)value);
    case STORED_NUMBER:
        return number(*(const double *)value);
    case STORED_COUNT:
        return number((double)*(const uint64_t *)value);
    case STORED_FLAG:
        return number(*(const bool *)value);
    case STORED_VERDICT:
        return text(verdict_name(*(const enum verdict *)value));
    case STORED_ENUM:
        return text(stored_enum_name(type, value));
    case STORED_DTYPE:
        return *(const parity_dtype *)value ? text(parity_dtype_name(*(const parity_dtype *)value))
                                            : NONE;
    default:
        return NONE;
    }
}

/* The field that the key starts with, or else the one whose figures stand among the record's own
 * keys. Moves the key past what it has used. */
static const struct stored_field *take_field(const struct stored_type *record, const char **key)
{
    const struct stored_field *open = NULL;
    size_t length = strcspn(*key, ".");
    for (const struct stored_field *field = record->fields; field->key; field++) {
        if (!*field->key) {
            open = field;
        } else if (strlen(field->key) == length && strncmp(field->key, *key, length) == 0) {
            *key += length + ((*key)[length] == '.');
            return field;
        }
    }
    return open;
}

static struct figure look_up(const parity_result *result, size_t tensor, const char *key)
{
    if (!key || tensor >= parity_result_tensor_count(result))
        return NONE;
    const struct stored_type *type = &stored_tensor;
    const void *value = &result_test(result)->tensors.items[tensor];
    while (value && (type->kind == STORED_POINTER || type->kind == STORED_RECORD)) {
        if (type->kind == STORED_POINTER) {
            value = *(const void *const *)value;
            type = type->element;
            continue;
        }
        const struct stored_field *field = take_field(type, &key);
        if (!field)
            return NONE;
        value = (const char *)value + field->offset;
        type = field->type;
    }
    if (value && type->kind == STORED_FIGURES)
        return from_figures(value, key);
    return value && !*key ? from_value(type, value) : NONE;
}

const char *parity_result_string(const parity_result *result, size_t tensor, const char *key)
{
    return look_up(result, tensor, key).text;
}

double parity_result_number(const parity_result *result, size_t tensor, const char *key)
{
    return look_up(result, tensor, key).number;
}
