#include "framework/formats/simulation/library_file.h"

#include "framework/base/plugin.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Enough for two sides and all their evidence. */
enum { MOST_OPEN = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over all below, and the libraries */
static const struct simulation_plugin *plugin;
static uint64_t uses;
static struct open_file {
    const struct library_file *file; /* NULL in a free place */
    int64_t handle;
    uint64_t last_use;
} open_files[MOST_OPEN];

/* Locally, so that the libraries' symbols do not take the place of a program's own. */
static const struct plugin READERS = {
    "HDF5 and NetCDF",
    "hdf5_netcdf.so",
    "parity_simulation_plugin",
    SIMULATION_PLUGIN_VERSION,
    RTLD_LOCAL,
    "install libhdf5-dev and libnetcdf-dev, and build it again",
    "install libhdf5-dev and libnetcdf-dev, or put those that numparity was built with on "
    "LD_LIBRARY_PATH"};

static bool enter(parity_error *error)
{
    pthread_mutex_lock(&lock);
    if ((plugin || (plugin = plugin_load(&READERS, error))) && plugin->enter(error))
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

static bool leave(bool ok)
{
    plugin->leave();
    pthread_mutex_unlock(&lock);
    return ok;
}

static void vacate(struct open_file *place)
{
    if (place->file)
        plugin->readers[place->file->container]->close(place->handle);
    *place = (struct open_file){0};
}

/* The libraries open by name, which may meanwhile be that of another file. */
static bool open_in(struct open_file *place, const struct library_file *file, parity_error *error)
{
    struct file_identity identity = storage_file_identity(file->bytes);
    struct stat now;
    vacate(place);
    if (stat(identity.path, &now) != 0 || now.st_ino != identity.inode)
        return fail(error, PARITY_BAD_FILE,
                    "%s changed while it was being read; wait until its writer is done",
                    identity.path);
    if (!plugin->readers[file->container]->open(identity.path, &place->handle, error))
        return false;
    place->file = file;
    return true;
}

static const struct open_file *find_or_open(const struct library_file *file, parity_error *error)
{
    struct open_file *place = open_files;
    for (size_t i = 1; i < MOST_OPEN && place->file != file; i++)
        if (open_files[i].file == file || open_files[i].last_use < place->last_use)
            place = &open_files[i];
    if (place->file != file && !open_in(place, file, error))
        return NULL;
    place->last_use = ++uses;
    return place;
}

static void close_file(struct storage *closer)
{
    if (!enter(NULL))
        return;
    for (size_t i = 0; i < MOST_OPEN; i++)
        if (open_files[i].file == (const struct library_file *)closer)
            vacate(&open_files[i]);
    leave(true);
}

struct library_file *library_file_add(struct run *run, const struct source *source,
                                      enum container container, parity_error *error)
{
    static const struct storage_ops ops = {.close = close_file};
    struct library_file file = {
        {.ops = &ops}, source->file, container, source->options->follows_links};
    return run_keep_storage(run, &file, sizeof file, error);
}

bool library_file_describe(const struct library_file *file, struct contents *contents,
                           parity_error *error)
{
    if (!enter(error))
        return false;
    const struct open_file *place = find_or_open(file, error);
    return leave(place && plugin->readers[file->container]->describe(
                              place->handle, file->follows_links, contents, error));
}

bool library_file_read(const struct library_file *file, const struct variable_key *key,
                       const struct shape *corner, const struct shape *size, void *into,
                       parity_error *error)
{
    if (!enter(error))
        return false;
    const struct open_file *place = find_or_open(file, error);
    return leave(place &&
                 plugin->readers[file->container]->read(place->handle, file->follows_links, key,
                                                        corner->dims, size->dims, into, error)) ||
           fail_within(error, "%s in %s: ", key->path, storage_file_identity(file->bytes).path);
}

bool library_file_inflate(const struct library_file *file, const struct variable_key *key,
                          const struct shape *corner, void *into, size_t size)
{
    if (!enter(NULL))
        return false;
    const struct open_file *place = find_or_open(file, NULL);
    size_t packed_size = 0;
    void *packed = place ? plugin->read_chunk(place->handle, file->follows_links, key, corner->dims,
                                              2 * size, &packed_size)
                         : NULL;
    bool ok = leave(packed) && plugin->inflate(packed, packed_size, into, size);
    free(packed);
    return ok;
}
