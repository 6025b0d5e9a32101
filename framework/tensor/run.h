/* A run: an ordered set of named tensors, possibly in shards, and where it came from.
 * It holds descriptions only; reader.h streams the elements. */
#ifndef FRAMEWORK_TENSOR_RUN_H
#define FRAMEWORK_TENSOR_RUN_H

#include "framework/base/arena.h"
#include "framework/base/array.h"
#include "framework/base/listing.h"
#include "framework/hardware/hardware.h"
#include "framework/tensor/annotations.h"
#include "framework/tensor/storage.h"

/* A box within a tensor, as one rank or one file holds it. The arrays have the tensor's ndim. */
struct shard {
    struct storage *storage;
    uint64_t position;      /* of the box's first element in the storage, in bytes */
    const uint64_t *offset; /* NULL: the origin */
    const uint64_t *count;  /* NULL: the whole tensor */
    const uint64_t *stride; /* in elements, modulo 2^64; NULL: dense and row-major */
    int rank;               /* that recorded it; -1 if unknown */
    bool big_endian;
};

/* The shards that hold one box: tensor->shards.items[shard] and those after it, by rank. */
struct tile {
    size_t shard, copies;
    uint64_t first; /* the index of the box's first element */
    uint64_t reach; /* one past the last element of this and all earlier tiles */
};

/* The sum over ranks that gave a tensor its values, in its own dtype, as far as that is known. */
struct summation {
    uint64_t terms;   /* for each element; 0 if no sum is known */
    double magnitude; /* their root mean square; 0 if it is not known */
};

/* What a checkpoint holds. Only a plain tensor must be on both sides of every comparison. */
enum tensor_kind {
    TENSOR_PLAIN,
    TENSOR_BUCKET,       /* parameters end to end, in an order that the run's bucket_layout sets */
    TENSOR_SPARE_BUCKET, /* the same, in a run that has all of its buckets by parameter too */
    TENSOR_FROM_BUCKETS, /* one parameter's part of them, which another run may not have found */
    TENSOR_RANK_STATE,   /* named after a rank of one layout, so that another layout lacks it */
    TENSOR_NUMBER, /* from Python: a scalar, or a long list. With a defect if ranks disagree. */
    TENSOR_SETTING /* a string or a part of an object: only `setting`, and no elements */
};

struct tensor {
    const char *name;
    enum tensor_kind kind;
    const char *setting;
    const char
        *foreign_dtype; /* one that numparity cannot decode: the tensor is its bytes, as u8 */
    const struct mesh_shard *mesh_shard; /* if it is one rank's part of a DTensor: which */
    bool assembled; /* from several files that each say where their part belongs */
    parity_dtype dtype;
    bool in_parts;    /* several files hold it, and none says where its part belongs */
    bool unsupported; /* the defect is numparity's, which cannot read this kind: no verdict */
    bool one_based;   /* messages count its indices and dimensions from 1, as Fortran does */
    struct shape shape;
    ARRAY_OF(struct shard) shards; /* in the run's arena */
    struct summation summation;
    const struct annotations *annotations; /* may be NULL; see tensor_annotations */
    const struct digest_form *digest;      /* if set, the shards hold digests; see digest.h */

    /* Set by run_finish, which sorts the shards by box, then by rank, with empty ones last.
     * Shards of different ranks with the same box are replicas. */
    const struct tile *tiles; /* the boxes that are not empty, by first element */
    size_t tile_count;
    size_t replicas;    /* the most copies that any box has; at least 1 */
    const char *defect; /* a gap, an overlap, ranks that disagree on the shape: the tensor cannot
                           be read, and fails. A format may set it first. */
};

static inline bool tensor_is_array(const struct tensor *tensor)
{
    return tensor->kind < TENSOR_NUMBER;
}

/* Of its elements, however they are stored. */
static inline uint64_t tensor_bytes(const struct tensor *tensor)
{
    return shape_elements(&tensor->shape) * parity_dtype_size(tensor->dtype);
}

static inline const char *tensor_dtype_name(const struct tensor *tensor)
{
    return tensor->foreign_dtype ? tensor->foreign_dtype : parity_dtype_name(tensor->dtype);
}

/* Of a setting or a number. */
static inline const char *tensor_spelling(const struct tensor *value)
{
    return value->setting ? value->setting : "a number";
}

static inline const struct annotations *tensor_annotations(const struct tensor *tensor)
{
    static const struct annotations none = {0};
    return tensor->annotations ? tensor->annotations : &none;
}

/* An element's coordinates, by the names of the dimensions where they have some. */
static inline struct shape_text tensor_index_text(const struct tensor *tensor, uint64_t index)
{
    return shape_place_text(shape_coordinates(&tensor->shape, index),
                            tensor_annotations(tensor)->dimensions, tensor->one_based);
}

enum { RUN_MOST_TENSORS = 1 << 22 };

