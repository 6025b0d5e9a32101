/* Ranges of files, which read as one storage. */
#ifndef FRAMEWORK_FORMATS_PIECES_H
#define FRAMEWORK_FORMATS_PIECES_H

#include "framework/formats/extent.h"
#include "framework/tensor/run.h"

/* `source` is the file that holds them all, or NULL. */
struct storage *pieces_create(struct run *run, struct storage *source, parity_error *error);

/* One that continues the last becomes part of it. */
bool pieces_append(struct storage *storage, struct extent extent, parity_error *error);

/* In the file itself, if there is just one. */
struct extent pieces_extent(struct storage *storage);

#endif
