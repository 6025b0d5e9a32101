#include "framework/digest/record.h"

#include "framework/measure/statistics.h"

#include <stdlib.h>
#include <string.h>

/* Rows that come by sample index make no box. */
bool digest_suits(const struct part *part, uint32_t buckets)
{
    return buckets && !part->by_samples &&
           shape_elements(&part->shape) * parity_dtype_size(part->dtype) > digest_size(buckets);
}

void lone_part_init(struct lone_shard *lone, const struct part *part, const struct shard *elements)
{
    struct tensor box = {.name = part->name, .dtype = part->dtype, .shape = part->shape};
    memcpy(box.shape.dims, part->count, sizeof part->count);
    lone_shard_init(lone, &box, elements);
}

bool part_digest(const struct part *part, const struct tensor *box, struct digest *digest,
                 parity_error *error)
{
    struct operands operands = {&(struct operand){box, 0}, .count = 1};
    digest->buckets = part->buckets;
    if (!placed_statistics.digest(&operands, &part->shape, part->offset, digest, error))
        return false;
    digest_seal(digest);
    return true;
}

bool part_record(struct recorder *recorder, const struct part *part, const struct shard *elements,
                 parity_error *error)
{
    struct lone_shard lone;
    lone_part_init(&lone, part, elements);
    if (!part->buckets || !part_elements(part)) {
        const unsigned char *dense = lone.shard.stride ? NULL : elements->storage->bytes;
        return recorder_add(recorder, part, dense ? dense + elements->position : NULL, &lone.tensor,
                            error);
    }
    struct digest *digest = digest_create(part->buckets, error);
    bool ok = digest && part_digest(part, &lone.tensor, digest, error) &&
              recorder_add(recorder, part, digest, NULL, error);
    free(digest);
    return ok;
}
