/* What a factor between two tensors equals, and what that suggests. */
#ifndef FRAMEWORK_DIAGNOSE_FACTOR_H
#define FRAMEWORK_DIAGNOSE_FACTOR_H

#include "framework/base/arena.h"
#include "framework/diagnose/ranks.h"

/* Both are NULL if the factor equals nothing in particular. */
struct factor_meaning {
    const char *equals; /* "dp", "1/4", "(n-1)/n for n = 8" */
    const char *hint;
};

/* `doubt` is the relative uncertainty of the factor. */
struct factor_meaning factor_meaning(double factor, double doubt, const struct known_ranks *ranks,
                                     struct arena *arena);

/* Enough significant digits to show how it differs from 1. */
int factor_digits(double factor);

#endif
