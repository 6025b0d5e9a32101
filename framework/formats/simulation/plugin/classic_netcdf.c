/* NetCDF's classic, 64-bit offset and 64-bit data formats. */
#include "framework/formats/simulation/plugin/readers.h"

#include <netcdf.h>
#include <string.h>

static const struct {
    parity_dtype dtype;
    size_t size;
} types[] = {
    [NC_BYTE] = {PARITY_I8, 1},   [NC_CHAR] = {PARITY_NO_DTYPE, 1}, [NC_SHORT] = {PARITY_I16, 2},
    [NC_INT] = {PARITY_I32, 4},   [NC_FLOAT] = {PARITY_F32, 4},     [NC_DOUBLE] = {PARITY_F64, 8},
    [NC_UBYTE] = {PARITY_U8, 1},  [NC_USHORT] = {PARITY_U16, 2},    [NC_UINT] = {PARITY_U32, 4},
    [NC_INT64] = {PARITY_I64, 8}, [NC_UINT64] = {PARITY_U64, 8}};

struct reading {
    int file, unlimited;
    struct contents *contents;
    double count_bytes; /* of a length in the header */
    double least_size;  /* of a file with this header: libnetcdf reads zeros beyond the end */
    parity_error *error;
};

static bool succeeded(int status, parity_error *error)
{
    return status == NC_NOERR ||
           fail(error, PARITY_BAD_FILE, "libnetcdf cannot read it (%s); copy it again",
                nc_strerror(status));
}

static bool is_known(nc_type type, parity_error *error)
{
    return succeeded(type > 0 && (size_t)type < COUNT_OF(types) ? NC_NOERR : NC_EBADTYPE, error);
}

/* The header keeps a length, and the bytes up to a multiple of 4. */
static void count_in_header(struct reading *reading, size_t bytes)
{
    reading->least_size += reading->count_bytes + (double)(bytes + -bytes % 4);
}

static bool describe_attribute(struct reading *reading, int variable, int index, const char *owner)
{
    struct arena *arena = &reading->contents->arena;
    char name[NC_MAX_NAME + 1] = "";
    nc_type type;
    size_t count;
    if (!succeeded(nc_inq_attname(reading->file, variable, index, name), reading->error) ||
        !succeeded(nc_inq_att(reading->file, variable, name, &type, &count), reading->error) ||
        !is_known(type, reading->error))
        return false;
    count_in_header(reading, strlen(name));
    count_in_header(reading, count * types[type].size + sizeof(int32_t));
    struct attribute *attribute = ARRAY_PUSH(&reading->contents->attributes);
    if (!attribute)
        return fail_no_memory(reading->error);
    void *values = count <= MOST_ATTRIBUTE_BYTES / types[type].size
                       ? arena_alloc(arena, count + 1, types[type].size)
                       : NULL;
    if (values && !succeeded(nc_get_att(reading->file, variable, name, values), reading->error))
        return false;
    *attribute = (struct attribute){owner, arena_string(arena, name), types[type].dtype,
                                    .count = values && type == NC_CHAR ? strlen(values) : count,
                                    .values = values};
    return true;
}

static bool describe_attributes(struct reading *reading, int variable, const char *owner)
{
    int count;
    bool ok = succeeded(nc_inq_varnatts(reading->file, variable, &count), reading->error);
    count_in_header(reading, sizeof(int32_t));
    for (int i = 0; ok && i < count; i++)
        ok = describe_attribute(reading, variable, i, owner);
    return ok;
}

static bool describe_shape(struct reading *reading, int id, struct variable *variable,
                           double *bytes)
{
    int rank, dimensions[NC_MAX_VAR_DIMS];
    if (!succeeded(nc_inq_varndims(reading->file, id, &rank), reading->error) ||
        !succeeded(rank > NC_MAX_VAR_DIMS ? NC_EMAXDIMS
                                          : nc_inq_vardimid(reading->file, id, dimensions),
                   reading->error))
        return false;
    variable->shape.ndim = variable->key.rank = rank;
    for (int d = 0; d < rank && d < PARITY_MAX_DIMS; d++) {
        char name[NC_MAX_NAME + 1] = "";
        size_t length;
        if (!succeeded(nc_inq_dim(reading->file, dimensions[d], name, &length), reading->error))
            return false;
        *bytes *= (double)length;
        variable->shape.dims[d] = length;
        variable->dimensions[d] = arena_string(&reading->contents->arena, name);
        variable->is_unlimited[d] = dimensions[d] == reading->unlimited;
    }
    if (!shape_is_valid(&variable->shape))
        variable->unreadable = VARIABLE_BEYOND_LIMITS;
    return true;
}

