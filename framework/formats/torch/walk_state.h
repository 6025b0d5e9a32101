/* What the files of the walk share. */
#ifndef FRAMEWORK_FORMATS_TORCH_WALK_STATE_H
#define FRAMEWORK_FORMATS_TORCH_WALK_STATE_H

#include "framework/formats/torch/keys.h"
#include "framework/formats/torch/walk.h"

struct walk {
    struct run *run;
    struct torch_file *file;
    struct remarks *remarks;
    parity_error *error;
    char name[LONGEST_NAME];
    size_t length;
    int depth;
    size_t steps_left; /* shared values could make a small pickle an endless walk */
    size_t effort;     /* and could repeat a long list or string as often */
    size_t arrays;     /* found so far */
    enum walk_context context;
};

static inline const char *current_name(const struct walk *walk)
{
    return walk->length ? walk->name : UNNAMED;
}

/* Adds a number or a setting under the current name. Sets `is_value` unless the value is a
 * container, an array or an object. */
bool walk_add_value(struct walk *walk, const struct pickle *value, bool *is_value);

/* Adds the class of the current object as a setting. */
bool walk_add_class(struct walk *walk, const char *name);

#endif
