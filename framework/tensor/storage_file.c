#include "framework/base/number.h"
#include "framework/tensor/storage.h"
#include "framework/tensor/window.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The first files keep their descriptors. The rest are opened again for each use. */
enum { MOST_KEPT = 256 };
static atomic_uint kept_files;

struct file {
    struct storage storage;
    struct file_identity identity; /* its path is absolute, since the program may change folder */
    int kept;                      /* a descriptor, or -1 */
    struct timespec modified;
};

/* O_NONBLOCK, so that a FIFO is refused rather than waited for. */
static int open_file(const char *path, parity_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        error_set_errno(error, PARITY_BAD_FILE, "cannot open %s", path);
    return descriptor;
}

static bool shrank(const struct file *file, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "%s shrank from %s bytes while it was being read; wait until its writer is done",
                file->identity.path, number_grouped(file->storage.size).text);
}

static bool is_unchanged(const struct file *file, int descriptor, parity_error *error)
{
    struct stat now;
    if (fstat(descriptor, &now) != 0)
        return fail_errno(error, PARITY_BAD_FILE, "cannot read %s", file->identity.path);
    if ((uint64_t)now.st_size < file->storage.size)
        return shrank(file, error);
    if (now.st_ino != file->identity.inode || now.st_mtim.tv_sec != file->modified.tv_sec ||
        now.st_mtim.tv_nsec != file->modified.tv_nsec)
        return fail(error, PARITY_BAD_FILE,
                    "%s changed while it was being read; wait until its writer is done",
                    file->identity.path);
    return true;
}

static int acquire(const struct file *file, parity_error *error)
{
    if (file->kept >= 0)
        return file->kept;
    int descriptor = open_file(file->identity.path, error);
    if (descriptor < 0 || is_unchanged(file, descriptor, error))
        return descriptor;
    close(descriptor);
    return -1;
}

static void release(const struct file *file, int descriptor)
{
    if (descriptor != file->kept)
        close(descriptor);
}

static bool read_file(struct storage *storage, uint64_t offset, size_t size, void *into,
                      parity_error *error)
{
    const struct file *file = (const struct file *)storage;
    int descriptor = acquire(file, error);
    bool ok = descriptor >= 0;
    for (size_t done = 0; ok && done < size;) {
        ssize_t got = pread(descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            ok = shrank(file, error);
        else if (errno != EINTR)
            ok = fail_errno(error, PARITY_BAD_FILE, "cannot read %s", file->identity.path);
    }
    release(file, descriptor);
    return ok;
}

static bool map_file(struct storage *storage, uint64_t offset, size_t size, struct window *window)
{
    const struct file *file = (const struct file *)storage;
    int descriptor = acquire(file, NULL);
    bool ok = descriptor >= 0 && window_map(window, descriptor, offset, size);
    release(file, descriptor);
    return ok;
}

static bool check_file(struct storage *storage, parity_error *error)
{
    const struct file *file = (const struct file *)storage;
    int descriptor = acquire(file, error);
    bool ok = descriptor >= 0 && is_unchanged(file, descriptor, error);
    release(file, descriptor);
    return ok;
}

static void close_file(struct storage *storage)
{
    struct file *file = (struct file *)storage;
    if (file->kept >= 0) {
        close(file->kept);
        kept_files--;
    }
    free((char *)file->identity.path);
    free(file);
}

static bool may_keep_another(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && kept_files < MOST_KEPT &&
           kept_files < limit.rlim_cur / 4;
}

/* A read lease is refused while the file is open for writing. Network file systems refuse it for
 * other reasons too. Should a writer come meanwhile, the signal is one that is ignored. */
static bool has_writer(int descriptor)
{
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0 ||
        (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC &&
         system.f_type != BTRFS_SUPER_MAGIC && system.f_type != TMPFS_MAGIC &&
         system.f_type != OVERLAYFS_SUPER_MAGIC) ||
        fcntl(descriptor, F_SETSIG, SIGURG) != 0)
        return false;
    if (fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN;
    (void)fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return false;
}

static bool describe(struct file *file, const char *path, int descriptor, parity_error *error)
{
    static const struct storage_ops ops = {read_file, close_file, map_file, check_file};
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno(error, PARITY_BAD_FILE, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, PARITY_BAD_FILE,
                    "%s is not a regular file; save the data to a file and name that", path);
    *file = (struct file){
        .storage = {.ops = &ops, .size = (uint64_t)status.st_size},
        .identity = {status.st_dev, status.st_ino, .has_writer = has_writer(descriptor)},
        .kept = -1,
        .modified = status.st_mtim};
    file->identity.path = realpath(path, NULL); /* last, so that errno is its own */
    return file->identity.path || fail_errno(error, PARITY_BAD_FILE, "cannot open %s", path);
}

struct storage *storage_from_file(const char *path, parity_error *error)
{
    int descriptor = open_file(path, error);
    if (descriptor < 0)
        return NULL;
    struct file *file = malloc(sizeof *file);
    if (file ? !describe(file, path, descriptor, error) : !fail_no_memory(error)) {
        close(descriptor);
        free(file);
        return NULL;
    }
    if (may_keep_another()) {
        file->kept = descriptor;
        kept_files++;
    }
    release(file, descriptor);
    return &file->storage;
}

struct file_identity storage_file_identity(const struct storage *storage)
{
    return ((const struct file *)storage)->identity;
}
