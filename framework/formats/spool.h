/* Decoded bytes: in memory while they are few, and otherwise in a temporary file. */
#ifndef FRAMEWORK_FORMATS_SPOOL_H
#define FRAMEWORK_FORMATS_SPOOL_H

#include "framework/tensor/storage.h"

/* It starts empty, and ends after the last byte that was written. */
struct storage *spool_create(parity_error *error);

/* Nothing may read meanwhile. */
bool spool_write(struct storage *spool, uint64_t position, const void *bytes, size_t size,
                 parity_error *error);

/* The descriptor of such a temporary file, which has no name, or -1. */
int spill_open(parity_error *error);

bool spill_write(int file, const void *bytes, size_t size, uint64_t position, parity_error *error);

/* Explains errno. Returns false. */
bool spill_fail(parity_error *error);

#endif
