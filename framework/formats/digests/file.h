/* A file of digests, in little-endian order:
 *
 *   DIGESTS_MAGIC, and the version in 8 bytes
 *   the parts, end to end: each a struct digest, or the dense elements of its box
 *   the index: a line of JSON about the file, and then one for each part, in the same order
 *   the index's length and its hash_bytes, in 8 bytes each
 *
 * The index comes last, so that a file is written in one go, and a truncated one is noticed. The
 * files of a folder make one run: parts of one name are its shards, from whichever file. */
#ifndef FRAMEWORK_FORMATS_DIGESTS_FILE_H
#define FRAMEWORK_FORMATS_DIGESTS_FILE_H

#include "framework/base/text.h"
#include "framework/tensor/digest.h"

#include <stdio.h>

#define DIGESTS_MAGIC "numparity-digest"
#define DIGESTS_SUFFIX ".digests"

enum { DIGESTS_VERSION = 1, DIGESTS_MOST_RANKS = 1 << 16 };

/* Which of several processes wrote a file. `ranks` is 0 if that is not said. */
struct digests_author {
    int rank, ranks;
};

static inline bool digests_author_is_valid(struct digests_author author)
{
    return author.rank >= 0 && author.ranks <= DIGESTS_MOST_RANKS &&
           (author.rank < author.ranks || (!author.rank && !author.ranks));
}

/* ---- Writing. digest/save.h does this for whole tensors and runs. ---- */

/* The caller owns the stream, and checks it for errors, as file_replace does. */
struct digests_writer {
    FILE *stream;
    struct digest_form form;
    struct text index;
};

/* Of `origin`, all but the tensors is kept. Free the writer whether or not this succeeds. */
bool digests_begin(struct digests_writer *writer, FILE *stream, const struct run *origin,
                   struct digest_form form, struct digests_author author, parity_error *error);

/* Of `tensor`, only the description counts; and of `box`, the offset, the count and the rank. With
 * a digest, which this seals, that is the part. With NULL, the caller next writes the box's
 * elements to the stream. A tensor's defect is kept, so it must not be a gap that other files fill.
 */
bool digests_add(struct digests_writer *writer, const struct tensor *tensor,
                 const struct shard *box, struct digest *digest, parity_error *error);

bool digests_end(struct digests_writer *writer, parity_error *error);
void digests_writer_free(struct digests_writer *writer);

/* ---- Reading ---- */

/* What a file says of itself. */
struct digests_origin {
    struct digests_author author;
    bool ordered;
    uint64_t first_step; /* as in struct run */
};

/* Adds a file's parts, hardware, notes and warnings to a run, which owns the file and may hold
 * other files' already. Only the index is read. A part that has no rank takes the file's, or else
 * `rank`. The error names no path. */
bool digests_load(struct run *run, struct storage *file, int rank, struct digests_origin *origin,
                  parity_error *error);

/* The names of enum tensor_kind in the index. */
extern const char *const digests_kind_names[TENSOR_SETTING + 1];

#endif
