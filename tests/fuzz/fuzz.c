#include "tests/fuzz/fuzz.h"

#include "framework/base/files.h"
#include "framework/base/threads.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The targets that read files differ in their seeds alone. */
static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"safetensors", fuzz_files}, {"npy", fuzz_files},       {"pickle", fuzz_files},
    {"metadata", fuzz_files},    {"policy", fuzz_policy},   {"layout", fuzz_layout},
    {"results", fuzz_results},   {"digests", fuzz_digests}, {"table", fuzz_files},
    {"described", fuzz_files},   {"trainers", fuzz_files},  {"folders", fuzz_files},
    {"netcdf", fuzz_files},      {"pairs", fuzz_pairs},     {"views", fuzz_views},
#ifdef FUZZ_HDF5
    {"hdf5", fuzz_hdf5},
#endif
};

static char folder[PATH_MAX];

static void remove_folder(void)
{
    folder_remove(folder);
}

fuzz_target *fuzz_start(const char *name)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/numparity-fuzz-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    threads_force(1);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strings_equal(name, targets[i].name))
            return targets[i].run;
    (void)fputs("name a target:", stderr);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        (void)fprintf(stderr, " %s", targets[i].name);
    (void)fputs("\n", stderr);
    exit(2);
}

void fuzz_abort(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

bool fuzz_refused(const parity_error *error)
{
    size_t length = strlen(error->message);
    REQUIRE(error->status != PARITY_OK && error->status != PARITY_NO_MEMORY && length > 8);
    return false;
}

void fuzz_clear_folder(void)
{
    REQUIRE(chdir(folder) == 0);
    DIR *listing = opendir(".");
    REQUIRE(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[strspn(entry->d_name, ".")] && unlink(entry->d_name) != 0)
            folder_remove(entry->d_name);
    closedir(listing);
}

void fuzz_write(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}
