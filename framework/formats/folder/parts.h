/* One run from several files. A name that several of them hold is a tensor `in_parts`: its parts
 * are replicas, unless lining up joins them. */
#ifndef FRAMEWORK_FORMATS_FOLDER_PARTS_H
#define FRAMEWORK_FORMATS_FOLDER_PARTS_H

#include "framework/formats/source.h"

/* Reads a source in whatever format it has, as that rank's part. `label` names it in errors. */
bool parts_add(struct run *run, struct source *source, const char *label, int rank,
               parity_error *error);

/* Adds a box to the tensor of that name, which is made or grown to hold it. */
bool parts_add_box(struct run *run, const char *name, parity_dtype dtype, const struct shape *box,
                   struct shard shard, parity_error *error);

/* Gives a defect to each tensor whose parts cannot be replicas. */
void parts_finish(struct run *run);

#endif
