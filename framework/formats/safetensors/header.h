/* The header of a safetensors file: 8 bytes of length, then JSON that places each tensor. */
#ifndef FRAMEWORK_FORMATS_SAFETENSORS_HEADER_H
#define FRAMEWORK_FORMATS_SAFETENSORS_HEADER_H

#include "framework/formats/source.h"

#include <jansson.h>

enum { SAFETENSORS_MOST_HEADER_BYTES = 100000000 };

struct safetensors_entry {
    const char *name; /* first, for compare_strings */
    parity_dtype dtype;
    int ndim;
    const uint64_t *dims;
    uint64_t position, size;   /* in bytes, within the file */
    const char *foreign_dtype; /* one that numparity lacks: the entry is then its bytes, as u8 */
    bool is_packed;            /* two elements to a byte */
};

struct safetensors_note {
    const char *key, *value;
};

struct safetensors_header {
    struct arena arena;
    ARRAY_OF(struct safetensors_entry) entries; /* by position */
    ARRAY_OF(struct safetensors_note) metadata; /* of __metadata__ */
};

bool safetensors_recognises(const struct source *source);

/* Checks that every entry has the size of its shape, lies within the file and overlaps no other.
 * Free the header whether or not this succeeds. The error names no path. */
bool safetensors_header_read(struct storage *file, uint64_t start,
                             struct safetensors_header *header, parity_error *error);

/* Where the entry's elements lie, as a whole tensor of no known rank. */
bool safetensors_shard(struct run *run, struct storage *file, const struct safetensors_entry *entry,
                       struct shard *shard, parity_error *error);

/* Adds the entry as a tensor. */
bool safetensors_add(struct run *run, struct storage *file, const struct safetensors_entry *entry,
                     parity_error *error);

/* NULL if there is none. */
const char *safetensors_metadata(const struct safetensors_header *header, const char *key);

void safetensors_sort_by_name(struct safetensors_header *header);

/* After that sorting. NULL if there is none. */
const struct safetensors_entry *safetensors_find(const struct safetensors_header *header,
                                                 const char *name);

struct shape safetensors_shape(const struct safetensors_entry *entry);

void safetensors_header_free(struct safetensors_header *header);

/* An entry of the header, or NULL without memory. The dtypes C32, C128 and F4_IN_U8 are extensions,
 * which other readers of the format refuse. */
json_t *safetensors_describe(parity_dtype dtype, const uint64_t *dims, int ndim, uint64_t start,
                             uint64_t end);

#endif
