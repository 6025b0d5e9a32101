/* What the parts of the reader of distributed checkpoints share. */
#ifndef FRAMEWORK_FORMATS_TORCH_DCP_H
#define FRAMEWORK_FORMATS_TORCH_DCP_H

#include "framework/formats/folder/folder.h"
#include "framework/formats/remarks.h"
#include "framework/formats/safetensors/header.h"
#include "framework/formats/torch/tensor.h"

#include <jansson.h>

struct checkpoint {
    struct run *run;
    struct folder *folder;
    struct remarks remarks;
    json_t *files; /* by name: the index among the run's storages */
    int rank;      /* of the metadata, where each rank wrote its own */

    /* Megatron's flattened tensors. By name: the index of the shape of one fragment. */
    json_t *flattened;
    ARRAY_OF(struct shape) fragments;

    /* Of the last file whose chunks were in safetensors. */
    struct storage *headed_file;
    struct safetensors_header header;
    json_t *saved_offsets;
};

/* One piece of a tensor, or one entry that is no tensor. */
struct chunk {
    const char *name, *file;
    struct extent extent;
    struct shape offset;
};

bool dcp_add_chunk(struct checkpoint *checkpoint, struct tensor *tensor, const struct chunk *chunk,
                   parity_error *error);
bool dcp_add_object(struct checkpoint *checkpoint, const struct chunk *chunk, parity_error *error);

#endif