struct run {
    struct storage closer; /* so that another run can own it, as a part */
    struct arena arena;
    const char *source; /* for messages: a path, or "the baseline" */
    const char *format;
    ARRAY_OF(struct tensor) tensors;
    ARRAY_OF(struct storage *) storages;
    uint32_t *slots; /* a hash table over the names: one more than a tensor's index, or 0 */
    size_t slot_count;
    bool unnamed;        /* the source holds one array, and gives it no name */
    bool ordered;        /* the tensors are in execution order */
    bool unfinished;     /* it was killed or is still running, so that more steps were to come */
    uint64_t first_step; /* of a recording with steps, and above 1 if it was resumed; else 0 */
    struct hardware hardware;
    const char *layout;               /* NULL if unknown */
    const char *bucket_layout;        /* NULL without buckets */
    ARRAY_OF(struct storage *) files; /* that it was read from; those of its parts too */
    uint64_t seed;
    bool has_seed;
    struct strings notes;    /* what reading passed over or changed; reports show them */
    struct strings warnings; /* what may make a pass on this run mean less than it seems */
};

static inline bool stride_is_negative(uint64_t stride)
{
    return stride > INT64_MAX;
}

static inline uint64_t stride_length(uint64_t stride)
{
    return stride_is_negative(stride) ? -stride : stride;
}

static inline uint64_t shard_offset(const struct shard *shard, int dim)
{
    return shard->offset ? shard->offset[dim] : 0;
}

static inline uint64_t shard_count(const struct tensor *tensor, const struct shard *shard, int dim)
{
    return shard->count ? shard->count[dim] : tensor->shape.dims[dim];
}

uint64_t shard_elements(const struct tensor *tensor, const struct shard *shard);

/* The shard's own strides, or those of its box if it is dense. */
void shard_strides(const struct tensor *tensor, const struct shard *shard,
                   uint64_t stride[PARITY_MAX_DIMS]);

/* Whether its strides change nothing. It is read without a copy once they are NULL. */
bool shard_is_dense(const struct tensor *tensor, const struct shard *shard);

/* Where the shard's bytes end in its storage: 0 if it is empty, UINT64_MAX if they overflow or
 * start before the storage. */
uint64_t shard_end(const struct tensor *tensor, const struct shard *shard);

/* To build a run: create, add tensors and their shards, finish. */
struct run *run_create(const char *source, parity_error *error);

/* The run closes the storage, even if this fails. */
bool run_adopt_storage(struct run *run, struct storage *storage, parity_error *error);

/* Copies a struct that starts with its struct storage into the arena. The run closes the copy. */
void *run_keep_storage(struct run *run, const void *storage, size_t size, parity_error *error);

/* The name must be new, or that of a number or a setting, which gives way with a note. The pointer
 * holds until the next tensor is added. */
struct tensor *run_add_tensor(struct run *run, const char *name, parity_dtype dtype,
                              const struct shape *shape, parity_error *error);

/* Copies the shard's arrays, and checks that it lies within its storage. */
bool run_add_shard(struct run *run, struct tensor *tensor, const struct shard *shard,
                   parity_error *error);

/* The same for a shard that is known to fit, and whose arrays outlive the run. */
bool run_append_shard(struct run *run, struct tensor *tensor, const struct shard *shard,
                      parity_error *error);

/* Adds consecutive elements of a box: `count` of them from its `first`, in row-major order.
 * `box` gives the offset and the count of the box, and where the first of the elements lies. */
bool run_add_flat_range(struct run *run, struct tensor *tensor, const struct shard *box,
                        uint64_t first, uint64_t count, parity_error *error);

/* Makes dense `data`, which it borrows, the tensor's only shard. */
bool run_attach_buffer(struct run *run, struct tensor *tensor, const void *data,
                       parity_error *error);

/* The same for a new tensor. */
bool run_add_buffer(struct run *run, const char *name, parity_dtype dtype,
                    const struct shape *shape, const void *data, parity_error *error);

/* Finds each tensor's replicas, gaps and overlaps. Needed before any tensor is read, and again
 * after tensors were reordered, renamed or given other shards. */
bool run_finish(struct run *run, parity_error *error);

/* The part of run_finish that is enough after tensors were only renamed or removed. */
bool run_index_names(struct run *run, parity_error *error);

/* A finished run with the same tensors, which can be lined up without changing the lender. It must
 * be freed first. The lender need not be finished, and may lend to several threads at once. */
struct run *run_borrow(const struct run *lender, parity_error *error);

/* NULL if there is none. Takes constant time, also while the run is being built. */
struct tensor *run_find(const struct run *run, const char *name);

/* Refuses to copy an unfinished run, since the copy would pass for a whole one. */
bool run_may_be_copied(const struct run *run, parity_error *error);

/* How many are no numbers and no settings. */
size_t run_array_count(const struct run *run);

/* Frees the tensors, but keeps their storages and what the arena holds. */
void run_drop_tensors(struct run *run);

/* Appends to the run's notes or warnings. A listing, if one is given, ends the line and is freed;
 * an empty one adds no line. */
bool run_remark(struct run *run, struct strings *lines, struct listing *listing,
                parity_error *error, const char *format, ...) PRINTF_LIKE(5, 6);
#define run_note_listed(run, ...) run_remark(run, &(run)->notes, __VA_ARGS__)
#define run_warn_listed(run, ...) run_remark(run, &(run)->warnings, __VA_ARGS__)
#define run_note(run, ...) run_note_listed(run, NULL, __VA_ARGS__)
#define run_warn(run, ...) run_warn_listed(run, NULL, __VA_ARGS__)

void run_free(struct run *run);

#endif
