#include "framework/formats/simulation/boxes.h"

#include <stdlib.h>
#include <string.h>

struct direct {
    struct storage storage;
    struct boxes boxes;
};

static bool read_items(const struct boxes *boxes, uint64_t first, uint64_t count, char *into,
                       parity_error *error)
{
    struct shape corner, size;
    for (uint64_t done = 0, taken; done < count; done += taken) {
        taken = shape_cut_box(&boxes->shape, first + done, count - done, &corner, &size);
        if (!boxes_read(boxes, &corner, &size, into + done * boxes->item_size, error))
            return false;
    }
    return true;
}

/* The range may begin and end within an item. */
static bool read_direct(struct storage *storage, uint64_t offset, size_t size, void *into,
                        parity_error *error)
{
    const struct boxes *boxes = &((const struct direct *)storage)->boxes;
    size_t item = boxes->item_size, skipped = offset % item;
    size_t count = (skipped + size + item - 1) / item;
    if (count * item == size)
        return read_items(boxes, offset / item, count, into, error);
    char *whole = malloc(count * item);
    bool ok = whole ? read_items(boxes, offset / item, count, whole, error) : fail_no_memory(error);
    if (ok)
        memcpy(into, whole + skipped, size);
    free(whole);
    return ok;
}

struct storage *direct_storage(struct run *run, const struct boxes *boxes, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_direct};
    struct direct direct = {
        {&ops, shape_elements(&boxes->shape) * boxes->item_size, .source = boxes->file->bytes},
        *boxes};
    return run_keep_storage(run, &direct, sizeof direct, error);
}
