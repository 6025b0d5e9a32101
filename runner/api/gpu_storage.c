#include "runner/api/gpu_storage.h"

#include "framework/base/threads.h"
#include "framework/device/device.h"

#include <stdlib.h>

struct gpu_storage {
    struct storage storage;
    const unsigned char *bytes;
    int gpu;
};

/* Our own threads stay with the GPU: going back to GPU 0 would create a context there. */
static bool read_gpu(struct storage *storage, uint64_t offset, size_t size, void *into,
                     parity_error *error)
{
    const struct gpu_storage *own = (const struct gpu_storage *)storage;
    int selected = own->gpu;
    if (own->gpu != DEVICE_HOST && !device_selected(&selected, error))
        return false;
    bool moves = selected != own->gpu;
    bool ok = (!moves || device_select(own->gpu, error)) &&
              device_copy(into, own->bytes + offset, size, error);
    return (!moves || threads_is_worker() || device_select(selected, ok ? error : NULL)) && ok;
}

static void close_gpu(struct storage *storage)
{
    free(storage);
}

struct storage *storage_from_gpu(const void *bytes, uint64_t size, int gpu, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_gpu, .close = close_gpu};
    struct gpu_storage *own = malloc(sizeof *own);
    if (!own) {
        error_set_no_memory(error);
        return NULL;
    }
    *own = (struct gpu_storage){{.ops = &ops, .size = size}, bytes, gpu};
    return &own->storage;
}
