#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CACHED_CHUNK = 64 << 20 };

/* Without a fill value, the library leaves what was never written as it is. */
static void fill_box(hid_t dataset, hid_t type, hid_t box, bool reaches_beyond, void *into)
{
    memset(into, 0, (size_t)H5Sget_simple_extent_npoints(box) * H5Tget_size(type));
    if (!reaches_beyond)
        return;
    SCOPED_ID creation = H5Dget_create_plist(dataset);
    if (H5Pget_fill_value(creation, type, into) < 0)
        return;
    for (size_t i = 1, size = H5Tget_size(type); i < (size_t)H5Sget_simple_extent_npoints(box); i++)
        memcpy((char *)into + i * size, into, size);
}

static bool select_box(hid_t space, int rank, const hsize_t *start, const hsize_t *count)
{
    return !rank || H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0;
}

/* A NetCDF variable may end before its dimension does. */
bool hdf5_read_box(int64_t file, bool follows_links, const struct variable_key *key,
                   const uint64_t *corner, const uint64_t *size, void *into, parity_error *error)
{
    hsize_t start[PARITY_MAX_DIMS], count[PARITY_MAX_DIMS], stored[PARITY_MAX_DIMS];
    SCOPED_ID access = hdf5_access_list(follows_links);
    /* Without a cache of one chunk, each of its rows is read by itself. With one, all of a chunk is
     * read for any part of it. */
    (void)H5Pset_chunk_cache(access, 1, key->takes_whole_chunks ? MOST_CACHED_CHUNK : 0, 1);
    /* Only if need be: a dataset that our caller has open cannot be opened with another prefix. */
    if (key->lies_outside && H5Pset_efile_prefix(access, "${ORIGIN}") < 0)
        return fail_in_hdf5(error);
    SCOPED_ID type = H5Tdecode(key->type);
    SCOPED_ID dataset = H5Dopen2(file, key->path, access);
    SCOPED_ID space = dataset < 0 ? dataset : H5Dget_space(dataset);
    if (space < 0 || H5Sget_simple_extent_ndims(space) != key->rank ||
        H5Sget_simple_extent_dims(space, stored, NULL) < 0)
        return fail_in_hdf5(error);
    bool reaches_beyond = false;
    for (int d = 0; d < key->rank; d++) {
        start[d] = corner[d];
        count[d] = size[d];
        stored[d] = stored[d] > start[d] ? stored[d] - start[d] : 0;
        reaches_beyond |= stored[d] < count[d];
        stored[d] = stored[d] < count[d] ? stored[d] : count[d];
    }
    SCOPED_ID box = H5Screate_simple(key->rank, count, NULL);
    if (type < 0 || box < 0)
        return fail_in_hdf5(error);
    fill_box(dataset, type, box, reaches_beyond, into);
    return (select_box(space, key->rank, start, stored) &&
            select_box(box, key->rank, (hsize_t[PARITY_MAX_DIMS]){0}, stored) &&
            H5Dread(dataset, type, box, space, H5P_DEFAULT, into) >= 0) ||
           fail_in_hdf5(error);
}

void *hdf5_read_chunk(int64_t file, bool follows_links, const struct variable_key *key,
                      const uint64_t *corner, size_t most, size_t *size)
{
    hsize_t start[H5S_MAX_RANK] = {0}, stored = 0;
    for (int d = 0; d < key->rank; d++)
        start[d] = corner[d];
    SCOPED_ID access = hdf5_access_list(follows_links);
    SCOPED_ID dataset = H5Dopen2(file, key->path, access);
    if (H5Dget_chunk_storage_size(dataset, start, &stored) < 0 || !stored || stored > most)
        return NULL;
    uint32_t skipped_filters = 0;
    void *bytes = malloc(*size = stored);
    if (bytes && H5Dread_chunk(dataset, H5P_DEFAULT, start, &skipped_filters, bytes) >= 0 &&
        !skipped_filters)
        return bytes;
    free(bytes);
    return NULL;
}
