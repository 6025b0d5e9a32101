#include "framework/tensor/reader.h"

#include "framework/tensor/digest.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/gather.h"
#include "framework/tensor/tiling.h"
#include "framework/tensor/window.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A reader that is read in order fetches ahead, twice as far each time. All open readers share
 * AHEAD_BUDGET; beyond it each holds only the view that was asked for. */
enum {
    AHEAD_BUDGET = 48 << 20,
    MOST_MAPPED = 8 << 20,
    MOST_GATHERED = 16 << 20,
    LEAST_MAPPED = 128 << 10 /* below this a copy is cheaper than a mapping */
};

static atomic_size_t open_readers;

struct reader {
    const struct tensor *tensor;
    size_t replica, element_size;
    uint64_t elements;

    const unsigned char *held; /* elements [held_first, held_end), in the window or the buffer */
    uint64_t held_first, held_end;
    size_t streak;      /* elements viewed in order since the last jump */
    size_t last_streak; /* and before it: a thread's parts tend to have one size */
    uint64_t next;      /* the element after the last view */

    struct window window;
    struct storage *mapped;
    unsigned char *buffer;
    size_t buffer_size;
    parity_error *failure; /* why a window did not hold its file's bytes */
    bool failed;
};

/* Consecutive elements that are stored just as a view shows them. */
struct stretch {
    struct storage *storage;
    uint64_t position, elements;
};

static bool is_readable(const struct tensor *tensor, size_t replica, parity_error *error)
{
    if (tensor->defect)
        return fail(error, PARITY_BAD_FILE, "cannot read '%s': %s", tensor->name, tensor->defect);
    if (tensor->digest)
        return digest_refuse_reading(tensor, error);
    if (!tensor->tiles)
        return fail(error, PARITY_BAD_ARGUMENT, "the run of '%s' is not finished", tensor->name);
    return replica < tensor->replicas ||
           fail(error, PARITY_BAD_ARGUMENT, "'%s' has no replica %zu", tensor->name, replica);
}

struct reader *reader_open(const struct tensor *tensor, size_t replica, parity_error *error)
{
    if (!is_readable(tensor, replica, error))
        return NULL;
    struct reader *reader = or_no_memory(malloc(sizeof *reader), error);
    if (!reader)
        return NULL;
    *reader = (struct reader){.tensor = tensor,
                              .replica = replica,
                              .element_size = dtype_info(tensor->dtype)->size,
                              .elements = shape_elements(&tensor->shape)};
    open_readers++;
    return reader;
}

/* Has no elements unless the first tile that may hold `first` does, and is dense. */
static struct stretch find_stretch(const struct reader *reader, uint64_t first)
{
    const struct tensor *tensor = reader->tensor;
    const struct tile *tile = &tensor->tiles[tensor_first_tile(tensor, first)];
    const struct shard *shard = tile_shard(tensor, tile, reader->replica);
    if (shard->stride || shard->big_endian)
        return (struct stretch){0};
    struct shape at = shape_coordinates(&tensor->shape, first);
    uint64_t within = 0, pitch = 1, elements = 1;
    bool rows_adjoin = true;
    for (int d = at.ndim - 1; d >= 0; d--) {
        uint64_t step = at.dims[d] - shard_offset(shard, d), count = shard_count(tensor, shard, d);
        if (step >= count)
            return (struct stretch){0};
        within += step * pitch;
        pitch *= count;
        if (rows_adjoin)
            elements = pitch - within;
        rows_adjoin &= count == tensor->shape.dims[d];
    }
    return (struct stretch){shard->storage, shard->position + within * reader->element_size,
                            elements};
}

/* A file that is cut within a page raises no fault, so its size is checked as well. */
static void release_window(struct reader *reader)
{
    struct storage *storage = reader->mapped;
    if (!storage)
        return;
    reader->mapped = NULL;
    bool intact = window_unmap(&reader->window);
    parity_error error;
    bool unchanged = storage_check(storage, &error);
    if ((intact && unchanged) || reader->failed)
        return;
    if (unchanged)
        error_set(&error, PARITY_BAD_FILE,
                  "the file that holds '%s' shrank or failed while it was being read",
                  reader->tensor->name);
    reader->failed = true;
    if ((reader->failure = malloc(sizeof error)))
        *reader->failure = error;
}

