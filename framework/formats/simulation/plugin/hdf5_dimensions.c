/* A dimension is named by its label, or else by the first scale that is attached to it. Asking the
 * library for a scale's name would search the whole file each time. */
#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <string.h>

bool hdf5_is_scale(hid_t object, struct arena *arena)
{
    const char **kind = hdf5_read_strings(object, "CLASS", arena, &(size_t){0});
    return kind && strcmp(*kind, "DIMENSION_SCALE") == 0;
}

bool hdf5_note_scale(struct walk *walk, hid_t dataset, struct object_id id, const char *path)
{
    if (!hdf5_is_scale(dataset, &walk->contents->arena))
        return true;
    const char *slash = strrchr(path, '/');
    return ARRAY_APPEND(&walk->scales, (struct scale){id, .name = slash ? slash + 1 : path}) ||
           fail_no_memory(walk->error);
}

/* Leaves an address as it is where no scale is attached. */
static void read_scales(hid_t dataset, int rank, hobj_ref_t addresses[PARITY_MAX_DIMS])
{
    if (H5Aexists(dataset, "DIMENSION_LIST") <= 0)
        return;
    hvl_t lists[PARITY_MAX_DIMS] = {0};
    SCOPED_ID attribute = H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT);
    SCOPED_ID space = H5Aget_space(attribute);
    SCOPED_ID type = H5Tvlen_create(H5T_STD_REF_OBJ);
    if (H5Sget_simple_extent_npoints(space) != rank || H5Aread(attribute, type, lists) < 0)
        return;
    for (int d = 0; d < rank; d++) {
        if (lists[d].len)
            addresses[d] = *(const hobj_ref_t *)lists[d].p;
        (void)H5free_memory(lists[d].p);
    }
}

bool hdf5_note_dimensions(struct walk *walk, hid_t dataset, struct object_id id, size_t first)
{
    struct contents *contents = walk->contents;
    if (first == contents->variables.count)
        return true;
    int rank = contents->variables.items[first].key.rank;
    size_t label_count = 0;
    const char **labels =
        hdf5_read_strings(dataset, "DIMENSION_LABELS", &contents->arena, &label_count);
    hobj_ref_t addresses[PARITY_MAX_DIMS] = {id.address}; /* a scale names its own dimension */
    read_scales(dataset, rank, addresses);
    for (size_t i = first; i < contents->variables.count; i++) {
        for (int d = 0; d < rank; d++) {
            struct scale use = {{id.file, addresses[d]}, .variable = i, .dimension = d};
            if (labels && (size_t)d < label_count && *labels[d])
                contents->variables.items[i].dimensions[d] = labels[d];
            else if (addresses[d] && !ARRAY_APPEND(&walk->scale_uses, use))
                return fail_no_memory(walk->error);
        }
    }
    return true;
}

static int compare_scales(const void *a, const void *b)
{
    const struct object_id *x = &((const struct scale *)a)->id, *y = &((const struct scale *)b)->id;
    return x->file != y->file ? order_of(x->file, y->file) : order_of(x->address, y->address);
}

static struct scale *find_scale(const struct walk *walk, const struct scale *use)
{
    return ARRAY_FIND(&walk->scales, use, compare_scales);
}

/* In NetCDF an unlimited dimension is as long as the longest of its variables. */
static void lengthen(const struct walk *walk, const struct scale *use)
{
    struct variable *variable = &walk->contents->variables.items[use->variable];
    const struct scale *scale = find_scale(walk, use);
    if (!scale || !variable->is_unlimited[use->dimension])
        return;
    variable->is_deflated &= variable->shape.dims[use->dimension] == scale->length;
    variable->shape.dims[use->dimension] = scale->length;
    if (!shape_is_valid(&variable->shape))
        variable->unreadable = VARIABLE_BEYOND_LIMITS;
}

void hdf5_name_dimensions(struct walk *walk)
{
    ARRAY_SORT(&walk->scales, compare_scales);
    for (size_t i = 0; i < walk->scale_uses.count; i++) {
        const struct scale *use = &walk->scale_uses.items[i];
        struct variable *variable = &walk->contents->variables.items[use->variable];
        struct scale *scale = find_scale(walk, use);
        if (scale)
            variable->dimensions[use->dimension] = scale->name;
        if (scale && scale->length < variable->shape.dims[use->dimension])
            scale->length = variable->shape.dims[use->dimension];
    }
    for (size_t i = 0; walk->contents->is_netcdf && i < walk->scale_uses.count; i++)
        lengthen(walk, &walk->scale_uses.items[i]);
}
