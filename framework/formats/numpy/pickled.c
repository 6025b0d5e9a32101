#include "framework/formats/numpy/pickled.h"

#include "framework/base/text.h"
#include "framework/formats/numpy/header.h"
#include "framework/formats/pickle/pickle.h"
#include "framework/formats/remarks.h"
#include "framework/tensor/dtype.h"

#include <string.h>

/* The module is numpy.core or numpy._core, by version. */
static bool calls_numpy(const struct pickle *object, const char *function)
{
    const char *callee = pickle_callee(object);
    return string_starts_with(callee, "numpy.") && strcmp(strrchr(callee, '.') + 1, function) == 0;
}

/* numpy.dtype("f4") with the state (version, byte order, ...). ml_dtypes gives a class. */
static void read_dtype(const struct pickle *dtype, struct pickled_array *array)
{
    static const char EXTENSION[] = "ml_dtypes.";
    const char *code = pickle_text(pickle_argument(dtype, 0));
    array->layout.big_endian =
        *pickle_text(pickle_item(pickle_part(dtype, PICKLE_STATE), 1)) == '>';
    if (string_starts_with(code, EXTENSION))
        array->layout.dtype = dtype_of_long_name(code + sizeof EXTENSION - 1);
    else if (*code != 'V')
        array->layout.dtype = npy_dtype(code);
    if (array->layout.dtype)
        array->kind = PICKLED_NUMBERS;
    else if (*code == 'O')
        array->kind = PICKLED_OBJECTS;
    else if (*code == 'S' || *code == 'U')
        array->kind = PICKLED_STRINGS;
}

struct pickled_array pickled_array_describe(const struct pickle *value)
{
    struct pickled_array array = {.kind = PICKLED_OTHER};
    const struct pickle *shape = NULL, *dtype = NULL, *state = pickle_part(value, PICKLE_STATE);
    if (calls_numpy(value, "_reconstruct")) {
        enum { SHAPE = 1, DTYPE, IS_FORTRAN, DATA };
        const struct pickle *is_fortran = pickle_item(state, IS_FORTRAN);
        if (!pickle_is(is_fortran, PICKLE_BOOL) || state->count != DATA + 1)
            return array;
        shape = state->items[SHAPE];
        dtype = state->items[DTYPE];
        array.layout.column_major = is_fortran->integer;
        array.data = state->items[DATA];
    } else if (calls_numpy(value, "_frombuffer")) {
        enum { DATA, DTYPE, SHAPE, ORDER };
        const char *order = pickle_text(pickle_argument(value, ORDER));
        if (strcmp(order, "C") != 0 && strcmp(order, "F") != 0)
            return array;
        shape = pickle_argument(value, SHAPE);
        dtype = pickle_argument(value, DTYPE);
        array.layout.column_major = *order == 'F';
        array.data = pickle_argument(value, DATA);
    } else if (!calls_numpy(value, "_mareconstruct")) {
        array.kind = PICKLED_NO_ARRAY;
    }
    if (pickle_shape(shape, &array.layout.shape) && shape_is_valid(&array.layout.shape))
        read_dtype(dtype, &array);
    return array;
}

parity_dtype pickled_scalar(const struct pickle *value, struct extent pickle,
                            unsigned char bytes[PICKLED_SCALAR_BYTES])
{
    if (!calls_numpy(value, "scalar"))
        return PARITY_NO_DTYPE;
    struct pickled_array array = {.data = pickle_argument(value, 1)};
    read_dtype(pickle_argument(value, 0), &array);
    bool is_text = strcmp(pickle_callee(array.data), "_codecs.encode") == 0;
    size_t size = dtype_info(array.layout.dtype)->size;
    struct extent data;
    bool is_read =
        array.kind == PICKLED_NUMBERS && !array.layout.big_endian &&
        pickle_string(is_text ? pickle_argument(array.data, 0) : array.data, pickle, &data) &&
        (is_text
             ? latin1_read(data, bytes, size)
             : data.size == size && storage_read(data.storage, data.position, size, bytes, NULL));
    return is_read ? array.layout.dtype : PARITY_NO_DTYPE;
}

bool pickled_array_add(struct run *run, const char *name, const struct pickled_array *array,
                       struct extent pickle, parity_error *error)
{
    uint64_t size = shape_elements(&array->layout.shape) * dtype_info(array->layout.dtype)->size;
    bool is_text = strcmp(pickle_callee(array->data), "_codecs.encode") == 0;
    struct extent data = {pickle.storage, pickle.position, 0};
    if (size &&
        !pickle_string(is_text ? pickle_argument(array->data, 0) : array->data, pickle, &data))
        return add_unsupported(run, name,
                               "it is a NumPy array of 4 GiB or more, or in a form that "
                               "numparity does not read; save it as a tensor",
                               error);
    if (size && is_text && !latin1_decode(run, &data, error))
        return false;
    if (data.size != size)
        return fail(error, PARITY_BAD_FILE, "its size does not fit its shape: the file is damaged");
    return dense_add(run, name, &array->layout, data, error);
}
