/* ZeRO keeps the f32 weights and the optimizer's state in flat buffers, of which each rank saves
 * its share. This cuts them into parameters again. */
#ifndef FRAMEWORK_FORMATS_TRAINERS_ZERO_H
#define FRAMEWORK_FORMATS_TRAINERS_ZERO_H

#include "framework/formats/remarks.h"
#include "framework/formats/torch/tensor.h"

struct zero_parameter {
    const char *name;
    struct shape shape;
    size_t group, place; /* within the group */
};

struct zero {
    struct run *run;
    ARRAY_OF(struct zero_parameter) parameters; /* in the buffers' order */
    size_t group_count;
    uint64_t *group_starts; /* before stage 3: how much of each buffer the earlier ranks held */
    uint64_t ranks;
    parity_error *error;
};

/* One rank's file. Its numbers and settings go to the file's own run. */
struct zero_rank {
    struct torch_file *file;
    struct remarks *remarks;
    int rank;
};

/* Takes the buffers from "optimizer_state_dict", rank after rank. */
bool zero_add_rank(struct zero *zero, const struct zero_rank *rank, const struct pickle *saved);

/* Stage 3: adds this rank's share of a parameter, which is all of `share`. */
bool zero_add_share(struct zero *zero, const struct zero_rank *rank, const char *name,
                    const struct shape *shape, const struct pickle *share);

#endif
