#include "framework/base/files.h"

#include "framework/base/clock.h"
#include "framework/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_stream(FILE *stream, const char *path, size_t limit, struct text *text,
                        parity_error *error)
{
    char block[16384];
    size_t total = 0;
    for (size_t got; (got = fread(block, 1, sizeof block, stream)) > 0; total += got) {
        if (got > limit - total)
            return fail(error, PARITY_BAD_FILE,
                        "%s is larger than the limit of %s; check that it is the right file", path,
                        number_bytes(limit).text);
        text_append_bytes(text, block, got);
    }
    if (ferror(stream))
        return fail_errno(error, PARITY_BAD_FILE, "cannot read %s", path);
    return !text->failed || fail_no_memory(error);
}

bool file_read(const char *path, size_t limit, struct text *text, parity_error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_errno(error, PARITY_BAD_FILE, "cannot open %s", path);
    bool ok = read_stream(stream, path, limit, text, error);
    (void)fclose(stream);
    return ok;
}

static bool copy_path(char copy[PATH_MAX], const char *path)
{
    errno = ENAMETOOLONG;
    return snprintf(copy, PATH_MAX, "%s", path) < PATH_MAX;
}

bool folder_create(const char *path, parity_error *error)
{
    char partial[PATH_MAX];
    bool ok = copy_path(partial, path);
    for (size_t i = 1; ok && path[i - 1]; i++) {
        if (path[i] != '/' && path[i] != '\0')
            continue;
        partial[i] = '\0';
        ok = mkdir(partial, 0777) == 0 || errno == EEXIST;
        partial[i] = path[i];
    }
    return ok || fail_errno(error, PARITY_SYSTEM_ERROR, "cannot create the folder %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

bool folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

/* The descriptor that a name such as /dev/stdout stands for, or -1. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    uint64_t number;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (string_starts_with(path, folders[i]) &&
            number_parse_count(path + strlen(folders[i]), &number) && number <= INT_MAX)
            return (int)number;
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

bool file_is_stream(const char *path)
{
    struct stat status;
    return descriptor_named(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* A descriptor may lead to a log, which opening its name would empty. */
static FILE *open_stream(const char *path)
{
    int descriptor = descriptor_named(path);
    if (descriptor < 0)
        return fopen(path, "we");
    if (descriptor == STDOUT_FILENO)
        (void)fflush(stdout);
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (!stream && copy >= 0)
        (void)close(copy);
    return stream;
}

void file_discard(const char *path)
{
    char target[PATH_MAX];
    struct stat status;
    if (!file_is_stream(path) && realpath(path, target) && stat(target, &status) == 0 &&
        S_ISREG(status.st_mode) && unlink(target) != 0)
        (void)!truncate(target, 0);
}

void files_visit(const char *path, void (*visit)(const struct stat *file, void *context),
                 void *context)
{
    char root[PATH_MAX];
    FTS *walk = copy_path(root, path) ? fts_open((char *[]){root, NULL}, FTS_LOGICAL, NULL) : NULL;
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            visit(entry->fts_statp, context);
    (void)fts_close(walk);
}

static bool cannot_write(const char *path, parity_error *error)
{
    return fail_errno(error, PARITY_SYSTEM_ERROR, "cannot write %s", path);
}

static bool write_and_close(FILE *stream, const char *path, file_writer *writer,
                            const void *context, parity_error *error)
{
    if (!stream)
        return cannot_write(path, error);
    bool ok = writer(stream, context, error);
    /* The stream's own error says more than a writer's, so it replaces it. */
    if (fflush(stream) != 0 || ferror(stream))
        ok = cannot_write(path, error);
    if (fclose(stream) != 0 && ok)
        ok = cannot_write(path, error);
    return ok;
}

/* Not the process id alone, which containers and hosts that share a folder have in common. */
static uint64_t draft_number(void)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number)
        return number;
    return (uint64_t)(clock_seconds() * 1e9) ^ (uint64_t)gettid() << 40;
}

bool file_replace(const char *path, file_writer *writer, const void *context, parity_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (file_is_stream(path) || (exists && S_ISDIR(old.st_mode)))
        return write_and_close(open_stream(path), path, writer, context, error);

    char target[PATH_MAX], folder[PATH_MAX], draft[PATH_MAX + 32];
    if (!(exists ? realpath(path, target) != NULL : copy_path(target, path)))
        return cannot_write(path, error);
    if (!copy_path(folder, target) || !folder_create(dirname(folder), error))
        return fail_within(error, "cannot write %s: ", path);

    (void)snprintf(draft, sizeof draft, "%s.%" PRIx64 ".part", target, draft_number());
    bool ok = write_and_close(fopen(draft, "wxe"), path, writer, context, error);
    if (ok && exists)
        (void)chmod(draft, old.st_mode & 0777);
    if (ok && rename(draft, target) != 0)
        ok = cannot_write(path, error);
    if (!ok)
        (void)unlink(draft);
    return ok;
}
