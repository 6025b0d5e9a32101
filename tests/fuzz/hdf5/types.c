#include "tests/fuzz/hdf5/build.h"

enum { MOST_DEPTH = 3 };

static hid_t choose_integer(struct choices *choices)
{
    const hid_t types[] = {H5T_STD_I16LE, H5T_STD_I8LE,  H5T_STD_U8LE,  H5T_STD_U16BE,
                           H5T_STD_I32LE, H5T_STD_I32BE, H5T_STD_U32LE, H5T_STD_I64LE,
                           H5T_STD_U64BE, H5T_STD_I16BE};
    return H5Tcopy(CHOOSE_FROM(choices, types));
}

static hid_t choose_float(struct choices *choices)
{
    const hid_t types[] = {H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_IEEE_F64BE};
    return H5Tcopy(CHOOSE_FROM(choices, types));
}

/* f16, bf16, and others that no hardware has. */
static hid_t choose_narrow_float(struct choices *choices)
{
    static const size_t sizes[] = {2, 2, 1, 3}, exponents[] = {5, 8, 4, 6};
    hid_t type = choose_float(choices);
    size_t size = CHOOSE_FROM(choices, sizes), sign = 8 * size - 1;
    size_t exponent = exponents[choose(choices, size > 1 ? COUNT_OF(exponents) : 1)];
    (void)H5Tset_fields(type, sign, sign - exponent, exponent, 0, sign - exponent);
    (void)H5Tset_precision(type, 8 * size);
    (void)H5Tset_size(type, size);
    (void)H5Tset_ebias(type, ((size_t)1 << (exponent - 1)) - 1 + choose(choices, 4) / 3);
    return type;
}

static hid_t choose_padded_integer(struct choices *choices)
{
    hid_t type = choose_integer(choices);
    (void)H5Tset_precision(type, 2 + choose(choices, 70));
    (void)H5Tset_offset(type, choose(choices, 9));
    return type;
}

static hid_t choose_enum(struct choices *choices)
{
    static const char *const names[] = {"FALSE", "TRUE", "OTHER"};
    SCOPED_ID base = choose_integer(choices);
    hid_t type = H5Tenum_create(base);
    for (unsigned i = 0, last = choose(choices, 3); i <= last && i < COUNT_OF(names); i++)
        (void)H5Tenum_insert(type, names[i], &(uint64_t){i + choose(choices, 4) / 3});
    return type;
}

static hid_t choose_leaf(struct choices *choices)
{
    const hid_t others[] = {H5T_STD_B8LE, H5T_STD_B32BE, H5T_NATIVE_LDOUBLE, H5T_STD_REF_OBJ};
    switch (choose(choices, 12)) {
    case 0:
        return choose_narrow_float(choices);
    case 1:
        return choose_padded_integer(choices);
    case 2:
        return choose_enum(choices);
    case 3:
        return H5Tcopy(CHOOSE_FROM(choices, others));
    case 4: {
        size_t size = choose(choices, 6);
        return H5Tcreate(choose(choices, 2) ? H5T_OPAQUE : H5T_STRING, size ? size : 1);
    }
    case 5:
    case 6:
    case 7:
        return choose_integer(choices);
    default:
        return choose_float(choices);
    }
}

static hid_t choose_within(struct choices *choices, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_DEPTH deep */
static hid_t choose_compound(struct choices *choices, int depth)
{
    static const char *const names[] = {"r", "i", "real", "imag", "a", "a.b", "b"};
    hid_t type = H5Tcreate(H5T_COMPOUND, 1), member = H5I_INVALID_HID;
    size_t end = 0, first = choose(choices, COUNT_OF(names));
    for (size_t i = 0, count = 1 + choose(choices, 3); i < count; i++) {
        if (!i || choose(choices, 2)) {
            hdf5_release(&member);
            member = choose_within(choices, depth + 1);
        }
        size_t offset = end + choose(choices, 8) / 6;
        (void)H5Tset_size(type, end = offset + H5Tget_size(member));
        (void)H5Tinsert(type, names[(first + i) % COUNT_OF(names)], offset, member);
    }
    hdf5_release(&member);
    return type;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_DEPTH deep */
static hid_t choose_within(struct choices *choices, int depth)
{
    enum { COMPOUND = 12, ARRAY = 14, SEQUENCE, KINDS };
    unsigned kind = depth < MOST_DEPTH ? choose(choices, KINDS) : 0;
    if (kind < COMPOUND)
        return choose_leaf(choices);
    if (kind < ARRAY)
        return choose_compound(choices, depth);
    SCOPED_ID item = choose_within(choices, depth + 1);
    const hsize_t sizes[] = {1 + choose(choices, 3), 2, 1};
    return kind == ARRAY ? H5Tarray_create2(item, 1 + choose(choices, 3), sizes)
                         : H5Tvlen_create(item);
}

hid_t choose_type(struct choices *choices)
{
    return choose_within(choices, 0);
}

bool type_takes_any_bytes(hid_t type)
{
    return H5Tdetect_class(type, H5T_VLEN) == 0 && H5Tdetect_class(type, H5T_REFERENCE) == 0;
}
