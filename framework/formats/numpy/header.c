#include "framework/formats/numpy/header.h"

#include "framework/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 1 << 20 };

/* ml_dtypes has no type codes of its own: e5m2 is "f1", bf16 "V2", and other 8-bit types "V1". */
static const struct {
    const char *code;
    parity_dtype dtype;
} type_codes[] = {
    {"f8", PARITY_F64}, {"f4", PARITY_F32},   {"f2", PARITY_F16},  {"f1", PARITY_F8_E5M2},
    {"i1", PARITY_I8},  {"i2", PARITY_I16},   {"i4", PARITY_I32},  {"i8", PARITY_I64},
    {"u1", PARITY_U8},  {"u2", PARITY_U16},   {"u4", PARITY_U32},  {"u8", PARITY_U64},
    {"c8", PARITY_C64}, {"c16", PARITY_C128}, {"b1", PARITY_BOOL}, {"V2", PARITY_BF16},
};

parity_dtype npy_dtype(const char *code)
{
    for (size_t i = 0; i < COUNT_OF(type_codes); i++)
        if (strcmp(code, type_codes[i].code) == 0)
            return type_codes[i].dtype;
    return PARITY_NO_DTYPE;
}

static bool take(const char **at, const char *word)
{
    *at += strspn(*at, " \t\r\n");
    bool found = string_starts_with(*at, word);
    if (found)
        *at += strlen(word);
    return found;
}

static bool take_string(const char **at, char *string, size_t capacity)
{
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end || end == *at || (size_t)(end - *at) >= capacity)
        return false;
    memcpy(string, *at, (size_t)(end - *at));
    string[end - *at] = '\0';
    *at = end + 1;
    return true;
}

static bool take_shape(const char **at, struct shape *shape)
{
    *shape = (struct shape){0};
    if (!take(at, "("))
        return false;
    while (!take(at, ")")) {
        if (**at < '0' || **at > '9' || shape->ndim == PARITY_MAX_DIMS)
            return false;
        char *end;
        shape->dims[shape->ndim++] = strtoull(*at, &end, 10);
        *at = end + (*end == 'L'); /* as Python 2 wrote them */
        if (!take(at, ",") && **at != ')')
            return false;
    }
    return shape_is_valid(shape);
}

static bool parse(const char *at, struct npy_header *header)
{
    bool has_order = false, has_shape = false;
    if (!take(&at, "{"))
        return false;
    while (!take(&at, "}")) {
        char key[16];
        bool ok = take_string(&at, key, sizeof key) && take(&at, ":");
        if (ok && strcmp(key, "descr") == 0) {
            if (take(&at, "["))
                return true;
            ok = take_string(&at, header->descr, sizeof header->descr);
        } else if (ok && strcmp(key, "fortran_order") == 0) {
            header->fortran_order = take(&at, "True");
            ok = has_order = header->fortran_order || take(&at, "False");
        } else {
            ok = has_shape = ok && strcmp(key, "shape") == 0 && take_shape(&at, &header->shape);
        }
        if (!ok || (!take(&at, ",") && *at != '}'))
            return false;
    }
    return *header->descr && has_order && has_shape;
}

static bool refuse_header(parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "its .npy header is damaged, or beyond the limit of %d dimensions",
                PARITY_MAX_DIMS);
}

bool npy_header_read(struct extent_cursor *cursor, struct npy_header *header, parity_error *error)
{
    *header = (struct npy_header){0};
    struct {
        char magic[sizeof NPY_MAGIC - 1];
        unsigned char major, minor;
    } start;
    uint32_t size = 0;
    if (!extent_read(cursor, &start, sizeof start, error))
        return false;
    if (memcmp(start.magic, NPY_MAGIC, sizeof start.magic) != 0)
        return refuse_header(error);
    if (start.major < 1 || start.major > 3)
        return fail(error, PARITY_BAD_FILE, "it is .npy version %d, and numparity reads 1 to 3",
                    start.major);
    if (!extent_read(cursor, &size, start.major == 1 ? 2 : 4, error))
        return false;
    if (size > MOST_HEADER_BYTES)
        return fail(error, PARITY_BAD_FILE,
                    "its .npy header is beyond the limit of 1 MiB: the file is damaged");
    char *text = calloc(size + 1, 1);
    bool ok = (text || fail_no_memory(error)) && extent_read(cursor, text, size, error) &&
              (parse(text, header) || refuse_header(error));
    free(text);
    return ok;
}
