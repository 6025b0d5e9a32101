/* Takes a dataset's type apart. Each number, or array of numbers, within it is a variable, which
 * libhdf5 reads through a type that has only that member. */
#include "framework/base/text.h"
#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <string.h>
#include <strings.h>

enum { MOST_NESTING = 32, MOST_ITEM_BYTES = 256 << 20 };

/* The way from the dataset's type to a part of it: a member, or else the items of an array. */
struct nesting {
    const struct nesting *outer;
    const char *member;
    unsigned rank;
    hsize_t sizes[H5S_MAX_RANK];
    int depth;
};

struct dissection {
    struct walk *walk;
    hid_t whole;
};

/* Releases `type`. */
static hid_t wrap(hid_t type, const struct nesting *nesting)
{
    for (; nesting; nesting = nesting->outer) {
        SCOPED_ID inner = type;
        type = nesting->member ? H5Tcreate(H5T_COMPOUND, H5Tget_size(inner))
                               : H5Tarray_create2(inner, nesting->rank, nesting->sizes);
        if (nesting->member)
            (void)H5Tinsert(type, nesting->member, 0, inner);
    }
    return type;
}

static bool add_unreadable(struct walk *walk, struct variable variable, const char *why)
{
    variable.unreadable = why;
    return walk_add(walk, &variable);
}

static bool add_numbers(const struct dissection *dissection, hid_t number,
                        const struct nesting *nesting, struct variable variable)
{
    struct walk *walk = dissection->walk;
    SCOPED_ID type = wrap(number, nesting);
    if (H5Tget_size(type) > MOST_ITEM_BYTES)
        return add_unreadable(walk, variable, "one item of its type is beyond 256 MiB; divide it");
    void *encoded = NULL;
    if (H5Tencode(type, NULL, &variable.key.type_size) < 0 ||
        !(encoded = arena_alloc(&walk->contents->arena, variable.key.type_size, 1)) ||
        H5Tencode(type, encoded, &variable.key.type_size) < 0)
        return fail_in_hdf5(walk->error);
    variable.key.type = encoded;
    bool is_as_stored = H5Tequal(type, dissection->whole) > 0;
    variable.is_deflated &= is_as_stored;
    if (variable.is_plain && !is_as_stored)
        variable.is_plain = variable.big_endian =
            H5Tset_order(type, H5T_ORDER_BE) >= 0 && H5Tequal(type, dissection->whole) > 0;
    return walk_add(walk, &variable);
}

static bool are_complex_names(const char *real, const char *imaginary)
{
    static const char *const pairs[][2] = {
        {"r", "i"}, {"re", "im"}, {"real", "imag"}, {"real", "imaginary"}};
    for (size_t i = 0; real && imaginary && i < COUNT_OF(pairs); i++)
        if (strcasecmp(real, pairs[i][0]) == 0 && strcasecmp(imaginary, pairs[i][1]) == 0)
            return true;
    return false;
}

static const char *member_name(hid_t type, unsigned index, struct arena *arena)
{
    char *name = H5Tget_member_name(type, index);
    const char *copy = arena_string(arena, name);
    (void)H5free_memory(name);
    return copy;
}

static hid_t complex_type(hid_t type, parity_dtype *dtype, struct arena *arena)
{
    if (H5Tget_nmembers(type) != 2)
        return H5I_INVALID_HID;
    const char *real = member_name(type, 0, arena), *imaginary = member_name(type, 1, arena);
    parity_dtype part = PARITY_NO_DTYPE;
    SCOPED_ID first = H5Tget_member_type(type, 0);
    SCOPED_ID second = H5Tget_member_type(type, 1);
    SCOPED_ID number = hdf5_number_type(first, &part);
    if (!are_complex_names(real, imaginary) || H5Tequal(first, second) <= 0 ||
        (part != PARITY_F64 && part != PARITY_F32 && part != PARITY_F16))
        return H5I_INVALID_HID;
    *dtype = part == PARITY_F64 ? PARITY_C128 : part == PARITY_F32 ? PARITY_C64 : PARITY_C32;
    hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(number));
    (void)H5Tinsert(pair, real, 0, number);
    (void)H5Tinsert(pair, imaginary, H5Tget_size(number), number);
    return pair;
}

