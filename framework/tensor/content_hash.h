/* Hashes of what tensors hold, whatever file, format or shards they lie in. */
#ifndef FRAMEWORK_TENSOR_CONTENT_HASH_H
#define FRAMEWORK_TENSOR_CONTENT_HASH_H

#include "framework/tensor/run.h"

/* Covers the name, dtype and shape, and every element of every replica. The tensor may be NULL.
 * One that cannot be read has a hash too, since saying so is the judge's job. */
uint64_t tensor_hash(uint64_t before, const struct tensor *tensor);

/* The same for all tensors, but of each it reads only 16 KiB, from four places. */
uint64_t run_hash_samples(uint64_t before, const struct run *run);

#endif
