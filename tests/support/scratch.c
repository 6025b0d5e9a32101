#include "tests/support/scratch.h"

#include "framework/base/files.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct arena paths;
static char *folder;

static void remove_scratch(void)
{
    folder_remove(folder);
    arena_free(&paths);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = arena_format(&paths, "%s/numparity-selftest-XXXXXX", parent ? parent : "/tmp");
        cr_assert(folder && mkdtemp(folder) && atexit(remove_scratch) == 0);
    }
    return arena_format(&paths, "%s/%s", folder, name);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file, "cannot create %s", path);
    size_t written = fwrite(bytes, 1, size, file);
    cr_assert(fclose(file) == 0 && written == size, "cannot write %s", path);
    return path;
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}
