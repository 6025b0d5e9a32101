/* Where a tensor's bytes are: in memory, in a file, in an archive, or computed on demand. */
#ifndef FRAMEWORK_TENSOR_STORAGE_H
#define FRAMEWORK_TENSOR_STORAGE_H

#include "framework/base/error.h"

#include <stddef.h>
#include <stdint.h>

/* A kind of storage embeds this as its first member. */
struct storage {
    const struct storage_ops *ops;
    uint64_t size;
    const unsigned char *bytes; /* all of it, if it is in memory; else NULL */
    struct storage *source;     /* that it is decoded from, and changes with; may be NULL */
};

struct window;

/* All but `close` are called from several threads at once, with ranges that lie within `size`.
 * A storage that only a tensor's shards refer to is read in whole elements. */
struct storage_ops {
    bool (*read)(struct storage *storage, uint64_t offset, size_t size, void *into,
                 parity_error *error);
    void (*close)(struct storage *storage); /* optional */

    /* Optional. Maps the range; after false the caller reads it instead. */
    bool (*map)(struct storage *storage, uint64_t offset, size_t size, struct window *window);

    /* Optional. False if the bytes may have changed since the storage was opened. */
    bool (*check)(struct storage *storage, parity_error *error);
};

/* A `close` for a storage that is one allocation. */
void storage_free(struct storage *storage);

/* Borrows `bytes`, which must outlive the storage. */
struct storage *storage_from_memory(const void *bytes, uint64_t size, parity_error *error);

/* A run may have more files than a process may keep open. */
struct storage *storage_from_file(const char *path, parity_error *error);

/* What tells a file from every other, however it was named. */
struct file_identity {
    uint64_t device, inode;
    const char *path;
    bool has_writer; /* a program had it open for writing; false if that cannot be told */
};

/* Of a storage from storage_from_file. */
struct file_identity storage_file_identity(const struct storage *storage);

/* Refuses a range that lies beyond the end, as in a truncated file. */
bool storage_read(struct storage *storage, uint64_t offset, size_t size, void *into,
                  parity_error *error);

/* False if the bytes may have changed since the storage was opened. */
bool storage_check(struct storage *storage, parity_error *error);

/* Takes NULL. */
void storage_close(struct storage *storage);

#endif
