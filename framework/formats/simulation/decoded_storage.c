/* A layer stays in memory until it has been read once. One that does not fit there, or is wanted
 * again, goes to a spool. So no chunk is decoded more than twice, whatever the order of reading. */
#include "framework/formats/simulation/layers.h"
#include "framework/formats/spool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { SLOTS = 32, MOST_SLOT_BYTES = 64 << 20, MEMORY_BUDGET = 192 << 20 };
enum { LEAST_IDLE_BYTES = 64 << 20 };

enum layer_state { UNTOUCHED, DECODED_ONCE, SPOOLED };

struct slot {
    char *memory; /* the slots that have some come first */
    uint64_t layer, unread;
};

struct decoded {
    struct storage storage;
    struct layers layers;

    pthread_mutex_t lock; /* over the next three */
    unsigned char *states;
    struct slot slots[SLOTS];
    struct storage *spool;

    LIST_ENTRY(decoded) neighbours;
    bool is_listed;
    uint64_t last_use;
};

static atomic_uint_fast64_t memory_in_slots;

/* Over the list of those that hold anything, and their last three fields. It is taken second. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, decoded) in_use;
static uint64_t bytes_read;

/* Needs both locks, or the list's and no reader. */
static void forget(struct decoded *decoded)
{
    if (decoded->is_listed)
        LIST_REMOVE(decoded, neighbours);
    for (size_t i = 0; i < SLOTS && decoded->slots[i].memory; i++) {
        memory_in_slots -= decoded->layers.size;
        free(decoded->slots[i].memory);
        decoded->slots[i] = (struct slot){0};
    }
    storage_close(decoded->spool);
    free(decoded->states);
    decoded->is_listed = false;
    decoded->spool = NULL;
    decoded->states = NULL;
}

/* One is idle after others were read for longer than a comparison with it would let them. */
static void note_use(struct decoded *used, size_t size)
{
    pthread_mutex_lock(&list_lock);
    used->last_use = bytes_read += size;
    if (!used->is_listed)
        LIST_INSERT_HEAD(&in_use, used, neighbours);
    used->is_listed = true;
    for (struct decoded *other = LIST_FIRST(&in_use), *next; other; other = next) {
        next = LIST_NEXT(other, neighbours);
        if (bytes_read - other->last_use > LEAST_IDLE_BYTES + 2 * other->storage.size &&
            pthread_mutex_trylock(&other->lock) == 0) {
            forget(other);
            pthread_mutex_unlock(&other->lock);
        }
    }
    pthread_mutex_unlock(&list_lock);
}

static struct slot *slot_of(struct decoded *decoded, uint64_t layer)
{
    for (size_t i = 0; i < SLOTS && decoded->slots[i].memory; i++)
        if (decoded->slots[i].layer == layer)
            return &decoded->slots[i];
    return NULL;
}

/* NULL if there is no room. */
static struct slot *free_slot(struct decoded *decoded)
{
    uint64_t size = decoded->layers.size;
    struct slot *slot = decoded->slots;
    while (slot < decoded->slots + SLOTS && slot->memory && slot->unread)
        slot++;
    if (slot == decoded->slots + SLOTS || size > MOST_SLOT_BYTES)
        return NULL;
    if (!slot->memory && memory_in_slots + size <= MEMORY_BUDGET && (slot->memory = malloc(size)))
        memory_in_slots += size;
    return slot->memory ? slot : NULL;
}

static bool decode(struct decoded *decoded, struct layer layer, parity_error *error)
{
    struct slot *slot = decoded->states[layer.index] == UNTOUCHED ? free_slot(decoded) : NULL;
    if (slot)
        *slot = (struct slot){slot->memory, .layer = UINT64_MAX};
    if ((!slot && !decoded->spool && !(decoded->spool = spool_create(error))) ||
        !layer_decode(&decoded->layers, layer, slot ? slot->memory : NULL, decoded->spool, error))
        return false;
    if (slot)
        *slot = (struct slot){slot->memory, layer.index, layer.size};
    decoded->states[layer.index] = slot ? DECODED_ONCE : SPOOLED;
    return true;
}

static bool read_in_layer(struct decoded *decoded, struct layer layer, uint64_t offset, size_t size,
                          void *into, parity_error *error)
{
    if (decoded->states[layer.index] != SPOOLED && !slot_of(decoded, layer.index) &&
        !decode(decoded, layer, error))
        return false;
    struct slot *slot = slot_of(decoded, layer.index);
    if (!slot)
        return storage_read(decoded->spool, offset, size, into, error);
    memcpy(into, slot->memory + (offset - layer.start), size);
    slot->unread -= size < slot->unread ? size : slot->unread;
    return true;
}

static bool read_decoded(struct storage *storage, uint64_t offset, size_t size, void *into,
                         parity_error *error)
{
    struct decoded *decoded = (struct decoded *)storage;
    pthread_mutex_lock(&decoded->lock);
    note_use(decoded, size);
    bool ok = decoded->states || (decoded->states = calloc(decoded->layers.count, 1)) ||
              fail_no_memory(error);
    for (size_t done = 0, taken; ok && done < size; done += taken) {
        struct layer layer = layer_at(&decoded->layers, offset + done);
        uint64_t left = layer.start + layer.size - (offset + done);
        taken = left < size - done ? left : size - done;
        ok = read_in_layer(decoded, layer, offset + done, taken, (char *)into + done, error);
    }
    pthread_mutex_unlock(&decoded->lock);
    return ok;
}

static void close_decoded(struct storage *storage)
{
    struct decoded *decoded = (struct decoded *)storage;
    pthread_mutex_lock(&list_lock);
    forget(decoded);
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_destroy(&decoded->lock);
}

struct storage *decoded_storage(struct run *run, const struct boxes *boxes, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_decoded, .close = close_decoded};
    struct decoded decoded = {
        {&ops, shape_elements(&boxes->shape) * boxes->item_size, .source = boxes->file->bytes},
        layers_of(boxes),
        .lock = PTHREAD_MUTEX_INITIALIZER};
    return run_keep_storage(run, &decoded, sizeof decoded, error);
}
