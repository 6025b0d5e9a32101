/* Values that mark places without data, such as an attention mask or a fill value. */
#ifndef FRAMEWORK_MEASURE_MASK_H
#define FRAMEWORK_MEASURE_MASK_H

#include "framework/base/arena.h"
#include "framework/base/error.h"

enum { MOST_MASKS = 8 };

/* Starts as {0}. NaN and the infinities may be among the values. ±DBL_MAX stands for the extreme
 * of whichever dtype a tensor has. */
struct masks {
    size_t count;
    double values[MOST_MASKS];
};

/* Adds what a user typed: numbers, nan, inf, -inf, min or max, with ", " between them. */
bool masks_parse(struct masks *masks, const char *text, parity_error *error);

/* Adds those that are new. */
bool masks_merge(struct masks *masks, const struct masks *more, parity_error *error);

bool masks_contain(const struct masks *masks, double value);

/* Whether `masks` has every value of `others`. */
bool masks_cover(const struct masks *masks, const struct masks *others);

/* As masks_parse reads it. NULL without memory. */
const char *masks_text(const struct masks *masks, struct arena *arena);

#endif
