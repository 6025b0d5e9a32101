/* Records parts in order, without waiting for the GPU that holds them. Their digests or elements
 * arrive in a ring of pinned memory, and each call writes what has arrived by then. It waits only
 * if the ring is full, for elements that would fill a quarter of it, or for a part with no stream.
 * A part on the host is written at once unless others are before it. */
#ifndef FRAMEWORK_DIGEST_QUEUE_H
#define FRAMEWORK_DIGEST_QUEUE_H

#include "framework/formats/recording/recording.h"

enum { QUEUE_RING_BYTES = 16 << 20 };

/* Starts with its first two fields, and zeros. */
struct part_queue {
    struct recorder *recorder;
    const struct hardware *hardware; /* for the steps' files */

    struct queued *first, *last;
    unsigned char *ring;
    double magnitude;
};

/* With the part's `buckets`, its digest is written. The shard's own box is ignored. A part that is
 * a sum gets the last magnitude. */
bool queue_add_part(struct part_queue *queue, const struct part *part, const struct shard *elements,
                    parity_error *error);

/* Of one real element. */
bool queue_add_magnitude(struct part_queue *queue, parity_dtype dtype, const struct shard *element,
                         parity_error *error);

bool queue_end_step(struct part_queue *queue, uint64_t step, parity_error *error);

/* Waits for everything, and writes it. */
bool queue_flush(struct part_queue *queue, parity_error *error);

/* Writes what it still can, also after a failure. The recorder stays. */
void queue_close(struct part_queue *queue);

#endif
