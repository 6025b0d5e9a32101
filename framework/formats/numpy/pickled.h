/* How NumPy pickles an array: as its shape, its dtype, its order and a string of its bytes. */
#ifndef FRAMEWORK_FORMATS_NUMPY_PICKLED_H
#define FRAMEWORK_FORMATS_NUMPY_PICKLED_H

#include "framework/formats/dense.h"
#include "framework/formats/pickle/pickle.h"

struct pickled_array {
    enum {
        PICKLED_NO_ARRAY,
        PICKLED_NUMBERS,
        PICKLED_OBJECTS,
        PICKLED_STRINGS,
        PICKLED_OTHER
    } kind;
    struct dense_array layout;
    struct pickle *data; /* of objects, a list of them in row-major order */
};

struct pickled_array pickled_array_describe(const struct pickle *value);

enum { PICKLED_SCALAR_BYTES = 16 };

/* The dtype of a NumPy scalar that is a number, and its bytes in native order. PARITY_NO_DTYPE for
 * any other value. `pickle` is the extent that it was read from. */
parity_dtype pickled_scalar(const struct pickle *value, struct extent pickle,
                            unsigned char bytes[PICKLED_SCALAR_BYTES]);

/* Adds an array of numbers. `pickle` is the extent that it was read from. */
bool pickled_array_add(struct run *run, const char *name, const struct pickled_array *array,
                       struct extent pickle, parity_error *error);

#endif
