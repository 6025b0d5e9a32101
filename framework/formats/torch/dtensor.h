/* A pickled DTensor says how it is spread over its mesh, and where on that this rank stood. */
#ifndef FRAMEWORK_FORMATS_TORCH_DTENSOR_H
#define FRAMEWORK_FORMATS_TORCH_DTENSOR_H

#include "framework/formats/torch/file.h"

struct span {
    uint64_t first, count;
};

/* In each dimension, the rank holds these spans of the whole tensor, one after the other. */
struct mesh_shard {
    struct shape whole;
    const struct span *spans[PARITY_MAX_DIMS];
    size_t span_counts[PARITY_MAX_DIMS];
    bool is_placed;  /* else the above is not known */
    bool is_partial; /* the ranks' values have yet to be reduced */
};

/* Gives a mesh_shard to each array of the file's run from `first` on. */
bool dtensor_describe(struct torch_file *file, const struct pickle *spec, const struct shape *whole,
                      size_t first, parity_error *error);

/* Adds the elements of `local`, which is placed, to the whole tensor. */
bool dtensor_place(struct run *run, struct tensor *whole, const struct tensor *local, int rank,
                   parity_error *error);

#endif
