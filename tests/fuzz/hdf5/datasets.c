#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/hdf5/build.h"

#include <stdlib.h>

/* Above the sizes from which the reader takes chunks directly. */
enum { MOST_BYTES = 1 << 17, MOST_CHUNKS = 64 };

struct extents {
    int rank;
    hsize_t sizes[H5S_MAX_RANK], most[H5S_MAX_RANK], chunk[H5S_MAX_RANK];
};

void *choose_bytes(struct choices *choices, size_t size)
{
    uint64_t state = choose(choices, 256);
    unsigned char mask = state % 2 ? 0xff : 0x3f, *bytes = malloc(size + 1);
    REQUIRE(bytes);
    for (size_t i = 0; i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bytes[i] = (unsigned char)(state >> 56) & mask;
    }
    return bytes;
}

static struct extents choose_extents(struct choices *choices, size_t item_size, bool has_chunks)
{
    static const int ranks[] = {2, 1, 2, 3, 1, 0, 4, PARITY_MAX_DIMS, PARITY_MAX_DIMS + 1};
    static const hsize_t sizes[] = {3, 2, 1, 4, 7, 70, 3, 0, 1100, 9000};
    struct extents extents = {.rank = CHOOSE_FROM(choices, ranks)};
    hsize_t bytes = item_size, chunks = 1;
    for (int d = 0; d < extents.rank; d++) {
        hsize_t size = d < 4 ? CHOOSE_FROM(choices, sizes) : 1;
        size = bytes * size > MOST_BYTES ? 1 : size;
        bytes *= size ? size : 1;
        hsize_t parts = d < 4 && chunks * 4 <= MOST_CHUNKS ? choose(choices, 4) : 1;
        bool grows = has_chunks && (!parts || !size || (d < 4 && !choose(choices, 4)));
        chunks *= parts ? parts : 1;
        extents.sizes[d] = size;
        extents.most[d] = grows ? H5S_UNLIMITED : size;
        extents.chunk[d] = parts && size ? (size + parts - 1) / parts : size + 1;
    }
    return extents;
}

static void choose_filters(struct choices *choices, hid_t creation, const struct extents *extents)
{
    unsigned filters = choose(choices, 16);
    (void)H5Pset_chunk(creation, extents->rank, extents->chunk);
    if (filters & 1)
        (void)H5Pset_shuffle(creation);
    if (filters & 6)
        (void)H5Pset_deflate(creation, filters & 2 ? 1 : 0);
    if (filters == 9 || filters == 10)
        (void)H5Pset_fletcher32(creation);
    if (filters == 11)
        (void)H5Pset_filter(creation, H5Z_FILTER_MAX, H5Z_FLAG_OPTIONAL, 0, NULL);
    if (filters == 14 || filters == 15)
        (void)H5Pset_chunk_opts(creation, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
}

static void choose_fill(struct choices *choices, hid_t creation, hid_t type)
{
    unsigned kind = choose(choices, 4);
    if (kind == 1 && type_takes_any_bytes(type)) {
        void *value = choose_bytes(choices, H5Tget_size(type));
        (void)H5Pset_fill_value(creation, type, value);
        free(value);
    }
    if (kind == 2)
        (void)H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
}

static void write_values(struct choices *choices, hid_t dataset, hid_t type, struct extents extents)
{
    unsigned share = choose(choices, 8);
    if (share == 7 || !type_takes_any_bytes(type))
        return;
    SCOPED_ID space = H5Dget_space(dataset);
    if (share >= 5 && extents.rank) {
        extents.sizes[0] /= 2;
        (void)H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[H5S_MAX_RANK]){0}, NULL,
                                  extents.sizes, NULL);
    }
    void *values =
        choose_bytes(choices, (size_t)H5Sget_simple_extent_npoints(space) * H5Tget_size(type));
    (void)H5Dwrite(dataset, type, space, space, H5P_DEFAULT, values);
    free(values);
}

void build_dataset(struct choices *choices, hid_t parent, const char *name)
{
    enum { CHUNKED = 8, COMPACT = 12, EXTERNAL, VIRTUAL, NO_SPACE, KINDS };
    unsigned kind = choose(choices, KINDS);
    SCOPED_ID type = choose_type(choices);
    SCOPED_ID creation = H5Pcreate(H5P_DATASET_CREATE);
    struct extents extents = choose_extents(choices, H5Tget_size(type), kind < CHUNKED);
    SCOPED_ID space = kind == NO_SPACE
                          ? H5Screate(H5S_NULL)
                          : H5Screate_simple(extents.rank, extents.sizes, extents.most);
    if (kind < CHUNKED && extents.rank)
        choose_filters(choices, creation, &extents);
    if (kind == COMPACT)
        (void)H5Pset_layout(creation, H5D_COMPACT);
    if (kind == EXTERNAL)
        (void)H5Pset_external(creation, "storage", choose(choices, 3), H5F_UNLIMITED);
    if (kind == VIRTUAL)
        (void)H5Pset_virtual(creation, space, "absent", "/a", space);
    choose_fill(choices, creation, type);
    SCOPED_ID dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (dataset >= 0 && kind != VIRTUAL)
        write_values(choices, dataset, type, extents);
}
