/* The header of a .npy array: a Python literal that gives its dtype, order and shape. */
#ifndef FRAMEWORK_FORMATS_NUMPY_HEADER_H
#define FRAMEWORK_FORMATS_NUMPY_HEADER_H

#include "framework/formats/extent.h"
#include "framework/tensor/shape.h"

#define NPY_MAGIC "\x93NUMPY"

struct npy_header {
    char descr[32]; /* "<f4"; empty for a structured dtype, and then nothing else is set */
    bool fortran_order;
    struct shape shape;
};

/* From a type code without its byte order, such as "f4"; PARITY_NO_DTYPE if numparity lacks it. */
parity_dtype npy_dtype(const char *code);

/* Versions 1 to 3. Leaves the cursor at the first element. */
bool npy_header_read(struct extent_cursor *cursor, struct npy_header *header, parity_error *error);

#endif
