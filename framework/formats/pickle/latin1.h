/* Before protocol 3 a pickle has no bytes: each is written as a Latin-1 character, in UTF-8. */
#ifndef FRAMEWORK_FORMATS_PICKLE_LATIN1_H
#define FRAMEWORK_FORMATS_PICKLE_LATIN1_H

#include "framework/formats/extent.h"
#include "framework/tensor/run.h"

/* Replaces an extent of such text with one of the bytes, which lasts as long as the run. */
bool latin1_decode(struct run *run, struct extent *extent, parity_error *error);

/* Decodes a few bytes at once. False unless the text holds just so many. */
bool latin1_read(struct extent text, void *into, size_t size);

#endif
