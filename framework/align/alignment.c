#include "framework/align/alignment.h"

#include "framework/base/number.h"
#include "framework/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 10000 };

/* In the order of the enum and without field names, so that the compiler asks for every one. */
const struct align_kind_info align_kinds[] = {
    {"rename", "FROM=TO (to drop a prefix, write module.=)",
     "tensors under other names are paired, and other rules may match them"},
    {"include", NULL, "whatever it does not match is left out"},
    {"exclude", NULL, "whatever it matches is left out"},
    {"join", "PATTERN=DIMENSION, as in '*.weight=0'", "parts pass for a whole tensor"},
    {"transpose", NULL, "a transposed tensor passes"},
    {"permute", "PATTERN=ORDER with each dimension once, as in 'conv*=0,3,1,2'",
     "a tensor with its dimensions in another order passes"},
    {"trim", NULL, "a tensor that has lost its end passes"},
    {"reshape", NULL, "a tensor of another shape passes"},
};

static bool parse_dim(const char *text, int *dim)
{
    uint64_t size;
    bool from_end = *text == '-';
    if (!number_parse_count(text + from_end, &size) || size > PARITY_MAX_DIMS)
        return false;
    *dim = from_end ? -(int)size : (int)size;
    return true;
}

static bool parse_permutation(const char *text, struct permutation *order)
{
    unsigned seen = 0;
    for (const char *at = text + strspn(text, "[( "); at[strspn(at, "]) ")];) {
        char *end;
        unsigned long dim = strtoul(at, &end, 10);
        if (end == at || dim >= PARITY_MAX_DIMS || seen & 1U << dim)
            return false;
        seen |= 1U << dim;
        order->from[order->ndim++] = (int)dim;
        at = end + strspn(end, ", ");
    }
    return order->ndim >= 2 && seen == (1U << order->ndim) - 1;
}

static bool parse_value(struct align_step *step, struct arena *arena)
{
    const char *equals = strrchr(step->text, '=');
    if (!equals || equals == step->text)
        return false;
    step->pattern = arena_substring(arena, step->text, (size_t)(equals - step->text));
    step->value = equals + 1;
    if (step->kind == ALIGN_RENAME)
        return !string_starts_with(step->text, "^=");
    return step->kind == ALIGN_JOIN ? parse_dim(step->value, &step->dim)
                                    : parse_permutation(step->value, &step->permutation);
}

bool alignment_add(struct alignment *alignment, enum align_kind kind, const char *text,
                   const char *source, parity_error *error)
{
    if (alignment->steps.count == MOST_STEPS)
        return fail(error, PARITY_BAD_ARGUMENT, "more than %d ways to line up; use patterns",
                    MOST_STEPS);
    struct arena *arena = &alignment->arena;
    struct align_step step = {
        .kind = kind, .source = arena_string(arena, source), .text = arena_string(arena, text)};
    step.pattern = step.text;
    if (step.text && align_kinds[kind].value && !parse_value(&step, arena))
        return fail(error, PARITY_BAD_ARGUMENT, "%s takes %s, not '%s'", align_kinds[kind].name,
                    align_kinds[kind].value, text);
    return (!arena->failed && ARRAY_APPEND(&alignment->steps, step)) || fail_no_memory(error);
}

bool alignment_add_flags(struct alignment *alignment, const struct strings values[ALIGN_KINDS],
                         parity_error *error)
{
    for (enum align_kind kind = 0; kind < ALIGN_KINDS; kind++) {
        for (size_t i = 0; i < values[kind].count; i++) {
            const char *flag = arena_format(&alignment->arena, "--%s", align_kinds[kind].name);
            if (!alignment_add(alignment, kind, values[kind].items[i], flag, error))
                return false;
        }
    }
    return true;
}

const struct align_step *alignment_first_include(const struct alignment *alignment)
{
    for (size_t i = 0; i < alignment->steps.count; i++)
        if (alignment->steps.items[i].kind == ALIGN_INCLUDE)
            return &alignment->steps.items[i];
    return NULL;
}

void alignment_free(struct alignment *alignment)
{
    free(alignment->steps.items);
    arena_free(&alignment->arena);
    *alignment = (struct alignment){0};
}

const char *name_replace(const char *name, const char *from, const char *to, struct arena *arena)
{
    bool anchored = *from == '^';
    from += anchored;
    size_t length = strlen(from);
    struct text text = {0};
    const char *copied = name;
    for (const char *at = name; (at = strstr(at, from)) && (!anchored || at == name);) {
        bool starts = at == name || at[-1] == '.' || from[0] == '.';
        bool ends = !at[length] || at[length] == '.' || from[length - 1] == '.';
        if (starts && ends) {
            text_format(&text, "%.*s%s", (int)(at - copied), copied, to);
            copied = at += length;
        } else {
            at++;
        }
    }
    if (copied == name)
        return name;
    text_append(&text, copied);
    return text_move_to_arena(&text, arena);
}
