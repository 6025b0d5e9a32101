/* NetCDF's classic, 64-bit offset and 64-bit data formats. */
#include "framework/formats/simulation/plugin/readers.h"

#include <limits.h>
#include <netcdf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    parity_dtype dtype;
    size_t size;
} types[] = {
    [NC_BYTE] = {PARITY_I8, 1},   [NC_CHAR] = {PARITY_NO_DTYPE, 1}, [NC_SHORT] = {PARITY_I16, 2},
    [NC_INT] = {PARITY_I32, 4},   [NC_FLOAT] = {PARITY_F32, 4},     [NC_DOUBLE] = {PARITY_F64, 8},
    [NC_UBYTE] = {PARITY_U8, 1},  [NC_USHORT] = {PARITY_U16, 2},    [NC_UINT] = {PARITY_U32, 4},
    [NC_INT64] = {PARITY_I64, 8}, [NC_UINT64] = {PARITY_U64, 8}};

struct header {
    FILE *file;
    uint64_t at, file_size;
    unsigned count_bytes, offset_bytes;
    bool is_sound;
};

static void skip(struct header *header, uint64_t count, uint64_t size)
{
    header->is_sound &= count <= (header->file_size - header->at) / size;
    uint64_t end = header->at + (count * size + 3) / 4 * 4;
    header->is_sound = header->is_sound && end <= header->file_size &&
                       fseeko(header->file, (off_t)end, SEEK_SET) == 0;
    header->at = header->is_sound ? end : header->file_size;
}

/* 0 once the header has proved unsound. */
static uint64_t take_number(struct header *header, unsigned bytes)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes; i++)
        number = number << 8 | (unsigned char)getc(header->file);
    skip(header, 1, bytes);
    return header->is_sound ? number : 0;
}

enum list { DIMENSIONS, ATTRIBUTES, VARIABLES };

static void skip_list(struct header *header, enum list list)
{
    skip(header, 1, sizeof(int32_t));
    for (uint64_t left = take_number(header, header->count_bytes); left && header->is_sound;
         left--) {
        uint64_t name_bytes = take_number(header, header->count_bytes);
        header->is_sound &= name_bytes <= NC_MAX_NAME;
        skip(header, name_bytes, 1);
        if (list == DIMENSIONS) {
            skip(header, 1, header->count_bytes);
        } else if (list == ATTRIBUTES) {
            uint64_t type = take_number(header, sizeof(int32_t));
            header->is_sound &= type > 0 && type < COUNT_OF(types);
            skip(header, take_number(header, header->count_bytes),
                 header->is_sound ? types[type].size : 1);
        } else {
            skip(header, take_number(header, header->count_bytes), header->count_bytes);
            skip_list(header, ATTRIBUTES);
            skip(header, 1, sizeof(int32_t) + header->count_bytes + header->offset_bytes);
        }
    }
}

/* libnetcdf believes the counts in a header, so one damaged byte can make it fill gigabytes. */
static bool measure_header(const char *path, uint64_t *size, parity_error *error)
{
    struct header header = {.file = fopen(path, "rbe")};
    struct stat status;
    if (header.file && fstat(fileno(header.file), &status) == 0) {
        header.file_size = (uint64_t)status.st_size;
        header.is_sound = true;
        unsigned version = take_number(&header, sizeof(int32_t)) & 0xff;
        header.count_bytes = version == 5 ? 8 : 4;
        header.offset_bytes = version == 1 ? 4 : 8;
        skip(&header, 1, header.count_bytes);
        for (enum list list = DIMENSIONS; list <= VARIABLES; list++)
            skip_list(&header, list);
    }
    if (header.file)
        (void)fclose(header.file);
    *size = header.at;
    return header.is_sound || fail(error, PARITY_BAD_FILE,
                                   "its header is truncated, damaged or unreadable; copy it again");
}

struct reading {
    int file, unlimited;
    struct contents *contents;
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

static bool describe_variable(struct reading *reading, int id)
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
    contents->least_size += bytes;
    return contents_add(contents, &variable, reading->error);
}

static bool describe(int64_t file, bool follows_links, struct contents *contents,
                     parity_error *error)
{
    (void)follows_links;
    struct reading reading = {(int)file, .contents = contents, .error = error};
    char path[PATH_MAX] = "";
    uint64_t header_size;
    int variables;
    if (!succeeded(nc_inq_path(reading.file, NULL, path), error) ||
        !measure_header(path, &header_size, error) ||
        !succeeded(nc_inq(reading.file, NULL, &variables, NULL, &reading.unlimited), error))
        return false;
    contents->is_netcdf = true;
    contents->least_size = (double)header_size; /* libnetcdf reads zeros beyond the end */
    bool ok = describe_attributes(&reading, NC_GLOBAL, "");
    for (int i = 0; ok && i < variables; i++)
        ok = describe_variable(&reading, i);
    return ok;
}

/* The path is absolute and has no "//", so libnetcdf cannot take it for a URL. */
static bool open_file(const char *path, int64_t *file, parity_error *error)
{
    int id = -1;
    bool ok = measure_header(path, &(uint64_t){0}, error) &&
              succeeded(nc__open(path, NC_NOWRITE, &(size_t){256 << 10}, &id), error);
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