static bool is_sound(const struct reader *reader, parity_error *error)
{
    if (reader->failure)
        return fail(error, reader->failure->status, "%s", reader->failure->message);
    return !reader->failed || fail_no_memory(error);
}

static size_t elements_to_fetch(const struct reader *reader, size_t count, uint64_t available,
                                size_t most_bytes)
{
    size_t share = AHEAD_BUDGET / open_readers;
    size_t most = (share < most_bytes ? share : most_bytes) / reader->element_size;
    size_t ahead = reader->streak <= reader->last_streak
                       ? reader->last_streak - reader->streak + count
                       : reader->streak;
    if (ahead > most)
        ahead = most;
    /* Whole views, so that none straddles two fetches. */
    size_t wanted = ahead > count ? ahead - ahead % count : count;
    return wanted < available ? wanted : (size_t)available;
}

static bool hold(struct reader *reader, const unsigned char *bytes, uint64_t first, uint64_t count)
{
    reader->held = bytes;
    reader->held_first = first;
    reader->held_end = first + count;
    return true;
}

static void drop_buffer(struct reader *reader)
{
    free(reader->buffer);
    reader->buffer = NULL;
    reader->buffer_size = 0;
}

static bool hold_in_place(struct reader *reader, uint64_t first, size_t count,
                          const struct stretch *stretch)
{
    struct storage *storage = stretch->storage;
    if (storage->bytes)
        return hold(reader, storage->bytes + stretch->position, first, stretch->elements);
    count = elements_to_fetch(reader, count, stretch->elements, MOST_MAPPED);
    size_t size = count * reader->element_size;
    if (size < LEAST_MAPPED || !storage->ops->map ||
        !storage->ops->map(storage, stretch->position, size, &reader->window))
        return false;
    drop_buffer(reader);
    reader->mapped = storage;
    return hold(reader, reader->window.bytes, first, count);
}

static bool hold_copy(struct reader *reader, uint64_t first, size_t count, parity_error *error)
{
    size_t size = count * reader->element_size;
    if (size > reader->buffer_size || size < reader->buffer_size / 4) {
        drop_buffer(reader);
        if (!(reader->buffer = malloc(size)))
            return fail_no_memory(error);
        reader->buffer_size = size;
    }
    return tensor_gather(reader->tensor, reader->replica, first, count, reader->buffer, error) &&
           hold(reader, reader->buffer, first, count);
}

static bool fetch(struct reader *reader, uint64_t first, size_t count, parity_error *error)
{
    hold(reader, NULL, 0, 0);
    release_window(reader);
    if (!is_sound(reader, error))
        return false;
    struct stretch stretch = find_stretch(reader, first);
    if (stretch.elements >= count && hold_in_place(reader, first, count, &stretch))
        return true;
    /* Only strides gain from a long reach; anything else is best copied while it fits a cache. */
    const struct tensor *tensor = reader->tensor;
    bool strided = tile_shard(tensor, tensor->tiles, reader->replica)->stride != NULL;
    count = elements_to_fetch(reader, count, reader->elements - first,
                              strided ? MOST_GATHERED : 4 * LEAST_MAPPED);
    return hold_copy(reader, first, count, error);
}

const void *reader_view(struct reader *reader, uint64_t first, size_t count, parity_error *error)
{
    if (first > reader->elements || count > reader->elements - first ||
        count > READER_MOST_BYTES / reader->element_size) {
        error_set(error, PARITY_BAD_ARGUMENT, "cannot view %zu elements of '%s' from %" PRIu64,
                  count, reader->tensor->name, first);
        return NULL;
    }
    if (!count)
        return reader;
    if (first != reader->next) {
        reader->last_streak = reader->streak;
        reader->streak = 0;
    }
    reader->streak += count;
    reader->next = first + count;
    bool held = first >= reader->held_first && first + count <= reader->held_end;
    if (!held && !fetch(reader, first, count, error))
        return NULL;
    return reader->held + (first - reader->held_first) * reader->element_size;
}

bool reader_close(struct reader *reader, parity_error *error)
{
    if (!reader)
        return true;
    release_window(reader);
    bool ok = is_sound(reader, error);
    open_readers--;
    free(reader->failure);
    free(reader->buffer);
    free(reader);
    return ok;
}
