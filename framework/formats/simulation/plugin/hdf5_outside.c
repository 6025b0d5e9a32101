/* Data in other files. Where those are missing or short, libhdf5 gives fill values and no error, so
 * two runs that both lack them would agree. */
#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool hdf5_lies_outside(hid_t creation)
{
    return H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
}

/* A relative name starts from the folder of the file that gives it. "." is that file itself. */
static const char *locate(hid_t dataset, const char *name, struct arena *arena)
{
    char own[PATH_MAX] = "";
    (void)H5Fget_name(dataset, own, sizeof own);
    const char *slash = strrchr(own, '/');
    if (strcmp(name, ".") == 0)
        return arena_string(arena, own);
    return arena_format(arena, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - own) : 0, own,
                        name);
}

static const char *list_file(const char *path, struct contents *contents)
{
    contents->arena.failed |= path && !ARRAY_APPEND(&contents->other_files, path);
    return path;
}

void hdf5_list_file_of(hid_t object, struct contents *contents)
{
    list_file(locate(object, ".", &contents->arena), contents);
}

static const char *why_storage_is_short(hid_t dataset, hid_t creation, double bytes,
                                        struct contents *contents)
{
    struct arena *arena = &contents->arena;
    for (int i = 0; bytes > 0 && i < H5Pget_external_count(creation); i++) {
        char name[PATH_MAX] = "";
        off_t offset = 0;
        hsize_t size = 0;
        (void)H5Pget_external(creation, (unsigned)i, sizeof name - 1, name, &offset, &size);
        const char *path = list_file(locate(dataset, name, arena), contents);
        double needed = fmin(bytes, (double)size);
        struct stat status;
        if (!path || stat(path, &status) != 0 || (double)(status.st_size - offset) < needed)
            return arena_format(arena, "its storage %s is missing or truncated; restore it", name);
        bytes -= needed;
    }
    return NULL;
}

static bool holds_its_own_data(const char *path, const char *name, hid_t access)
{
    SCOPED_ID file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    SCOPED_ID source = H5Dopen2(file, name, access);
    SCOPED_ID creation = H5Dget_create_plist(source);
    return creation >= 0 && !hdf5_lies_outside(creation);
}

const char *hdf5_why_outside_is_incomplete(struct walk *walk, hid_t dataset, hid_t creation,
                                           double bytes)
{
    struct arena *arena = &walk->contents->arena;
    size_t sources = 0;
    if (H5Pget_layout(creation) != H5D_VIRTUAL)
        return why_storage_is_short(dataset, creation, bytes, walk->contents);
    (void)H5Pget_virtual_count(creation, &sources);
    for (size_t i = 0; i < sources; i++) {
        char file[PATH_MAX] = "", name[PATH_MAX] = "";
        (void)H5Pget_virtual_filename(creation, i, file, sizeof file - 1);
        (void)H5Pget_virtual_dsetname(creation, i, name, sizeof name - 1);
        const char *path = list_file(locate(dataset, file, arena), walk->contents);
        if (!path || !holds_its_own_data(path, name, walk->access))
            return arena_format(arena,
                                "its source %s in %s is missing, is a pattern, or lies in further "
                                "files; compare the sources themselves",
                                name, file);
    }
    return NULL;
}
