/* The dtype that holds an HDF5 number exactly. */
#include "framework/formats/simulation/plugin/hdf5_calls.h"

static hid_t copy_as(hid_t type, parity_dtype which, parity_dtype *dtype)
{
    hid_t copy = H5Tcopy(type);
    (void)H5Tset_order(copy, H5T_ORDER_LE);
    *dtype = which;
    return copy;
}

static hid_t integer_type(hid_t type, parity_dtype *dtype)
{
    const struct {
        parity_dtype with_sign, without;
        hid_t signed_type, unsigned_type, bits;
    } widths[] = {{PARITY_I8, PARITY_U8, H5T_STD_I8LE, H5T_STD_U8LE, H5T_STD_B8LE},
                  {PARITY_I16, PARITY_U16, H5T_STD_I16LE, H5T_STD_U16LE, H5T_STD_B16LE},
                  {PARITY_I32, PARITY_U32, H5T_STD_I32LE, H5T_STD_U32LE, H5T_STD_B32LE},
                  {PARITY_I64, PARITY_U64, H5T_STD_I64LE, H5T_STD_U64LE, H5T_STD_B64LE}};
    size_t size = H5Tget_size(type), precision = H5Tget_precision(type), i = 0;
    while (i + 1 < COUNT_OF(widths) && size > 1U << i)
        i++;
    /* To a type of its size, libhdf5 would only swap the bytes, and take unused bits for data. */
    if (H5Tget_order(type) == H5T_ORDER_BE && size == 1U << i && precision < 8 * size)
        i++;
    if (precision > 64 || i == COUNT_OF(widths))
        return H5I_INVALID_HID;
    if (H5Tget_class(type) == H5T_BITFIELD)
        return copy_as(widths[i].bits, widths[i].without, dtype);
    return H5Tget_sign(type) == H5T_SGN_2
               ? copy_as(widths[i].signed_type, widths[i].with_sign, dtype)
               : copy_as(widths[i].unsigned_type, widths[i].without, dtype);
}

static hid_t float_type(hid_t type, parity_dtype *dtype)
{
    size_t sign_at, exponent_at, exponent, fraction_at, fraction;
    if (H5Tget_fields(type, &sign_at, &exponent_at, &exponent, &fraction_at, &fraction) < 0)
        return H5I_INVALID_HID;
    size_t size = H5Tget_size(type), bias = H5Tget_ebias(type);
    bool is_half = size == 2 && sign_at == 15 && fraction_at == 0 && exponent + fraction == 15;
    if (is_half && exponent == 5 && bias == 15)
        return copy_as(type, PARITY_F16, dtype);
    if (is_half && exponent == 8 && bias == 127)
        return copy_as(type, PARITY_BF16, dtype);
    if (exponent <= 8 && fraction <= 23 && bias <= 127)
        return copy_as(H5T_IEEE_F32LE, PARITY_F32, dtype);
    if (exponent <= 11 && fraction <= 52)
        return copy_as(H5T_IEEE_F64LE, PARITY_F64, dtype);
    return H5I_INVALID_HID;
}

/* h5py writes a bool as an enum. */
static hid_t enum_type(hid_t type, parity_dtype *dtype)
{
    SCOPED_ID base = H5Tget_super(type);
    hid_t number = integer_type(base, dtype);
    unsigned char no = 1, yes = 0;
    if (H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 &&
        H5Tenum_valueof(type, "FALSE", &no) >= 0 && H5Tenum_valueof(type, "TRUE", &yes) >= 0 &&
        no == 0 && yes == 1)
        *dtype = PARITY_BOOL;
    return number;
}

hid_t hdf5_number_type(hid_t type, parity_dtype *dtype)
{
    switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_BITFIELD:
        return integer_type(type, dtype);
    case H5T_FLOAT:
        return float_type(type, dtype);
    case H5T_ENUM:
        return enum_type(type, dtype);
    default:
        return H5I_INVALID_HID;
    }
}
