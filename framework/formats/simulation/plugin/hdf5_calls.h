/* What the files that call libhdf5 share. */
#ifndef FRAMEWORK_FORMATS_SIMULATION_PLUGIN_HDF5_CALLS_H
#define FRAMEWORK_FORMATS_SIMULATION_PLUGIN_HDF5_CALLS_H

#include "framework/formats/simulation/plugin/readers.h"

#include <hdf5.h>

/* The header's own flags call a check of the version, which aborts. `enter` refuses instead. */
#undef H5CHECK
#define H5CHECK

/* An identifier of any kind that is released at the end of its block. It may be invalid. */
#define SCOPED_ID __attribute__((cleanup(hdf5_release))) const hid_t
void hdf5_release(const hid_t *id);

/* Why the latest call failed. Valid until this is called again. */
const char *hdf5_failure(void);

#define fail_in_hdf5(error)                                                                        \
    fail(error, PARITY_BAD_FILE, "libhdf5 cannot read it: %s", hdf5_failure())

/* For opening any object. Without `follows_links`, no other file is opened on the way. */
hid_t hdf5_access_list(bool follows_links);

bool hdf5_read_box(int64_t file, bool follows_links, const struct variable_key *key,
                   const uint64_t *corner, const uint64_t *size, void *into, parity_error *error);
void *hdf5_read_chunk(int64_t file, bool follows_links, const struct variable_key *key,
                      const uint64_t *corner, size_t most, size_t *size);

/* Tells an object from all others that are open. */
struct object_id {
    unsigned long file;
    hobj_ref_t address;
};

/* A dimension scale, or a dimension of a variable that has one. */
struct scale {
    struct object_id id;
    const char *name;
    uint64_t length; /* the greatest among those that have it */
    size_t variable;
    int dimension;
};

struct walk {
    struct contents *contents;
    hid_t access;
    bool follows_links;
    unsigned long plain_file; /* the one whose bytes the core can read by itself; 0 if none */
    ARRAY_OF(struct scale) scales, scale_uses;
    parity_error *error;
};

static inline bool walk_add(struct walk *walk, const struct variable *variable)
{
    return contents_add(walk->contents, variable, walk->error);
}

/* `path` has no leading slash. */
bool hdf5_describe_dataset(struct walk *walk, hid_t dataset, struct object_id id, const char *path);

/* Adds a variable like `whole` for the type, or for each of its members. */
bool hdf5_describe_type(struct walk *walk, hid_t type, const struct variable *whole);

/* The type in which integers or real numbers are read exactly; invalid for any others. */
hid_t hdf5_number_type(hid_t type, parity_dtype *dtype);

bool hdf5_describe_attributes(struct walk *walk, hid_t object, const char *owner);

/* The strings of an object's attribute; NULL unless it is there and has at least one. */
const char **hdf5_read_strings(hid_t object, const char *name, struct arena *arena, size_t *count);

/* Whether a dataset's data may lie in other files. */
bool hdf5_lies_outside(hid_t creation);

/* Lists the file of an object that a link led to. */
void hdf5_list_file_of(hid_t object, struct contents *contents);

/* NULL if all of that data is there. */
const char *hdf5_why_outside_is_incomplete(struct walk *walk, hid_t dataset, hid_t creation,
                                           double bytes);

bool hdf5_is_scale(hid_t object, struct arena *arena);

/* Does nothing unless the dataset is a dimension scale. */
bool hdf5_note_scale(struct walk *walk, hid_t dataset, struct object_id id, const char *path);

/* Gives the variables from `first` on the names of the dataset's dimensions, or notes where to
 * find them once every scale has been seen. */
bool hdf5_note_dimensions(struct walk *walk, hid_t dataset, struct object_id id, size_t first);
void hdf5_name_dimensions(struct walk *walk);

#endif
