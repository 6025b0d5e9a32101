/* A dataset's shape, and how it is stored. */
#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <string.h>

/* A file of a few bytes can state any size. */
static const double MOST_UNWRITTEN_BYTES = 0x1p34, MOST_INFLATION = 0x1p20;

/* NetCDF-4 keeps a dimension without coordinates as a dataset that says so. */
static bool is_bare_dimension(hid_t dataset, struct arena *arena)
{
    const char **names = hdf5_read_strings(dataset, "NAME", arena, &(size_t){0});
    return names &&
           string_starts_with(names[0], "This is a netCDF dimension but not a netCDF variable");
}

/* It marks a variable that is named like a dimension and does not hold its coordinates. */
static const char *name_of(const char *path, struct arena *arena)
{
    static const char MARK[] = "_nc4_non_coord_";
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    return string_starts_with(last, MARK)
               ? arena_format(arena, "%.*s%s", (int)(last - path), path, last + strlen(MARK))
               : path;
}

static bool read_shape(hid_t dataset, struct variable *variable, parity_error *error)
{
    SCOPED_ID space = H5Dget_space(dataset);
    hsize_t sizes[H5S_MAX_RANK], most[H5S_MAX_RANK];
    int rank = space < 0 ? -1 : H5Sget_simple_extent_dims(space, sizes, most);
    if (rank < 0)
        return fail_in_hdf5(error);
    variable->shape.ndim = variable->key.rank = rank;
    for (int d = 0; d < rank && d < PARITY_MAX_DIMS; d++) {
        variable->shape.dims[d] = sizes[d];
        variable->is_unlimited[d] = most[d] == H5S_UNLIMITED;
    }
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        variable->shape = (struct shape){1, {0}};
    if (!shape_is_valid(&variable->shape))
        variable->unreadable = VARIABLE_BEYOND_LIMITS;
    return true;
}

static bool has_filter(hid_t creation, int place, H5Z_filter_t filter)
{
    return H5Pget_filter2(creation, (unsigned)place, NULL, NULL, NULL, 0, NULL, NULL) == filter;
}

static const char *why_filter_is_missing(hid_t creation, struct arena *arena)
{
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return arena_format(arena,
                                "libhdf5 lacks its filter, number %d%s%s; install that and set "
                                "HDF5_PLUGIN_PATH",
                                filter, *name ? ", " : "", name);
    }
    return NULL;
}

static const char *why_unreadable(struct walk *walk, hid_t dataset, hid_t creation, double bytes)
{
    if (hdf5_lies_outside(creation))
        return walk->follows_links
                   ? hdf5_why_outside_is_incomplete(walk, dataset, creation, bytes)
                   : "it is a virtual dataset, or has external storage, so its data may lie in "
                     "other files; give --follow-links";
    if (bytes > MOST_UNWRITTEN_BYTES &&
        bytes > MOST_UNWRITTEN_BYTES + MOST_INFLATION * (double)H5Dget_storage_size(dataset))
        return "more than 16 GiB of it were never written; shrink it";
    return why_filter_is_missing(creation, &walk->contents->arena);
}

static bool read_storage(struct walk *walk, hid_t dataset, hid_t type, struct variable *variable)
{
    SCOPED_ID creation = H5Dget_create_plist(dataset);
    if (creation < 0)
        return fail_in_hdf5(walk->error);
    double bytes = (double)shape_elements(&variable->shape) * (double)H5Tget_size(type);
    if (bytes > 0 && (variable->unreadable = why_unreadable(walk, dataset, creation, bytes)))
        return true;
    variable->is_unwritten =
        bytes > 0 && !hdf5_lies_outside(creation) && H5Dget_storage_size(dataset) == 0;
    hsize_t chunk[H5S_MAX_RANK] = {0};
    H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_CHUNKED && H5Pget_chunk(creation, H5S_MAX_RANK, chunk) < 0)
        return fail_in_hdf5(walk->error);
    for (int d = 0; d < variable->key.rank; d++)
        variable->chunk[d] = chunk[d];
    int filters = H5Pget_nfilters(creation);
    variable->is_filtered = filters > 0;
    variable->is_shuffled = filters == 2 && has_filter(creation, 0, H5Z_FILTER_SHUFFLE);
    variable->is_deflated = layout == H5D_CHUNKED && filters == 1 + variable->is_shuffled &&
                            has_filter(creation, filters - 1, H5Z_FILTER_DEFLATE);
    if (hdf5_lies_outside(creation)) {
        variable->is_plain = false;
        variable->key.lies_outside = true;
        listing_add(&walk->contents->followed, "%s", variable->name);
    }
    /* With a user block, what was never written has an offset all the same. */
    variable->is_plain = variable->is_plain && layout == H5D_CONTIGUOUS &&
                         (double)H5Dget_storage_size(dataset) == bytes &&
                         (variable->position = H5Dget_offset(dataset)) != HADDR_UNDEF;
    return true;
}

bool hdf5_describe_dataset(struct walk *walk, hid_t dataset, struct object_id id, const char *path)
{
    struct contents *contents = walk->contents;
    struct variable whole = {.name = name_of(path, &contents->arena),
                             .key.path = path,
                             .first_attribute = contents->attributes.count,
                             .is_plain = id.file == walk->plain_file};
    size_t first = contents->variables.count;
    if (!whole.name)
        return fail_no_memory(walk->error);
    if (!hdf5_note_scale(walk, dataset, id, path))
        return false;
    if (is_bare_dimension(dataset, &contents->arena))
        return contents->is_netcdf = true;
    if (!hdf5_describe_attributes(walk, dataset, whole.name) ||
        !read_shape(dataset, &whole, walk->error))
        return false;
    whole.attribute_count = contents->attributes.count - whole.first_attribute;
    SCOPED_ID type = H5Dget_type(dataset);
    if (type < 0)
        return fail_in_hdf5(walk->error);
    if (!whole.unreadable && !read_storage(walk, dataset, type, &whole))
        return false;
    if (whole.unreadable)
        return walk_add(walk, &whole);
    return hdf5_describe_type(walk, type, &whole) && hdf5_note_dimensions(walk, dataset, id, first);
}
