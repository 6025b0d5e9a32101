/* Records a part whose elements lie in a storage, as a digest or in full. */
#ifndef FRAMEWORK_DIGEST_RECORD_H
#define FRAMEWORK_DIGEST_RECORD_H

#include "framework/formats/recording/recording.h"
#include "framework/measure/digest/take.h"

/* Whether a digest is to stand in for the part, which all ranks decide alike. Never for 0 buckets.
 */
bool digest_suits(const struct part *part, uint32_t buckets);

/* Adds the digest of the part, whose elements lie in the shard. The shard's own box is ignored. */
bool digest_record(struct recorder *recorder, struct part part, struct shard elements,
                   uint32_t buckets, parity_error *error);

/* Likewise its elements. Unless they lie densely in host memory, they are first copied there. */
bool elements_record(struct recorder *recorder, const struct part *part,
                     const struct shard *elements, parity_error *error);

/* Those elements as a tensor of their own. */
void lone_part_init(struct lone_shard *lone, const struct part *part, const struct shard *elements);

#endif
