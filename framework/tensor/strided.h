/* Copies a strided box out of a storage, in few reads whatever the strides are. */
#ifndef FRAMEWORK_TENSOR_STRIDED_H
#define FRAMEWORK_TENSOR_STRIDED_H

#include "framework/tensor/storage.h"

#include <numparity/dtype.h>

struct strided_axis {
    uint64_t count;
    uint64_t from; /* bytes from one step to the next, in the storage */
    int64_t to;    /* and in memory */
};

struct strided_copy {
    struct storage *storage;
    size_t element_size;
    size_t swap_size; /* the bytes of each number are reversed; 0 for none */
    struct strided_axis axes[PARITY_MAX_DIMS];
    int axis_count;
    unsigned char *scratch; /* allocated when first needed, and freed by the caller */
};

/* `position` and `into` are those of the box's first element. Rearranges the axes. */
bool strided_copy(struct strided_copy *copy, uint64_t position, unsigned char *into,
                  parity_error *error);

#endif
