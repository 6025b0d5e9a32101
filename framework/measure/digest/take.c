#include "framework/measure/digest/take.h"

#include "framework/measure/statistics.h"

#include <inttypes.h>

bool digest_masks(const struct tensor *tensor, struct masks *masks, parity_error *error)
{
    *masks = (struct masks){0};
    return !tensor->digest->masks || masks_parse(masks, tensor->digest->masks, error) ||
           fail_within(error, "the digest of '%s' is damaged: ", tensor->name);
}

static bool check_form(const struct tensor *tensor, const struct digest_request *request,
                       uint64_t buckets, parity_error *error)
{
    struct masks own;
    if (tensor->digest->buckets != buckets)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "'%s' is a digest of %" PRIu32 " buckets already, not of %" PRIu64
                    "; give the same --buckets",
                    tensor->name, tensor->digest->buckets, buckets);
    return digest_masks(tensor, &own, error) &&
           ((masks_cover(&own, &request->masks) && masks_cover(&request->masks, &own)) ||
            fail(error, PARITY_BAD_ARGUMENT,
                 "'%s' is a digest already, with other masks (%s); give the same --mask",
                 tensor->name, tensor->digest->masks ? tensor->digest->masks : "none"));
}

static bool digest_elements(struct operand box, const struct shape *whole, const uint64_t *offset,
                            const struct digest_request *request, struct digest *digest,
                            parity_error *error)
{
    struct operands operands = {&box, 1, .masks = request->masks, .progress = request->progress};
    return placed_statistics.digest(&operands, whole, offset, digest, error);
}

bool digest_take(struct operand operand, const struct digest_request *request,
                 struct digest *digest, parity_error *error)
{
    const struct tensor *tensor = operand.tensor;
    if (!tensor->digest)
        return digest_elements(operand, &tensor->shape, NULL, request, digest, error);
    return check_form(tensor, request, digest->buckets, error) &&
           digest_read(tensor, operand.replica, digest, error);
}

bool digest_take_shard(const struct tensor *tensor, const struct shard *shard,
                       const struct digest_request *request, struct digest *digest,
                       parity_error *error)
{
    if (tensor->digest)
        return check_form(tensor, request, digest->buckets, error) &&
               digest_read_shard(tensor, shard, digest, error);
    struct lone_shard lone;
    lone_shard_init(&lone, tensor, shard);
    return digest_elements((struct operand){&lone.tensor, 0}, &tensor->shape, shard->offset,
                           request, digest, error);
}
