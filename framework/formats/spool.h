/* Decoded bytes: in memory while they are few, and otherwise in a temporary file. */
#ifndef FRAMEWORK_FORMATS_SPOOL_H
#define FRAMEWORK_FORMATS_SPOOL_H

#include "framework/tensor/storage.h"

/* It starts empty, and ends after the last byte that was written. */
struct storage *spool_create(parity_error *error);

/* Nothing may read meanwhile. */
bool spool_write(struct storage *spool, uint64_t position, const void *bytes, size_t size,
                 parity_error *error);

#endif
