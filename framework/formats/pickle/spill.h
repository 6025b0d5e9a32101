/* Temporary files for what is too large to keep in memory. */
#ifndef FRAMEWORK_FORMATS_PICKLE_SPILL_H
#define FRAMEWORK_FORMATS_PICKLE_SPILL_H

#include "framework/base/error.h"

#include <stddef.h>
#include <stdint.h>

/* The descriptor of a file without a name, or -1. */
int spill_open(parity_error *error);

bool spill_write(int file, const void *bytes, size_t size, uint64_t position, parity_error *error);

/* Explains errno. Returns false. */
bool spill_fail(parity_error *error);

#endif