static bool describe_variable(struct reading *reading, int id, double offset_bytes)
{
    struct contents *contents = reading->contents;
    char name[NC_MAX_NAME + 1] = "";
    nc_type type;
    if (!succeeded(nc_inq_var(reading->file, id, name, &type, NULL, NULL, NULL), reading->error) ||
        !is_known(type, reading->error))
        return false;
    struct variable variable = {.name = arena_string(&contents->arena, name),
                                .dtype = types[type].dtype,
                                .first_attribute = contents->attributes.count,
                                .other_kind = type == NC_CHAR ? "strings" : NULL};
    double bytes = (double)types[type].size;
    variable.key.path = variable.name;
    if (!describe_shape(reading, id, &variable, &bytes) ||
        !describe_attributes(reading, id, variable.name))
        return false;
    variable.attribute_count = contents->attributes.count - variable.first_attribute;
    count_in_header(reading, strlen(name));
    reading->least_size +=
        (variable.key.rank + 2) * reading->count_bytes + sizeof(int32_t) + offset_bytes + bytes;
    return contents_add(contents, &variable, reading->error);
}

static bool count_dimensions(struct reading *reading, int count)
{
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1] = "";
        if (!succeeded(nc_inq_dimname(reading->file, i, name), reading->error))
            return false;
        count_in_header(reading, strlen(name));
        reading->least_size += reading->count_bytes;
    }
    return true;
}

static bool describe(int64_t file, bool follows_links, struct contents *contents,
                     parity_error *error)
{
    (void)follows_links;
    struct reading reading = {(int)file, .contents = contents, .error = error};
    int format, dimensions, variables;
    if (!succeeded(nc_inq_format(reading.file, &format), error) ||
        !succeeded(nc_inq(reading.file, &dimensions, &variables, NULL, &reading.unlimited), error))
        return false;
    contents->is_netcdf = true;
    reading.count_bytes = format == NC_FORMAT_CDF5 ? 8 : 4;
    /* The start of the file, of the dimensions and of the variables. */
    reading.least_size = 3 * (sizeof(int32_t) + reading.count_bytes);
    bool ok =
        count_dimensions(&reading, dimensions) && describe_attributes(&reading, NC_GLOBAL, "");
    for (int i = 0; ok && i < variables; i++)
        ok = describe_variable(&reading, i, format == NC_FORMAT_CLASSIC ? 4 : 8);
    contents->least_size = reading.least_size;
    return ok;
}

/* The path is absolute and has no "//", so libnetcdf cannot take it for a URL. */
static bool open_file(const char *path, int64_t *file, parity_error *error)
{
    int id = -1;
    bool ok = succeeded(nc__open(path, NC_NOWRITE, &(size_t){256 << 10}, &id), error);
    *file = id;
    return ok;
}

static bool read_box(int64_t file, bool follows_links, const struct variable_key *key,
                     const uint64_t *corner, const uint64_t *size, void *into, parity_error *error)
{
    (void)follows_links;
    size_t start[PARITY_MAX_DIMS] = {0}, count[PARITY_MAX_DIMS] = {1};
    for (int d = 0; d < key->rank; d++) {
        start[d] = corner[d];
        count[d] = size[d];
    }
    int id;
    return succeeded(nc_inq_varid((int)file, key->path, &id), error) &&
           succeeded(nc_get_vara((int)file, id, start, count, into), error);
}

static void close_file(int64_t file)
{
    (void)nc_close((int)file);
}

const struct container_reader classic_netcdf_reader = {open_file, describe, read_box, close_file};
