/* What torch.save writes: a pickle, and the storages that its tensors are views of. */
#ifndef FRAMEWORK_FORMATS_TORCH_FILE_H
#define FRAMEWORK_FORMATS_TORCH_FILE_H

#include "framework/formats/pickle/pickle.h"
#include "framework/formats/zip/archive.h"

/* The pickled integer that a legacy file starts with, after the protocol and perhaps a frame. */
#define TORCH_LEGACY_MAGIC "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

#define TORCH_PLAIN_PICKLE                                                                         \
    "it is a plain pickle, as pickle.dump writes; load it in Python, and save it with torch.save " \
    "or numpy.savez"
#define TORCH_OLD_PROTOCOL                                                                         \
    "it is pickled with protocol 0 or 1, and numparity reads 2 to 5; save it without "             \
    "pickle_protocol"

struct torch_record {
    const char *key; /* first, for compare_strings */
    const struct pickle *id;
    struct extent extent;
};

struct torch_file {
    struct run *run; /* that keeps its storages */
    struct pickles pickles;
    struct pickle *root;
    struct extent pickled; /* what it was read from */
    bool big_endian;
    struct archive *archive;               /* NULL for a legacy file */
    const char *folder;                    /* within the archive, with its slash */
    ARRAY_OF(struct torch_record) records; /* by key */
};

/* Close the file whether or not this succeeds. Its extents last as long as the run. */
bool torch_file_open(struct torch_file *file, struct run *run, struct extent extent,
                     parity_error *error);

/* The same for a pickle by itself, which has no storages. */
bool torch_file_open_bare(struct torch_file *file, struct run *run, struct extent extent,
                          parity_error *error);

/* The bytes of the storage that a persistent id names. */
bool torch_file_storage(struct torch_file *file, const struct pickle *id, struct extent *extent,
                        parity_error *error);

/* Whether it is a TorchScript archive with tensors outside of its module's attributes. */
bool torch_file_has_constants(struct torch_file *file);

void torch_file_close(struct torch_file *file);

#endif
