/* An accumulator as bytes, all little-endian:
 *
 *   0  "NPA"     3  version     4  kind     5  first digit's place     6  digit count     7  zero
 *   8  the magnitude's 32-bit digits, lowest first; neither end is a zero digit */
#ifndef FRAMEWORK_REDUCE_ACCUMULATOR_SERIALIZE_H
#define FRAMEWORK_REDUCE_ACCUMULATOR_SERIALIZE_H

#include "framework/base/error.h"
#include "framework/reduce/accumulator/accumulator.h"

/* Leaves `total` alone on failure. */
bool accumulator_read(parity_accumulator *total, const unsigned char *bytes, size_t size,
                      parity_error *error);

#endif
