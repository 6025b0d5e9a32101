/* Opens an HDF5 file, and walks its groups. */
#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <stdlib.h>

/* Links can give a small file ever so many paths. */
enum { MOST_DEPTH = 64, MOST_ALIASES = 100000 };

struct group {
    struct walk *walk;
    const struct group *parent;
    const char *path;
    struct object_id id;
    int depth;
    bool is_alias; /* another path may lead to it too */
    size_t *aliases;
    bool failed;
};

/* NOLINTBEGIN(readability-non-const-parameter): the signature is the library's */
static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *file,
                          const char *object, unsigned *flags, hid_t access, void *context)
{
    (void)parent_file, (void)parent_group, (void)file, (void)object;
    (void)flags, (void)access, (void)context;
    return -1;
}
/* NOLINTEND(readability-non-const-parameter) */

hid_t hdf5_access_list(bool follows_links)
{
    hid_t list = H5Pcreate(H5P_DATASET_ACCESS);
    if (follows_links || H5Pset_elink_cb(list, refuse_link, NULL) >= 0)
        return list;
    hdf5_release(&list);
    return H5I_INVALID_HID;
}

static bool identify(hid_t object, struct object_id *id, unsigned *links, parity_error *error)
{
    H5G_stat_t status;
    if (H5Gget_objinfo(object, ".", true, &status) < 0)
        return fail_in_hdf5(error);
    *id = (struct object_id){status.fileno[0], status.objno[0]};
    *links = status.nlink;
    return true;
}

static bool add_unopened(struct walk *walk, const char *path, H5L_type_t type)
{
    struct variable variable = {.name = path};
    const char *cause = hdf5_failure();
    if (type != H5L_TYPE_HARD && !walk->follows_links)
        variable.unreadable = type == H5L_TYPE_SOFT
                                  ? "it is a link to nothing, or to another file; to read other "
                                    "files, give --follow-links"
                                  : "it is a link to another file; give --follow-links";
    else
        variable.unreadable =
            arena_format(&walk->contents->arena, "libhdf5 cannot open it (%s); restore it", cause);
    return walk_add(walk, &variable);
}

static bool is_within_itself(const struct group *group)
{
    for (const struct group *above = group->parent; above; above = above->parent)
        if (above->id.file == group->id.file && above->id.address == group->id.address)
            return true;
    return false;
}

static bool visit_group(hid_t object, struct group *group);

static bool visit_link(hid_t parent, const char *name, H5L_type_t type, const struct group *above)
{
    struct walk *walk = above->walk;
    struct group own = *above;
    own.parent = above;
    own.depth++;
    own.path =
        arena_format(&walk->contents->arena, "%s%s%s", above->path, above->depth ? "/" : "", name);
    if (!own.path)
        return fail_no_memory(walk->error);
    SCOPED_ID object = H5Oopen(parent, name, walk->access);
    if (object < 0)
        return add_unopened(walk, own.path, type);
    unsigned links;
    if (!identify(object, &own.id, &links, walk->error))
        return false;
    if (own.id.file != above->id.file) {
        listing_add(&walk->contents->followed, "%s", own.path);
        hdf5_list_file_of(object, walk->contents);
    }
    if (above->is_alias && ++*own.aliases > MOST_ALIASES)
        return fail(walk->error, PARITY_BAD_FILE,
                    "more than 100,000 of its paths lead through groups with several names; "
                    "remove some of those links");
    own.is_alias |= type != H5L_TYPE_HARD || links > 1;
    if (H5Iget_type(object) == H5I_DATASET)
        return hdf5_describe_dataset(walk, object, own.id, own.path) ||
               fail_within(walk->error, "%s: ", own.path);
    if (H5Iget_type(object) == H5I_GROUP)
        return is_within_itself(&own) || visit_group(object, &own);
    return hdf5_describe_attributes(walk, object, own.path);
}

static herr_t on_link(hid_t parent, const char *name, const H5L_info_t *link, void *context)
{
    struct group *group = context;
    group->failed = !visit_link(parent, name, link->type, group);
    return group->failed;
}

static bool visit_group(hid_t object, struct group *group)
{
    struct walk *walk = group->walk;
    if (group->depth > MOST_DEPTH)
        return fail(walk->error, PARITY_BAD_FILE,
                    "its groups are nested more than %d deep; flatten them", MOST_DEPTH);
    if (!hdf5_describe_attributes(walk, object, group->path))
        return false;
    herr_t status = H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, on_link, group);
    return !group->failed && (status >= 0 || fail_in_hdf5(walk->error));
}

static bool describe(int64_t file, bool follows_links, struct contents *contents,
                     parity_error *error)
{
    SCOPED_ID access = hdf5_access_list(follows_links);
    SCOPED_ID top = H5Gopen2(file, "/", H5P_DEFAULT);
    struct walk walk = {contents, access, follows_links, .error = error};
    struct group root = {&walk, .path = "", .aliases = &(size_t){0}};
    unsigned links, intent;
    if (access < 0 || top < 0 || H5Fget_intent(file, &intent) < 0)
        return fail_in_hdf5(error);
    if (!identify(top, &root.id, &links, error))
        return false;
    /* The program that calls us may be writing to it, and the library then holds newer bytes. */
    walk.plain_file = intent & H5F_ACC_RDWR ? 0 : root.id.file;
    bool ok = visit_group(top, &root);
    if (ok)
        hdf5_name_dimensions(&walk);
    free(walk.scales.items);
    free(walk.scale_uses.items);
    return ok;
}

static bool open_file(const char *path, int64_t *file, parity_error *error)
{
    *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return *file >= 0 ||
           fail(error, PARITY_BAD_FILE,
                "libhdf5 cannot open it (%s); wait until its writer is done, or copy it again",
                hdf5_failure());
}

static void close_file(int64_t file)
{
    (void)H5Fclose(file);
}

const struct container_reader hdf5_reader = {open_file, describe, hdf5_read_box, close_file};
