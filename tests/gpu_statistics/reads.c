#include "tests/gpu_statistics/reads.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

enum { SECTOR = 32, CACHED_SECTORS = (48 << 10) / SECTOR };

static struct {
    uintptr_t first;
    size_t fetched, *used_at;
} tensors[MOST_OPERANDS];

static size_t tensor_count, sectors, now;

static void note_load(const void *address)
{
    now += address ? 0 : CACHED_SECTORS;
    for (size_t k = 0; k < tensor_count; k++) {
        size_t sector = ((uintptr_t)address - tensors[k].first) / SECTOR;
        if (sector >= sectors)
            continue;
        bool is_fetched = now - tensors[k].used_at[sector] >= CACHED_SECTORS;
        tensors[k].fetched += is_fetched;
        tensors[k].used_at[sector] = now += is_fetched;
    }
}

void reads_begin(const struct scene *scene)
{
    if (!is_emulated())
        cr_skip_test("only the emulator counts loads");
    void (**watcher)(const void *) =
        dlsym(dlopen(getenv("NUMPARITY_DEVICE_DOUBLE"), RTLD_NOW), "emulated_load_watcher");
    *watcher = note_load;
    watch.blocks = INT_MAX; /* emulated threads do not load in step, so each gets one item */
    tensor_count = scene->host.count;
    sectors =
        scene->rows * scene->columns * dtype_info(scene->host.items->tensor->dtype)->size / SECTOR;
    for (size_t k = 0; k < tensor_count; k++) {
        free(tensors[k].used_at);
        tensors[k].first = (uintptr_t)scene->on_gpu[k];
        tensors[k].fetched = 0;
        tensors[k].used_at = calloc(sectors, sizeof(size_t));
    }
}

double reads_of(size_t k)
{
    return (double)tensors[k].fetched / (double)sectors;
}
