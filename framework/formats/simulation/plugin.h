/* What the plug-in with libhdf5 and libnetcdf offers. It only describes and reads: what attributes
 * mean, and how to stream, is the core's business. One thread calls it at a time. */
#ifndef FRAMEWORK_FORMATS_SIMULATION_PLUGIN_H
#define FRAMEWORK_FORMATS_SIMULATION_PLUGIN_H

#include "framework/base/arena.h"
#include "framework/base/array.h"
#include "framework/base/listing.h"
#include "framework/tensor/shape.h"

enum { SIMULATION_PLUGIN_VERSION = 1, MOST_ATTRIBUTE_BYTES = 16 << 20 };

/* A NetCDF-4 file is an HDF5 file. */
enum container { CONTAINER_HDF5, CONTAINER_CLASSIC_NETCDF, CONTAINERS };

struct attribute {
    const char *owner; /* "" for the file itself */
    const char *name;
    parity_dtype dtype; /* PARITY_NO_DTYPE for text */
    bool is_bytes;      /* they are those of a record, and no numbers */
    size_t count;       /* of numbers, or of the text's bytes, which a zero follows */
    const void *values; /* NULL if they cannot be read */
};

/* Where a variable is in its file. */
struct variable_key {
    const char *path;
    const void *type; /* tells the library which member to read, and as what */
    size_t type_size;
    int rank; /* of the dimensions that a box selects; any others belong to an item's type */
    bool takes_whole_chunks; /* in every box */
    bool lies_outside;
};

/* A dataset, or one member of a compound one. */
struct variable {
    const char *name;
    struct variable_key key;
    parity_dtype dtype;
    struct shape shape;
    const char *dimensions[PARITY_MAX_DIMS];
    bool is_unlimited[PARITY_MAX_DIMS];
    size_t first_attribute, attribute_count; /* none for a member */

    uint64_t chunk[PARITY_MAX_DIMS]; /* all 0 unless it is stored in chunks */
    bool is_filtered, is_unwritten;
    bool is_deflated, is_shuffled; /* its bare items, by these filters alone */
    bool is_plain, big_endian;     /* its bare elements lie in this file, from `position` on */
    uint64_t position;

    const char *other_kind; /* it holds no numbers, but "strings" */
    const char *unreadable; /* or may hold some that cannot be read: why, and the remedy */
};

/* Starts as {.followed.most = N}. Free the arena, the arrays' items and the listing's text. */
struct contents {
    struct arena arena;
    ARRAY_OF(struct variable) variables;
    ARRAY_OF(struct attribute) attributes;
    struct listing followed;    /* the names whose data lies in other files */
    struct strings other_files; /* their paths, perhaps repeated */
    bool is_netcdf;
    double least_size; /* of the file, where the library does not notice that it is truncated */
};

struct container_reader {
    bool (*open)(const char *path, int64_t *file, parity_error *error);
    bool (*describe)(int64_t file, bool follows_links, struct contents *contents,
                     parity_error *error);

    /* Fills `into` with a box, in row-major order. */
    bool (*read)(int64_t file, bool follows_links, const struct variable_key *key,
                 const uint64_t *corner, const uint64_t *size, void *into, parity_error *error);
    void (*close)(int64_t file);
};

struct simulation_plugin {
    int version;

    /* Bracket all other calls, so that the libraries print nothing, and a program that uses them
     * itself finds them as it left them. Do not call `leave` after false. */
    bool (*enter)(parity_error *error);
    void (*leave)(void);

    const struct container_reader *readers[CONTAINERS];

    /* A chunk of a deflated variable as it is stored, to be freed. NULL if it is not all that
     * plain. */
    void *(*read_chunk)(int64_t file, bool follows_links, const struct variable_key *key,
                        const uint64_t *corner, size_t most, size_t *size);

    /* Any thread may call this one at any time. False unless it gives just `size` bytes. */
    bool (*inflate)(const void *packed, size_t packed_size, void *into, size_t size);
};

#endif
