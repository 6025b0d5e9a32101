/* A file or a folder that is being opened as a run. */
#ifndef FRAMEWORK_FORMATS_SOURCE_H
#define FRAMEWORK_FORMATS_SOURCE_H

#include "framework/formats/formats.h"

enum { SOURCE_HEAD_BYTES = 512 };

struct source {
    struct arena arena;
    const char *path;
    const struct open_options *options; /* never NULL */

    struct storage *file;                      /* NULL for a folder */
    unsigned char head[SOURCE_HEAD_BYTES + 1]; /* its first bytes, then zeros */
    bool file_given;

    struct strings names; /* what a folder holds, in natural order: rank2 before rank10 */
    bool is_pattern;      /* `path` is a shell pattern, and `names` are the paths that match */
};

/* Free the source whether or not this succeeds. Refuses a Git LFS pointer. The error names no
 * path: the caller knows better what to call it. */
bool source_open(struct source *source, const char *path, const struct open_options *options,
                 parity_error *error);

/* Opens one of a folder's or a pattern's own names, and puts that before any error. */
bool source_open_entry(struct source *entry, const struct source *folder, const char *name,
                       parity_error *error);

/* The same for a name that comes from a file, so it must not lead outside: neither
 * by its spelling, nor through a symbolic link other than a Hugging Face cache's. */
bool source_open_within(struct source *source, const char *folder, const char *name,
                        const struct open_options *options, parity_error *error);

/* Hands the file over to the run; source->file stays valid for as long as the run does. */
bool source_give_file(struct source *source, struct run *run, parity_error *error);

bool source_starts_with(const struct source *source, const char *magic, size_t size);

/* Whether its first bytes could be text in UTF-8 or an encoding of single bytes. */
bool source_is_text(const struct source *source);

bool source_head_contains(const struct source *source, const char *text);

/* Where that name stands among a folder's; NULL if the folder does not hold it. */
const char **source_find(const struct source *source, const char *name);

void source_free(struct source *source);

#endif
