/* HDF5 and NetCDF files. */
#include "framework/base/number.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/simulation/variables.h"

#include <stdlib.h>
#include <string.h>

/* The signature follows a user block, if there is one, as in MATLAB's files. */
static bool is_hdf5(const struct source *source)
{
    enum { LEAST_USER_BLOCK = 512 };
    static const char SIGNATURE[8] = "\x89HDF\r\n\x1a\n";
    char found[sizeof SIGNATURE];
    for (uint64_t at = 0; source->file && storage_read(source->file, at, sizeof found, found, NULL);
         at = at ? 2 * at : LEAST_USER_BLOCK)
        if (memcmp(found, SIGNATURE, sizeof found) == 0)
            return true;
    return false;
}

static bool is_classic_netcdf(const struct source *source)
{
    return source_starts_with(source, "CDF\1", 4) || source_starts_with(source, "CDF\2", 4) ||
           source_starts_with(source, "CDF\5", 4);
}

static bool check_size(const struct source *source, const struct contents *contents,
                       parity_error *error)
{
    return (double)source->file->size >= contents->least_size ||
           fail(error, PARITY_BAD_FILE,
                "it is truncated: it has %s bytes, and its variables need %.0f; wait until its "
                "writer is done, or copy it again",
                number_grouped(source->file->size).text, contents->least_size);
}

/* So that the judge notices one that both sides read, or that changes. A missing one has left its
 * dataset unreadable. */
static bool watch_other_files(struct run *run, struct strings *paths, parity_error *error)
{
    ARRAY_SORT(paths, compare_strings);
    for (size_t i = 0; i < paths->count; i++) {
        bool is_new = i == 0 || strcmp(paths->items[i - 1], paths->items[i]) != 0;
        struct source other = {.file = is_new ? storage_from_file(paths->items[i], NULL) : NULL};
        if (!source_give_file(&other, run, error))
            return false;
    }
    return true;
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    bool is_classic = is_classic_netcdf(source);
    struct contents contents = {.followed.most = 8};
    const struct library_file *file = library_file_add(
        run, source, is_classic ? CONTAINER_CLASSIC_NETCDF : CONTAINER_HDF5, error);
    bool ok = file && library_file_describe(file, &contents, error) &&
              check_size(source, &contents, error) && variables_add(run, file, &contents, error) &&
              attributes_add(run, &contents, error) &&
              watch_other_files(run, &contents.other_files, error) &&
              run_note_listed(run, &contents.followed, error, "read from other files: ");
    if (contents.is_netcdf && !is_classic)
        run->format = "NetCDF-4";
    free(contents.variables.items);
    free(contents.attributes.items);
    free(contents.other_files.items);
    text_free(&contents.followed.text);
    arena_free(&contents.arena);
    return ok && (!run->arena.failed || fail_no_memory(error));
}

const struct format netcdf_format = {"NetCDF", is_classic_netcdf, load, folder_load_named_files};
const struct format hdf5_format = {"HDF5", is_hdf5, load, folder_load_named_files};
