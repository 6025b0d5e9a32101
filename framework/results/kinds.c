#include "framework/results/kinds.h"

#include <string.h>

#define NAME(value, name) [value] = (name),
static const char *const kinds[] = {EACH_DIAGNOSIS_KIND(NAME)};
static const char *const criteria[] = {EACH_CRITERION(NAME)};
static const char *const errors[] = {EACH_ERROR_KIND(NAME)};

const struct enum_names diagnosis_kind_names = {kinds, DIAGNOSIS_KIND_COUNT};
const struct enum_names criterion_names = {criteria, CRITERION_COUNT};
const struct enum_names error_kind_names = {errors, ERROR_KIND_COUNT};

unsigned enum_value(const struct enum_names *names, const char *name)
{
    for (unsigned value = ENUM_LATER + 1; value < names->count; value++)
        if (strcmp(names->items[value], name) == 0)
            return value;
    return ENUM_LATER;
}

const char *enum_name(const struct enum_names *names, unsigned value, const char *later)
{
    return value == ENUM_LATER ? later : names->items[value];
}
