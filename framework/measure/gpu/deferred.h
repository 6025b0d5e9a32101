/* Work on one tensor that the host does not wait for. It goes on the tensor's stream, and its
 * result lies in pinned memory once the GPU has passed a mark, which the caller frees.
 *
 * If the GPU has no memory left for it, nothing is started and the mark stays NULL. */
#ifndef FRAMEWORK_MEASURE_GPU_DEFERRED_H
#define FRAMEWORK_MEASURE_GPU_DEFERRED_H

#include "framework/device/device.h"
#include "framework/measure/engine.h"
#include "framework/tensor/digest.h"

/* Only for storages that name a stream, since their owner may reuse them in that stream's order. */
bool gpu_can_defer(const struct storage *storage);

/* The elements, densely. */
bool gpu_defer_copy(const struct operands *box, void *pinned, struct device_mark **mark,
                    parity_error *error);

/* As a digest_statistic. It leaves so many bytes, from which the third function makes the digest.
 */
size_t gpu_digest_bytes(uint64_t buckets);
bool gpu_defer_digest(const struct operands *box, const struct shape *whole, const uint64_t *offset,
                      uint32_t buckets, void *pinned, struct device_mark **mark,
                      parity_error *error);
void gpu_digest_collect(const void *bytes, struct digest *digest);

#endif