/* Equal numbers mean the same only if the two files name them alike. */
static bool add_enum_names(struct walk *walk, hid_t type, const char *owner)
{
    struct arena *arena = &walk->contents->arena;
    SCOPED_ID base = H5Tget_super(type);
    struct text text = {0};
    for (int i = 0; H5Tget_size(base) <= sizeof(long long) && i < H5Tget_nmembers(type); i++) {
        long long value = 0;
        const char *name = member_name(type, (unsigned)i, arena);
        (void)H5Tget_member_value(type, (unsigned)i, &value);
        (void)H5Tconvert(base, H5T_NATIVE_LLONG, 1, &value, NULL, H5P_DEFAULT);
        text_format(&text, "%s%s=%lld", i ? ", " : "", name ? name : "", value);
    }
    struct attribute names = {owner, "(enum)", .count = text.length};
    names.values = text_move_to_arena(&text, arena);
    return ARRAY_APPEND(&walk->contents->attributes, names) || fail_no_memory(walk->error);
}

static bool dissect(const struct dissection *dissection, hid_t type, const struct nesting *nesting,
                    struct variable variable);

static bool dissect_members(const struct dissection *dissection, hid_t type, struct nesting member,
                            const struct variable *whole)
{
    struct arena *arena = &dissection->walk->contents->arena;
    bool ok = true;
    for (int i = 0; ok && i < H5Tget_nmembers(type); i++) {
        struct variable part = *whole;
        part.attribute_count = 0;
        if (!(member.member = member_name(type, (unsigned)i, arena)) ||
            !(part.name = arena_format(arena, "%s.%s", whole->name, member.member)))
            return fail_no_memory(dissection->walk->error);
        SCOPED_ID inner = H5Tget_member_type(type, (unsigned)i);
        ok = dissect(dissection, inner, &member, part);
    }
    return ok;
}

static bool append_dimension(struct shape *shape, uint64_t size)
{
    if (shape->ndim == PARITY_MAX_DIMS)
        return false;
    shape->dims[shape->ndim++] = size;
    return shape_is_valid(shape);
}

static bool dissect_array(const struct dissection *dissection, hid_t type, struct nesting array,
                          struct variable variable)
{
    int rank = H5Tget_array_dims2(type, array.sizes);
    if (rank < 0)
        return fail_in_hdf5(dissection->walk->error);
    array.rank = (unsigned)rank;
    for (int d = 0; d < rank; d++)
        if (!append_dimension(&variable.shape, array.sizes[d]))
            return add_unreadable(dissection->walk, variable, VARIABLE_BEYOND_LIMITS);
    SCOPED_ID item = H5Tget_super(type);
    return dissect(dissection, item, &array, variable);
}

static bool add_other(const struct dissection *dissection, hid_t type,
                      const struct nesting *nesting, struct variable variable)
{
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_OPAQUE) {
        variable.dtype = PARITY_U8;
        return append_dimension(&variable.shape, H5Tget_size(type))
                   ? add_numbers(dissection, H5Tcopy(type), nesting, variable)
                   : add_unreadable(dissection->walk, variable, VARIABLE_BEYOND_LIMITS);
    }
    if (class == H5T_STRING || class == H5T_REFERENCE)
        variable.other_kind = class == H5T_STRING ? "strings" : "references";
    else if (class == H5T_VLEN)
        variable.unreadable = "its rows have variable lengths; store them as one array";
    else
        variable.unreadable = "no dtype holds its type exactly, as with long double; store it as "
                              "f64 or i64";
    return walk_add(dissection->walk, &variable);
}

static bool dissect(const struct dissection *dissection, hid_t type, const struct nesting *nesting,
                    struct variable variable)
{
    struct walk *walk = dissection->walk;
    struct nesting inner = {nesting, .depth = nesting ? nesting->depth + 1 : 0};
    H5T_class_t class = H5Tget_class(type);
    if (inner.depth > MOST_NESTING)
        return add_unreadable(walk, variable, "its type is nested more than 32 deep; flatten it");
    hid_t number = class == H5T_COMPOUND
                       ? complex_type(type, &variable.dtype, &walk->contents->arena)
                       : hdf5_number_type(type, &variable.dtype);
    if (number >= 0)
        return add_numbers(dissection, number, nesting, variable) &&
               (class != H5T_ENUM || variable.dtype == PARITY_BOOL ||
                add_enum_names(walk, type, variable.name));
    if (class == H5T_COMPOUND)
        return dissect_members(dissection, type, inner, &variable);
    return class == H5T_ARRAY ? dissect_array(dissection, type, inner, variable)
                              : add_other(dissection, type, nesting, variable);
}

bool hdf5_describe_type(struct walk *walk, hid_t type, const struct variable *whole)
{
    return dissect(&(struct dissection){walk, type}, type, NULL, *whole);
}
