/* Temporary files for what is too large to keep in memory. */
#ifndef FRAMEWORK_FORMATS_PICKLE_SPILL_H
#define FRAMEWORK_FORMATS_PICKLE_SPILL_H

#include "framework/base/error.h"

/* The descriptor of a file without a name, or -1. */
int spill_open(parity_error *error);

/* Explains errno. Returns false. */
bool spill_fail(parity_error *error);

#endif
