/* The digest of a tensor or of a shard, whether it holds elements or digests. */
#ifndef FRAMEWORK_MEASURE_DIGEST_TAKE_H
#define FRAMEWORK_MEASURE_DIGEST_TAKE_H

#include "framework/measure/engine.h"
#include "framework/tensor/digest.h"
#include "framework/tensor/tiling.h"

/* Stored digests must have been made with these masks, and with the buckets of the one to fill. */
struct digest_request {
    struct masks masks;
    struct progress progress;
};

/* The masks with which a tensor's digests were made. */
bool digest_masks(const struct tensor *tensor, struct masks *masks, parity_error *error);

/* Of one replica of a tensor of a finished run. */
bool digest_take(struct operand operand, const struct digest_request *request,
                 struct digest *digest, parity_error *error);

/* Of one shard that is not empty. It need not be among the tensor's, nor need those cover it. */
bool digest_take_shard(const struct tensor *tensor, const struct shard *shard,
                       const struct digest_request *request, struct digest *digest,
                       parity_error *error);

#endif
