/* What a pickle holds beside arrays: numbers, and settings such as strings. */
#ifndef FRAMEWORK_FORMATS_TORCH_VALUES_H
#define FRAMEWORK_FORMATS_TORCH_VALUES_H

#include "framework/base/text.h"
#include "framework/formats/torch/file.h"

/* Numbers of one dtype, in the arena of the file's run. */
struct numbers {
    parity_dtype dtype;
    struct shape shape;
    void *bytes;
};

/* A Python or NumPy number, or a rectangular list of more than 16. False for anything else, and
 * once `effort`, the items that may yet be looked at, is used up. */
bool numbers_read(const struct torch_file *file, const struct pickle *value, size_t *effort,
                  struct numbers *numbers);

/* Spells them for people, and so that different ones differ. */
void numbers_spell(const struct numbers *numbers, struct text *text);

/* The same for None, a string, a class or bytes. False for anything else, and for bytes beyond
 * the `effort`. */
bool setting_spell(const struct torch_file *file, const struct pickle *value, size_t *effort,
                   struct text *text);

enum { LONGEST_NAME = 4096 };

/* Spells a dictionary's key as a part of a name: a string, a number, a tuple of those, or what is
 * made from those, as an enum is. */
bool key_spell(const struct pickle *key, struct text *text);

/* The name must be new, and `bytes` must last as long as the run. */
bool numbers_add(struct run *run, const char *name, const struct numbers *numbers,
                 parity_error *error);

#endif
