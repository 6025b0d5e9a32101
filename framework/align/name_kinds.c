/* What a tensor's name says about it. */
#include "framework/align/guess.h"

#include "framework/base/text.h"

#include <string.h>

bool name_has_layout_numbers(const char *name)
{
    for (const char *at = name; (at = strchr(at, '_')); at++)
        if (at > name && strchr("0123456789", at[-1]) && at[1] >= '0' && at[1] <= '9')
            return true;
    return false;
}

/* What follows "state." in the name of a moment of one of PyTorch's optimizers, or NULL. */
static const char *state_key(const char *name)
{
    for (const char *at = name; (at = strstr(at, "state.")); at++)
        if ((at == name || at[-1] == '.') &&
            (strstr(at, ".exp_avg") || strstr(at, ".momentum_buffer") ||
             strstr(at, ".square_avg") || strstr(at, ".step")))
            return at + strlen("state.");
    return NULL;
}

bool name_is_state(const char *name)
{
    return state_key(name) != NULL;
}

bool name_is_indexed_state(const char *name)
{
    const char *key = state_key(name);
    return key && key + strspn(key, "0123456789") == strrchr(name, '.');
}

const char *name_with_any_numbers(const char *name, struct arena *arena)
{
    struct text text = {0};
    for (const char *at = name; *at;) {
        size_t length = strcspn(at, ".");
        bool is_number = length && strspn(at, "0123456789") == length;
        text_format(&text, "%.*s%s", is_number ? 1 : (int)length, is_number ? "*" : at,
                    at[length] ? "." : "");
        at += length + (at[length] != '\0');
    }
    return text_move_to_arena(&text, arena);
}
