/* Builds a file step by step, reads it as any other, and holds its numbers against libhdf5's. */
#include "framework/formats/formats.h"
#include "framework/tensor/element.h"
#include "framework/tensor/reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/hdf5/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 24 };

static const char FILE_NAME[] = "a.h5";

struct building {
    hid_t file;
    struct arena arena;
    const char *paths[MOST_STEPS + 1]; /* of all objects and links; "/" is the first */
    size_t count;
};

/* The plug-in keeps its own to itself. */
void hdf5_release(const hid_t *id)
{
    if (*id > 0)
        (void)H5Idec_ref(*id);
}

/* The latest is the likeliest. */
static const char *choose_path(struct choices *choices, const struct building *building)
{
    unsigned back = choose(choices, 2 * building->count);
    return building->paths[building->count - 1 - (back < building->count ? back : 0)];
}

static void attach_scales(struct choices *choices, const struct building *building, hid_t dataset)
{
    enum { MOST_RANK = 4 };
    hobj_ref_t references[MOST_RANK] = {0};
    hvl_t lists[MOST_RANK];
    SCOPED_ID own_space = H5Dget_space(dataset);
    hsize_t rank = (hsize_t)H5Sget_simple_extent_ndims(own_space);
    for (int d = 0; d < MOST_RANK; d++) {
        const char *scale = choose_path(choices, building);
        lists[d] = (hvl_t){H5Rcreate(&references[d], building->file, scale, H5R_OBJECT, -1) >= 0,
                           &references[d]};
    }
    if (rank > MOST_RANK)
        return;
    SCOPED_ID type = H5Tvlen_create(H5T_STD_REF_OBJ);
    SCOPED_ID space = H5Screate_simple(1, &rank, NULL);
    SCOPED_ID attribute =
        H5Acreate2(dataset, "DIMENSION_LIST", type, space, H5P_DEFAULT, H5P_DEFAULT);
    (void)H5Awrite(attribute, type, lists);
}

static void add_link(struct choices *choices, const struct building *building, const char *path)
{
    hid_t file = building->file;
    const char *target = choose_path(choices, building);
    unsigned kind = choose(choices, 6);
    if (kind < 2)
        (void)H5Lcreate_hard(file, target, file, path, H5P_DEFAULT, H5P_DEFAULT);
    else if (kind < 5)
        (void)H5Lcreate_soft(kind == 4 ? "/time" : target, file, path, H5P_DEFAULT, H5P_DEFAULT);
    else
        (void)H5Lcreate_external("absent", target, file, path, H5P_DEFAULT, H5P_DEFAULT);
}

