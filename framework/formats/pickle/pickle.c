#include "framework/formats/pickle/pickle.h"

#include <stdlib.h>
#include <string.h>

void pickles_free(struct pickles *pickles)
{
    free(pickles->persistent.items);
    heap_free(&pickles->heap);
}

static bool is_sequence(const struct pickle *value)
{
    return pickle_is(value, PICKLE_TUPLE) || pickle_is(value, PICKLE_LIST) ||
           pickle_is(value, PICKLE_PERSISTENT);
}

struct pickle *pickle_item(const struct pickle *sequence, size_t index)
{
    return is_sequence(sequence) && index < sequence->count ? sequence->items[index] : NULL;
}

struct pickle *pickle_part(const struct pickle *object, enum pickle_part part)
{
    return pickle_is(object, PICKLE_OBJECT) ? object->items[part] : NULL;
}

struct pickle *pickle_argument(const struct pickle *object, size_t index)
{
    return pickle_item(pickle_part(object, PICKLE_ARGUMENTS), index);
}

struct pickle *pickle_attributes(const struct pickle *object)
{
    struct pickle *state = pickle_part(object, PICKLE_STATE);
    /* A class with __slots__ saves (None, slots). */
    return pickle_is(pickle_item(state, 0), PICKLE_NONE) && state->count == 2 ? state->items[1]
                                                                              : state;
}

struct pickle *pickle_field(const struct pickle *value, const char *key)
{
    const struct pickle *dict = pickle_is(value, PICKLE_OBJECT) ? pickle_attributes(value) : value;
    for (size_t i = 0; pickle_is(dict, PICKLE_DICT) && i < dict->count; i += 2)
        if (strcmp(pickle_text(dict->items[i]), key) == 0)
            return dict->items[i + 1];
    return NULL;
}

const char *pickle_text(const struct pickle *value)
{
    return pickle_is(value, PICKLE_TEXT) || pickle_is(value, PICKLE_GLOBAL) ? value->text : "";
}

bool pickle_string(const struct pickle *value, struct extent pickle, struct extent *string)
{
    bool is_text = pickle_is(value, PICKLE_TEXT);
    if ((!is_text && !pickle_is(value, PICKLE_BLOB)) || !value->count)
        return false;
    *string = (struct extent){pickle.storage,
                              pickle.position + (is_text ? value->count : (uint64_t)value->integer),
                              is_text ? strlen(value->text) : value->count};
    return true;
}

const char *pickle_callee(const struct pickle *object)
{
    return pickle_text(pickle_part(object, PICKLE_CALLEE));
}

bool pickle_count(const struct pickle *value, uint64_t *count)
{
    if (!pickle_is(value, PICKLE_INTEGER) || value->integer < 0)
        return false;
    *count = (uint64_t)value->integer;
    return true;
}

bool pickle_shape(const struct pickle *value, struct shape *shape)
{
    if (strcmp(pickle_callee(value), "torch.Size") == 0)
        value = pickle_argument(value, 0);
    if (!is_sequence(value) || value->count > PARITY_MAX_DIMS)
        return false;
    *shape = (struct shape){.ndim = (int)value->count};
    for (int d = 0; d < shape->ndim; d++)
        if (!pickle_count(value->items[d], &shape->dims[d]))
            return false;
    return true;
}
