#include "tests/fuzz/hdf5/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 3, LONGEST_TEXT = 64 };

static void write_attribute(hid_t object, const char *name, hid_t type, hid_t space,
                            hid_t given_type, const void *values)
{
    SCOPED_ID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (values)
        (void)H5Awrite(attribute, given_type, values);
}

static void write_texts(struct choices *choices, hid_t object, const char *name, hid_t space)
{
    static const char *const words[] = {
        "true", "DIMENSION_SCALE", "time",
        "",     "\033[2J\xff",     "This is a netCDF dimension but not a netCDF variable.  3"};
    const char *pointers[MOST_VALUES];
    char texts[MOST_VALUES][LONGEST_TEXT] = {0};
    for (int i = 0; i < MOST_VALUES; i++) {
        pointers[i] = CHOOSE_FROM(choices, words);
        memcpy(texts[i], pointers[i], strlen(pointers[i]));
    }
    bool is_variable = choose(choices, 2);
    SCOPED_ID type = H5Tcopy(H5T_C_S1);
    (void)H5Tset_size(type, is_variable ? H5T_VARIABLE : LONGEST_TEXT);
    write_attribute(object, name, type, space, type, is_variable ? (void *)pointers : texts);
}

static void write_numbers(struct choices *choices, hid_t object, const char *name, hid_t space)
{
    static const double numbers[] = {0.5,    0,    1,     -1,     2,   255,
                                     -32767, 1e30, 1e300, 0x1p53, NAN, INFINITY};
    const hid_t types[] = {H5T_IEEE_F32LE, H5T_IEEE_F64BE, H5T_STD_I8LE, H5T_STD_I16BE,
                           H5T_STD_U64LE};
    double values[MOST_VALUES];
    for (int i = 0; i < MOST_VALUES; i++)
        values[i] = CHOOSE_FROM(choices, numbers);
    write_attribute(object, name, CHOOSE_FROM(choices, types), space, H5T_NATIVE_DOUBLE, values);
}

static void write_any(struct choices *choices, hid_t object, const char *name, hid_t space)
{
    SCOPED_ID type = choose_type(choices);
    void *values =
        type_takes_any_bytes(type) ? choose_bytes(choices, MOST_VALUES * H5Tget_size(type)) : NULL;
    write_attribute(object, name, type, space, type, values);
    free(values);
}

void build_attribute(struct choices *choices, hid_t object)
{
    static const char *const names[] = {
        "_FillValue", "missing_value",  "scale_factor",     "add_offset",    "_Unsigned", "CLASS",
        "NAME",       "DIMENSION_LIST", "DIMENSION_LABELS", "_NCProperties", "units",     "(enum)"};
    static void (*const writers[])(struct choices *, hid_t, const char *,
                                   hid_t) = {write_numbers, write_texts, write_numbers, write_any};
    const char *name = CHOOSE_FROM(choices, names);
    hsize_t count = choose(choices, 2 * MOST_VALUES + 1);
    SCOPED_ID space = count > MOST_VALUES ? H5Screate(H5S_SCALAR)
                      : count             ? H5Screate_simple(1, &count, NULL)
                                          : H5Screate(H5S_NULL);
    CHOOSE_FROM(choices, writers)(choices, object, name, space);
}
