#include "framework/formats/source.h"

#include "framework/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_name(struct source *source, const char *name, parity_error *error)
{
    const char **slot = ARRAY_PUSH(&source->names);
    return (slot && (*slot = arena_string(&source->arena, name))) || fail_no_memory(error);
}

static bool list_matches(struct source *source, parity_error *error)
{
    glob_t found;
    bool ok = glob(source->path, GLOB_NOSORT, NULL, &found) == 0 ||
              fail(error, PARITY_BAD_FILE, "no file has this name or matches this pattern");
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = add_name(source, found.gl_pathv[i], error);
    globfree(&found);
    source->is_pattern = true;
    ARRAY_SORT(&source->names, compare_names);
    return ok;
}

static bool list_folder(struct source *source, parity_error *error)
{
    DIR *folder = opendir(source->path);
    if (!folder)
        return fail_errno(error, PARITY_BAD_FILE, "cannot list it");
    bool ok = true;
    errno = 0;
    for (const struct dirent *entry; ok && (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ok = add_name(source, entry->d_name, error);
    if (ok && errno)
        ok = fail_errno(error, PARITY_BAD_FILE, "cannot list it");
    closedir(folder);
    ARRAY_SORT(&source->names, compare_names);
    return ok;
}

static bool read_head(struct source *source, parity_error *error)
{
    static const char LFS[] = "version https://git-lfs";
    source->file = storage_from_file(source->path, error);
    if (!source->file)
        return false;
    uint64_t size = source->file->size;
    if (!storage_read(source->file, 0, size < SOURCE_HEAD_BYTES ? size : SOURCE_HEAD_BYTES,
                      source->head, error))
        return false;
    if (source_starts_with(source, LFS, sizeof LFS - 1))
        return fail(error, PARITY_BAD_FILE,
                    "it is a Git LFS pointer, not the data; run `git lfs pull` to fetch that");
    return true;
}

bool source_open(struct source *source, const char *path, const struct open_options *options,
                 parity_error *error)
{
    static const struct open_options defaults = {0};
    *source = (struct source){.options = options ? options : &defaults};
    source->path = arena_string(&source->arena, path);
    if (!source->path)
        return fail_no_memory(error);
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT && strpbrk(path, "*?[")
                   ? list_matches(source, error)
                   : fail_errno(error, PARITY_BAD_FILE, "cannot open it");
    return S_ISDIR(status.st_mode) ? list_folder(source, error) : read_head(source, error);
}

bool source_open_entry(struct source *entry, const struct source *folder, const char *name,
                       parity_error *error)
{
    *entry = (struct source){0};
    struct text path = {0};
    if (!folder->is_pattern)
        text_format(&path, "%s/", folder->path);
    text_append(&path, name);
    bool ok = path.failed ? fail_no_memory(error)
                          : source_open(entry, text_string(&path), folder->options, error);
    text_free(&path);
    return ok || fail_within(error, "%s: ", name);
}

static bool climbs(const char *name)
{
    for (const char *part = name; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && string_starts_with(part, ".."))
            return true;
        part += length;
    }
    return false;
}

/* A Hugging Face cache links each file of a snapshot to one under "blobs". */
static bool check_links(const char *folder, const char *path, parity_error *error)
{
    char home[PATH_MAX], target[PATH_MAX];
    if (!realpath(folder, home) || !realpath(path, target))
        return errno == ENOENT
                   ? fail(error, PARITY_BAD_FILE, "this shard is missing; copy or download it")
                   : fail_errno(error, PARITY_BAD_FILE, "cannot open it");
    size_t length = strlen(home);
    if ((strncmp(home, target, length) == 0 && (length == 1 || target[length] == '/')) ||
        strstr(target, "/blobs/"))
        return true;
    return fail(error, PARITY_BAD_FILE,
                "a symbolic link leaves the checkpoint's folder, so it is not followed; put the "
                "file itself there");
}

bool source_open_within(struct source *source, const char *folder, const char *name,
                        const struct open_options *options, parity_error *error)
{
    *source = (struct source){0};
    if (!*name || *name == '/' || climbs(name))
        return fail(error, PARITY_BAD_FILE,
                    "the path '%s' leaves the checkpoint's folder, so it is not followed", name);
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return fail(error, PARITY_BAD_FILE, "the path '%.80s...' is too long", name);
    return (check_links(folder, path, error) && source_open(source, path, options, error)) ||
           fail_within(error, "%s: ", name);
}

bool source_give_file(struct source *source, struct run *run, parity_error *error)
{
    if (!source->file || source->file_given)
        return true;
    source->file_given = true;
    if (!run_adopt_storage(run, source->file, error))
        return false;
    return ARRAY_APPEND(&run->files, source->file) || fail_no_memory(error);
}

bool source_starts_with(const struct source *source, const char *magic, size_t size)
{
    return source->file && source->file->size >= size && memcmp(source->head, magic, size) == 0;
}

bool source_is_text(const struct source *source)
{
    static const char allowed[] = {'\t', '\n', '\f', '\r', '\x1a', '\x1b'};
    for (size_t i = 0; source->file && i < source->file->size && i < SOURCE_HEAD_BYTES; i++)
        if (source->head[i] < ' ' && !memchr(allowed, source->head[i], sizeof allowed))
            return false;
    return source->file != NULL;
}

bool source_head_contains(const struct source *source, const char *text)
{
    return source->file && memmem(source->head, SOURCE_HEAD_BYTES, text, strlen(text));
}

const char **source_find(const struct source *source, const char *name)
{
    return ARRAY_FIND(&source->names, &name, compare_names);
}

void source_free(struct source *source)
{
    if (!source->file_given)
        storage_close(source->file);
    free(source->names.items);
    arena_free(&source->arena);
    *source = (struct source){0};
}
