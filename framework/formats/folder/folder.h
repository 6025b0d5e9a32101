/* A folder is read in the foremost format that any of its files has. */
#ifndef FRAMEWORK_FORMATS_FOLDER_FOLDER_H
#define FRAMEWORK_FORMATS_FOLDER_FOLDER_H

#include "framework/formats/format.h"

struct folder {
    const struct source *source;
    struct strings chosen; /* the names of the files in that format */
    /* By name: the format has opened it, or knows that it does not belong. NULL for a pattern. */
    bool *is_taken;
};

/* Says that a name, if the folder holds it, need not be read. */
void folder_take(struct folder *folder, const char *name);

/* Opens one of the folder's own names. Free `file` whether or not this succeeds. */
bool folder_open_listed(struct folder *folder, const char *name, struct source *file,
                        parity_error *error);

/* The same for a name that an index or metadata gives, which must not lead outside. */
bool folder_open_named(struct folder *folder, const char *name, struct source *file,
                       parity_error *error);

/* Loads each chosen file by itself, as one rank's part. */
bool folder_load_parts(struct run *run, struct folder *folder, parity_error *error);

/* Calls a format's load_folder on the folder around one file, with only that file chosen. */
bool folder_load_around(const struct format *format, struct run *run, const struct source *file,
                        parity_error *error);

/* Takes every name of the folder, whatever was chosen. */
bool folder_load_named_files(struct run *run, struct folder *folder, parity_error *error);

/* Beside a checkpoint such a file counts as one in no known format, so that a model still compares
 * when a log is put next to it. One that the policy describes was asked for. */
static inline bool format_yields_to_checkpoints(const struct format *format)
{
    return format && format->load_folder == folder_load_named_files && format != &described_format;
}

/* Warns of the first file that is missing between others, or before the first of "rank..." files.
 */
bool rank_numbers_check(struct run *run, const struct strings *names, parity_error *error);

/* Where a name says "00002-of-00003", checks that numbers 1 and 3 are among the names too. */
bool shard_numbers_check(const struct strings *names, parity_error *error);

/* The length of "shard-00002-", with which PyTorch's distributed writer names a rank; else 0. */
size_t shard_rank_prefix(const char *name);

/* Each file or subfolder with tensors becomes one that cannot be read, so that nothing passes
 * until it is excluded. A file of only numbers and settings is read. Other binary files get a note,
 * and temporary ones a warning. */
bool unread_declare(struct run *run, const struct folder *folder, parity_error *error);

#endif
