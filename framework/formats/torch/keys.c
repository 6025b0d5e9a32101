#include "framework/formats/torch/keys.h"

#include "framework/base/number.h"

#include <inttypes.h>

enum { MOST_KEY_DEPTH = 4 };

static bool spell_key(const struct pickle *key, int depth, struct text *text);

static bool spell_parts(const struct pickle *parts, int depth, struct text *text)
{
    bool ok = pickle_item(parts, 0) && depth < MOST_KEY_DEPTH;
    for (size_t i = 0; ok && i < parts->count && text->length < LONGEST_NAME; i++) {
        text_append(text, i ? "." : "");
        ok = spell_key(parts->items[i], depth + 1, text);
    }
    return ok;
}

static bool spell_key(const struct pickle *key, int depth, struct text *text)
{
    if (pickle_is(key, PICKLE_INTEGER) || pickle_is(key, PICKLE_BOOL))
        text_format(text, "%" PRId64, key->integer);
    else if (pickle_is(key, PICKLE_FLOAT))
        text_append(text, number_exact(key->real).text);
    else if (pickle_is(key, PICKLE_TEXT) || pickle_is(key, PICKLE_GLOBAL))
        text_append(text, key->text);
    else if (pickle_is(key, PICKLE_OBJECT))
        return !pickle_part(key, PICKLE_STATE) &&
               spell_parts(pickle_part(key, PICKLE_ARGUMENTS), depth, text);
    else
        return pickle_is(key, PICKLE_TUPLE) && spell_parts(key, depth, text);
    return true;
}

bool key_spell(const struct pickle *key, struct text *text)
{
    return spell_key(key, 0, text);
}
