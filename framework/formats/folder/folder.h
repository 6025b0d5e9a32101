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

#endif
