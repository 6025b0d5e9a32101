/* The members of a ZIP archive, as extents. Stored ones are read in place. Compressed ones allow
 * no random access, so each is inflated into a temporary file when it is first read. */
#ifndef FRAMEWORK_FORMATS_ZIP_ARCHIVE_H
#define FRAMEWORK_FORMATS_ZIP_ARCHIVE_H

#include "framework/formats/extent.h"
#include "framework/tensor/run.h"

#define ARCHIVE_MAGIC "PK\3\4"

struct archive;

/* The extents that it hands out last as long as the run. */
struct archive *archive_open(struct run *run, struct extent extent, parity_error *error);

size_t archive_count(const struct archive *archive);
const char *archive_name(const struct archive *archive, size_t index);
bool archive_find(const struct archive *archive, const char *name, size_t *index);
bool archive_member(struct archive *archive, size_t index, struct extent *member,
                    parity_error *error);

/* Takes NULL. */
void archive_close(struct archive *archive);

#endif
