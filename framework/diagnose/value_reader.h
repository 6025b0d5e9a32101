/* Reads single values of a tensor, or a few. Whole tensors are for the engine. A complex tensor
 * reads as a real one with a last dimension of 2. */
#ifndef FRAMEWORK_DIAGNOSE_VALUE_READER_H
#define FRAMEWORK_DIAGNOSE_VALUE_READER_H

#include "framework/measure/engine.h"
#include "framework/tensor/reader.h"

/* An error sticks: later reads give zeros, and closing reports it. */
struct value_reader {
    struct reader *reader;
    const struct dtype_info *dtype;
    struct masks masks; /* as stored */
    bool finite_only;
    parity_error *error;
    bool failed;
};

/* An element that the operands' masks hold in this very tensor reads as zero. */
struct value_reader value_reader_open(const struct operands *operands, size_t operand,
                                      parity_error *error);

double read_value(struct value_reader *reader, uint64_t index);

bool value_reader_close(struct value_reader *reader);

#endif
