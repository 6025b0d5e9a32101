#include "framework/digest/record.h"

#include "framework/tensor/gather.h"

#include <stdlib.h>
#include <string.h>

/* Rows that come by sample index make no box. */
bool digest_suits(const struct part *part, uint32_t buckets)
{
    return buckets && !part->by_samples &&
           shape_elements(&part->shape) * parity_dtype_size(part->dtype) > digest_size(buckets);
}

bool digest_record(struct recorder *recorder, struct part part, struct shard elements,
                   uint32_t buckets, parity_error *error)
{
    part.buckets = buckets;
    if (!part_elements(&part))
        return recorder_add(recorder, &part, NULL, NULL, error);
    const struct tensor tensor = {.name = part.name, .dtype = part.dtype, .shape = part.shape};
    elements.offset = part.offset;
    elements.count = part.count;
    struct digest *digest = digest_create(buckets, error);
    bool ok =
        digest && digest_take_shard(&tensor, &elements, &(struct digest_request){0}, digest, error);
    if (ok)
        digest_seal(digest);
    ok = ok && recorder_add(recorder, &part, digest, NULL, error);
    free(digest);
    return ok;
}

void lone_part_init(struct lone_shard *lone, const struct part *part, const struct shard *elements)
{
    struct tensor box = {.name = part->name, .dtype = part->dtype, .shape = part->shape};
    memcpy(box.shape.dims, part->count, sizeof part->count);
    lone_shard_init(lone, &box, elements);
}

bool elements_record(struct recorder *recorder, const struct part *part,
                     const struct shard *elements, parity_error *error)
{
    struct lone_shard lone;
    lone_part_init(&lone, part, elements);
    const unsigned char *bytes = elements->storage->bytes;
    size_t size = part_bytes(part);
    if (!size || (bytes && !lone.shard.stride))
        return recorder_add(recorder, part, bytes ? bytes + elements->position : NULL, NULL, error);
    void *dense = malloc(size);
    bool ok = (dense || fail_no_memory(error)) &&
              tensor_gather(&lone.tensor, 0, 0, part_elements(part), dense, error) &&
              recorder_add(recorder, part, dense, NULL, error);
    free(dense);
    return ok;
}
