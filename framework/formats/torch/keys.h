/* A dictionary's key as a part of a name. */
#ifndef FRAMEWORK_FORMATS_TORCH_KEYS_H
#define FRAMEWORK_FORMATS_TORCH_KEYS_H

#include "framework/base/text.h"
#include "framework/formats/pickle/pickle.h"

enum { LONGEST_NAME = 4096 };

/* Spells a string, a number, a tuple of those, or what is made from those, as an enum is. */
bool key_spell(const struct pickle *key, struct text *text);

#endif
