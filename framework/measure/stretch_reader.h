/* One thread's reader of all operands of a traversal. */
#ifndef FRAMEWORK_MEASURE_STRETCH_READER_H
#define FRAMEWORK_MEASURE_STRETCH_READER_H

#include "framework/measure/engine.h"

struct stretch_reader;

struct stretch_reader *stretch_reader_open(const struct operands *operands, parity_error *error);

/* Some of the elements from `first` up to `end`, valid until the next call. */
bool stretch_reader_read(struct stretch_reader *reader, uint64_t first, uint64_t end,
                         struct stretch *stretch, parity_error *error);

/* As reader_close. Takes NULL. */
bool stretch_reader_close(struct stretch_reader *reader, parity_error *error);

#endif
