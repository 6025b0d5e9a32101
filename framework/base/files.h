/* Whole files and folders. Every error names the path. */
#ifndef FRAMEWORK_BASE_FILES_H
#define FRAMEWORK_BASE_FILES_H

#include "framework/base/text.h"

#include <stdio.h>
#include <sys/stat.h>

/* Appends the file to `text`. Works on pipes and /proc. More than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct text *text, parity_error *error);

typedef bool file_writer(FILE *stream, const void *context, parity_error *error);

/* A device, a pipe, or a descriptor such as /dev/stdout: what is written there cannot be replaced.
 */
bool file_is_stream(const char *path);

/* Writes beside `path` and renames, so that a reader sees the old file or the whole new one.
 * Creates missing folders, follows a symbolic link and keeps the mode. A stream is
 * written directly. The writer need not check its own writes. */
bool file_replace(const char *path, file_writer *writer, const void *context, parity_error *error);

/* Removes the regular file that `path` leads to, or else empties it. */
void file_discard(const char *path);

/* Visits a regular file, or all those below a folder, in any order. Follows links. */
void files_visit(const char *path, void (*visit)(const struct stat *file, void *context),
                 void *context);

/* As mkdir -p. */
bool folder_create(const char *path, parity_error *error);

/* As rm -rf, never following links. False if something is left. */
bool folder_remove(const char *path);

#endif
