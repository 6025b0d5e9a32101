/* One run from several files. A name that several of them hold is a tensor `in_parts`: its parts
 * are replicas, unless lining up joins them. DTensors say themselves where they belong. */
#ifndef FRAMEWORK_FORMATS_FOLDER_PARTS_H
#define FRAMEWORK_FORMATS_FOLDER_PARTS_H

#include "framework/formats/source.h"

/* Reads a source in whatever format it has, as that rank's part. `label` names it in errors. */
bool parts_add(struct run *run, struct source *source, const char *label, int rank,
               parity_error *error);

/* The two halves of that. The run frees the part, even if keeping it fails. */
bool parts_keep(struct run *run, struct run *part, parity_error *error);
bool parts_take(struct run *run, struct run *part, const char *label, int rank,
                parity_error *error);

/* Both halves, for a file that is no rank's part. Its name goes before those of its tensors. */
bool parts_take_named(struct run *run, struct run *part, const char *name, char separator,
                      parity_error *error);

/* What a pass has to say of the part, and its files, which may change meanwhile. */
bool parts_take_remarks(struct run *run, const struct run *part, const char *label,
                        parity_error *error);

/* Adds one tensor of a part, which must be kept. */
bool parts_add_tensor(struct run *run, const struct tensor *part, int rank, parity_error *error);

/* Adds a box to the tensor of its name, which is made or grown to hold it. */
bool parts_add_box(struct run *run, const struct tensor *box, struct shard shard,
                   parity_error *error);

/* Gives a defect to each tensor whose parts cannot be replicas. */
void parts_finish(struct run *run);

/* Of DTensors that were read as one rank's shard. */
bool parts_warn_of_lone_shards(struct run *run, parity_error *error);

#endif
