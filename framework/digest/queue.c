#include "framework/digest/queue.h"

#include "framework/digest/record.h"
#include "framework/measure/gpu/deferred.h"
#include "framework/tensor/element.h"
#include "framework/tensor/gather.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every entry takes a multiple of this from the ring, which so bounds their number too. */
enum { RING_UNIT = 512 };

struct queued {
    enum { QUEUED_PART, QUEUED_MAGNITUDE, QUEUED_STEP } kind;
    struct part part;
    uint64_t step;

    uint64_t start, end;      /* in the ring, counting on over its turns */
    struct device_mark *mark; /* NULL if the host has put the bytes there */
    struct queued *next;
    char name[];
};

static unsigned char *bytes_of(const struct part_queue *queue, const struct queued *entry)
{
    return queue->ring + entry->start % QUEUE_RING_BYTES;
}

static struct part with_magnitude(const struct part_queue *queue, struct part part)
{
    part.summation.magnitude =
        part.summation.terms && isfinite(queue->magnitude) ? fabs(queue->magnitude) : 0;
    return part;
}

static bool write_entry(struct part_queue *queue, const struct queued *entry, void *bytes,
                        parity_error *error)
{
    if (entry->kind == QUEUED_STEP)
        return recorder_end_step(queue->recorder, entry->step, queue->hardware, error);
    if (entry->kind == QUEUED_MAGNITUDE) {
        queue->magnitude = element_load(bytes, entry->part.dtype, 0);
        return true;
    }
    struct part part = with_magnitude(queue, entry->part);
    if (!part.buckets || !entry->mark)
        return recorder_add(queue->recorder, &part, bytes, NULL, error);
    struct digest *digest = digest_create(part.buckets, error);
    if (!digest)
        return false;
    gpu_digest_collect(bytes, digest);
    digest_seal(digest);
    bool ok = recorder_add(queue->recorder, &part, digest, NULL, error);
    free(digest);
    return ok;
}

static void drop_first(struct part_queue *queue)
{
    struct queued *entry = queue->first;
    queue->first = entry->next;
    device_mark_free(entry->mark);
    free(entry);
}

/* So that no step ends without one of its parts. The GPU may still be writing to the ring. */
static void drop_all(struct part_queue *queue)
{
    for (; queue->first; drop_first(queue))
        if (queue->first->mark)
            (void)device_wait_for_mark(queue->first->mark, NULL);
}

static bool write_first(struct part_queue *queue, parity_error *error)
{
    const struct queued *entry = queue->first;
    bool ok = (!entry->mark || device_wait_for_mark(entry->mark, error)) &&
              write_entry(queue, entry, bytes_of(queue, entry), error);
    if (!ok && entry->kind == QUEUED_STEP)
        error_prefix(error, "step %" PRIu64 " has failed meanwhile: ", entry->step);
    else if (!ok)
        error_prefix(error, "\"%.200s\" has failed meanwhile: ", entry->name);
    (ok ? drop_first : drop_all)(queue);
    return ok;
}

static bool write_arrived(struct part_queue *queue, parity_error *error)
{
    for (bool has_arrived = true; queue->first;) {
        if (queue->first->mark && !device_poll_mark(queue->first->mark, &has_arrived, error))
            return false;
        if (!has_arrived)
            break;
        if (!write_first(queue, error))
            return false;
    }
    return true;
}

bool queue_flush(struct part_queue *queue, parity_error *error)
{
    while (queue->first)
        if (!write_first(queue, error))
            return false;
    return true;
}

/* A copy of the entry at the end of the queue, with room for so many bytes. */
static struct queued *append(struct part_queue *queue, struct queued given, size_t size,
                             parity_error *error)
{
    size = (size / RING_UNIT + 1) * RING_UNIT;
    given.start = queue->first ? queue->last->end : 0;
    if (given.start % QUEUE_RING_BYTES + size > QUEUE_RING_BYTES)
        given.start += QUEUE_RING_BYTES - given.start % QUEUE_RING_BYTES;
    given.end = given.start + size;
    while (queue->first && given.end - queue->first->start > QUEUE_RING_BYTES)
        if (!write_first(queue, error))
            return NULL;
    size_t length = strlen(given.part.name) + 1;
    struct queued *entry = or_no_memory(malloc(sizeof *entry + length), error);
    if (!entry)
        return NULL;
    *entry = given;
    entry->part.name = memcpy(entry->name, given.part.name, length);
    *(queue->first ? &queue->last->next : &queue->first) = entry;
    return queue->last = entry;
}

/* Starts the GPU's work if it may, and otherwise does it now. */
static bool fill(struct queued *entry, const struct shard *elements, bool defers, void *bytes,
                 parity_error *error)
{
    const struct part *part = &entry->part;
    struct lone_shard lone;
    lone_part_init(&lone, part, elements);
    struct operands box = {&(struct operand){&lone.tensor, 0}, .count = 1};
    if (defers && !(part->buckets ? gpu_defer_digest(&box, &part->shape, part->offset,
                                                     part->buckets, bytes, &entry->mark, error)
                                  : gpu_defer_copy(&box, bytes, &entry->mark, error)))
        return false;
    if (entry->mark || !part_elements(part))
        return true;
    return part->buckets ? part_digest(part, &lone.tensor, bytes, error)
                         : tensor_gather(&lone.tensor, 0, 0, part_elements(part), bytes, error);
}

static bool write_now(struct part_queue *queue, struct queued *entry, const struct shard *elements,
                      parity_error *error)
{
    struct part part = with_magnitude(queue, entry->part);
    double number;
    if (entry->kind == QUEUED_MAGNITUDE)
        return fill(entry, elements, false, &number, error) &&
               write_entry(queue, entry, &number, error);
    return part_record(queue->recorder, &part, elements, error);
}

static bool add(struct part_queue *queue, struct queued given, const struct shard *elements,
                parity_error *error)
{
    size_t size = part_bytes(&given.part);
    if (given.part.buckets && gpu_digest_bytes(given.part.buckets) > size)
        size = gpu_digest_bytes(given.part.buckets);
    bool fits = size < QUEUE_RING_BYTES / 4;
    bool defers =
        fits && gpu_can_defer(elements->storage) &&
        (queue->ring || device_allocate_pinned((void **)&queue->ring, QUEUE_RING_BYTES, NULL));
    if (!(fits ? write_arrived : queue_flush)(queue, error))
        return false;
    if (!defers && !queue->first)
        return write_now(queue, &given, elements, error);
    struct queued *entry = append(queue, given, size, error);
    return entry && fill(entry, elements, defers, bytes_of(queue, entry), error);
}

bool queue_add_part(struct part_queue *queue, const struct part *part, const struct shard *elements,
                    parity_error *error)
{
    return add(queue, (struct queued){QUEUED_PART, .part = *part}, elements, error);
}

bool queue_add_magnitude(struct part_queue *queue, parity_dtype dtype, const struct shard *element,
                         parity_error *error)
{
    return add(queue, (struct queued){QUEUED_MAGNITUDE, .part = {"magnitude", .dtype = dtype}},
               element, error);
}

bool queue_end_step(struct part_queue *queue, uint64_t step, parity_error *error)
{
    struct queued end = {QUEUED_STEP, .part.name = "", .step = step};
    return write_arrived(queue, error) && (queue->first ? append(queue, end, 0, error) != NULL
                                                        : write_entry(queue, &end, NULL, error));
}

void queue_close(struct part_queue *queue)
{
    (void)queue_flush(queue, NULL);
    device_free_pinned(queue->ring);
}