static void take_step(struct choices *choices, struct building *building)
{
    enum { DATASET, ATTRIBUTE = 6, SCALES = 11, GROUP, LINK = 14, NAMED_TYPE, KINDS };
    static const char *const names[] = {
        "a", "b", "time", "x", "a.b", "u", "v", "_nc4_non_coord_w", "\n\xff"};
    unsigned kind = choose(choices, KINDS);
    const char *near = choose_path(choices, building);
    SCOPED_ID object = H5Oopen(building->file, near, H5P_DEFAULT);
    if (kind >= ATTRIBUTE && kind < GROUP) {
        if (kind == SCALES)
            attach_scales(choices, building, object);
        else
            build_attribute(choices, object);
        return;
    }
    const char *path =
        arena_format(&building->arena, "%s/%s", H5Iget_type(object) == H5I_GROUP ? near : "",
                     CHOOSE_FROM(choices, names));
    if (H5Lexists(building->file, path, H5P_DEFAULT))
        return;
    if (kind < ATTRIBUTE) {
        build_dataset(choices, building->file, path);
    } else if (kind == LINK) {
        add_link(choices, building, path);
    } else if (kind == NAMED_TYPE) {
        SCOPED_ID type = choose_type(choices);
        (void)H5Tcommit2(building->file, path, type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    } else {
        (void)H5Gclose(H5Gcreate2(building->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    }
    building->paths[building->count++] = path;
}

static void build_file(const unsigned char *bytes, size_t steps, unsigned options)
{
    SCOPED_ID creation = H5Pcreate(H5P_FILE_CREATE);
    SCOPED_ID access = H5Pcreate(H5P_FILE_ACCESS);
    if (options & 2)
        (void)H5Pset_userblock(creation, 512);
    if (options & 4)
        (void)H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    SCOPED_ID file = H5Fcreate(FILE_NAME, H5F_ACC_TRUNC, creation, access);
    struct building building = {file, .paths = {"/"}, .count = 1};
    REQUIRE(file >= 0);
    for (size_t i = 0; i < steps && i < MOST_STEPS; i++)
        take_step(&(struct choices){.bytes = bytes + i * STEP_BYTES}, &building);
    arena_free(&building.arena);
}

/* Attributes may change what the numbers mean, and a scale may lengthen a dimension. */
static bool holds_bare_numbers(hid_t dataset, const struct tensor *tensor)
{
    static const char *const changes[] = {"scale_factor", "add_offset", "_Unsigned"};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (H5Aexists(dataset, changes[i]))
            return false;
    SCOPED_ID type = H5Dget_type(dataset);
    SCOPED_ID space = H5Dget_space(dataset);
    return (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT) &&
           (uint64_t)H5Sget_simple_extent_npoints(space) == shape_elements(&tensor->shape);
}

/* libhdf5 lets all who have it open look for external storage in only one way. */
static hid_t open_dataset(hid_t file, const char *name)
{
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    SCOPED_ID creation = H5Dget_create_plist(dataset);
    if (H5Pget_external_count(creation) <= 0)
        return dataset;
    hdf5_release(&dataset);
    SCOPED_ID access = H5Pcreate(H5P_DATASET_ACCESS);
    (void)H5Pset_efile_prefix(access, "${ORIGIN}");
    return H5Dopen2(file, name, access);
}

/* Returns whether it checked any number. The dataset stays open, as a calling program's may. */
static bool check_numbers(hid_t file, const struct tensor *tensor)
{
    SCOPED_ID dataset = open_dataset(file, tensor->name);
    size_t count = shape_elements(&tensor->shape);
    if (tensor->defect || !count || dataset < 0 || !holds_bare_numbers(dataset, tensor))
        return false;
    double *expected = calloc(count, sizeof *expected);
    REQUIRE(expected &&
            H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, expected) >= 0);
    parity_error error = {0};
    struct reader *reader = reader_open(tensor, 0, &error);
    const void *view = reader ? reader_view(reader, 0, count, &error) : NULL;
    if (!view)
        fuzz_abort(error.message, __FILE__, __LINE__);
    for (size_t i = 0; i < count; i++) {
        double value = element_load(view, tensor->dtype, i);
        if (value == expected[i] || (isnan(value) && isnan(expected[i])))
            continue;
        error_set(&error, PARITY_BAD_FILE, "%s[%zu] is %a, not %a", tensor->name, i, expected[i],
                  value);
        fuzz_abort(error.message, __FILE__, __LINE__);
    }
    reader_close(reader, NULL);
    free(expected);
    return true;
}

/* The last byte has the options. An input counts as accepted if some numbers were checked. */
bool fuzz_hdf5(const struct text *input)
{
    const unsigned char *bytes = (const unsigned char *)text_string(input);
    unsigned options = input->length ? bytes[input->length - 1] : 0;
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    fuzz_clear_folder();
    build_file(bytes, input->length / STEP_BYTES, options);
    parity_error error = {0};
    struct run *run =
        run_open(FILE_NAME, &(struct open_options){.follows_links = options & 1}, &error);
    if (!run)
        return fuzz_refused(&error);
    bool checked = false;
    hid_t file = H5Fopen(FILE_NAME, H5F_ACC_RDONLY, H5P_DEFAULT);
    for (size_t i = 0; i < run->tensors.count; i++)
        checked |= check_numbers(file, &run->tensors.items[i]);
    REQUIRE(H5Fclose(file) >= 0);
    fuzz_use_run(run);
    REQUIRE(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
    return checked;
}
