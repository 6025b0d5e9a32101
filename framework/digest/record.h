/* Records a part whose elements lie in a storage, as a digest or in full. */
#ifndef FRAMEWORK_DIGEST_RECORD_H
#define FRAMEWORK_DIGEST_RECORD_H

#include "framework/formats/recording/recording.h"
#include "framework/tensor/tiling.h"

/* Whether a digest is to stand in for the part, which all ranks decide alike. Never for 0 buckets.
 */
bool digest_suits(const struct part *part, uint32_t buckets);

/* Adds the part, whose elements lie in the shard; with its `buckets`, their digest. The shard's own
 * box is ignored. */
bool part_record(struct recorder *recorder, const struct part *part, const struct shard *elements,
                 parity_error *error);

/* Those elements as a tensor of their own. */
void lone_part_init(struct lone_shard *lone, const struct part *part, const struct shard *elements);

/* The sealed digest of such a tensor, which is not empty. */
bool part_digest(const struct part *part, const struct tensor *box, struct digest *digest,
                 parity_error *error);

#endif
