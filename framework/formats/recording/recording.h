/* A recorded run: a folder with a manifest, a safetensors file for each rank, and any steps. */
#ifndef FRAMEWORK_FORMATS_RECORDING_RECORDING_H
#define FRAMEWORK_FORMATS_RECORDING_RECORDING_H

#include "framework/tensor/digest.h"

#include <limits.h>

#define RECORDING_MANIFEST "numparity-run.json"
#define RECORDING_METADATA_KEY "numparity"

/* The later version marks the manifest of a run with steps, which older readers would pass over. */
enum { RECORDING_VERSION = 1, RECORDING_STEPS_VERSION = 2 };
enum { RECORDING_MOST_RANKS = 1 << 16, RECORDING_MOST_NAME_BYTES = 1024 };

struct recording {
    const char *folder;
    const char *layout;
    int ranks;
    uint64_t seed;
};

/* What one call recorded of a tensor. */
struct part {
    const char *name;
    parity_dtype dtype;
    struct shape shape; /* of the whole tensor */
    uint64_t offset[PARITY_MAX_DIMS], count[PARITY_MAX_DIMS];
    uint64_t clock; /* grows along each rank and each message */
    struct summation summation;
    int next_replica; /* a rank that must record this tensor too, or the part's own */
    uint32_t buckets; /* of the digest that is stored instead of its elements; or 0 */
    bool is_averaged; /* one real number, of which the run holds the mean over the ranks */
    bool one_based;   /* as in struct tensor */

    /* Row i is row samples[i] of the tensor. The ranks of a pool, which is named by its lowest,
     * hold each sample once between them, and pools are replicas of each other. */
    bool by_samples;
    const size_t *samples;
    int pool;
};

static inline uint64_t part_elements(const struct part *part)
{
    uint64_t elements = 1;
    for (int i = 0; i < part->shape.ndim; i++)
        elements *= part->count[i];
    return elements;
}

static inline uint64_t part_bytes(const struct part *part)
{
    uint64_t elements = part_elements(part);
    return part->buckets && elements ? digest_size(part->buckets)
                                     : elements * parity_dtype_size(part->dtype);
}

/* Creates the folder, which must be new. Until it is sealed, only its finished steps can be read.
 */
bool recording_begin(const struct recording *recording, parity_error *error);

/* The same in a folder that is there. */
bool recording_unseal(const struct recording *recording, parity_error *error);

/* Once every rank's recorder has finished. */
bool recording_seal(const struct recording *recording, parity_error *error);

/* The layout goes into the arena. */
bool recording_read_manifest(const char *folder, struct arena *arena, struct recording *recording,
                             bool *is_sealed, parity_error *error);

bool recording_path(char path[PATH_MAX], parity_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool recording_rank_path(const char *folder, int rank, char path[PATH_MAX], parity_error *error);

/* Removes that rank's file, if it is there. */
bool recording_drop_file(const char *folder, int rank, parity_error *error);

/* Writes one rank's files. Each gets its name once it is whole. One thread at a time. */
struct recorder;

struct recorder *recorder_create(const struct recording *recording, int rank, parity_error *error);

/* Writes the part's bytes, which lie densely at `data`, or else are gathered from `box`. */
bool recorder_add(struct recorder *recorder, const struct part *part, const void *data,
                  const struct tensor *box, parity_error *error);

/* Of all steps. */
size_t recorder_part_count(const struct recorder *recorder);

/* Makes the parts since the last call those of this step, which is at least 1. */
bool recorder_end_step(struct recorder *recorder, uint64_t step, const struct hardware *hardware,
                       parity_error *error);

/* The parts since then belong to no step. */
bool recorder_finish(struct recorder *recorder, const struct hardware *hardware,
                     parity_error *error);

/* Takes NULL. */
void recorder_free(struct recorder *recorder);

#endif
