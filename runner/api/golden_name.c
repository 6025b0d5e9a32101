#include "runner/api/golden_name.h"

#include "framework/base/hash.h"
#include "framework/hardware/user_facts.h"

#include <inttypes.h>
#include <string.h>

/* Leaves room for a suffix, and for the name of the draft that an update writes first. */
enum { LONGEST_NAME = 200 };

void golden_append_file_name(struct text *path, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,=";
    for (const char *c = text; *c; c++) {
        if (strchr(plain, *c))
            text_append_bytes(path, c, 1);
        else
            text_format(path, "%%%02X", (unsigned char)*c);
    }
}

static void append_fact(struct text *name, const char *key, const char *value)
{
    if (!value)
        return;
    text_append(name, name->length ? "," : "");
    golden_append_file_name(name, key);
    text_append(name, "=");
    golden_append_file_name(name, value);
}

static void append_machine(struct text *name, const struct hardware *hardware)
{
    static const char *const keys[] = {"accelerator", "arch", "blas", "gpu"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        append_fact(name, keys[i], hardware_get(hardware, keys[i]));
}

/* A plain build adds nothing, so it finds what was stored before these facts were recorded. */
static void append_build(struct text *name, const struct hardware *hardware)
{
    static const char *const flags[] = {"contraction", "fast_math"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (hardware_is_on(hardware, flags[i]))
            append_fact(name, flags[i], "on");
    const char *blas = hardware_get(hardware, "suite_blas");
    if (!strings_equal(blas, hardware_get(hardware, "blas")))
        append_fact(name, "suite_blas", blas);
    for (const struct hardware_fact *fact = NULL; (fact = user_fact_next(hardware, fact));)
        append_fact(name, fact->key, fact->value);
}

static const char *finish(struct text *name, struct arena *arena)
{
    text_append(name, name->length ? "" : "default");
    return text_move_to_arena(name, arena);
}

const char *golden_machine_name(const struct hardware *hardware, struct arena *arena)
{
    struct text name = {0};
    append_machine(&name, hardware);
    return finish(&name, arena);
}

const char *golden_build_name(const struct hardware *hardware, struct arena *arena)
{
    struct text name = {0};
    append_machine(&name, hardware);
    size_t of_machine = name.length;
    append_build(&name, hardware);
    bool is_too_long = name.length > of_machine && name.length > LONGEST_NAME;
    const char *whole = finish(&name, arena);
    return whole && is_too_long ? arena_format(arena, "%.*s-%016" PRIx64, LONGEST_NAME - 17, whole,
                                               hash_string(0, whole))
                                : whole;
}
