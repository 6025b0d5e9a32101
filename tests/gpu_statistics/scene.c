#include "tests/gpu_statistics/scene.h"

#include "framework/measure/gpu/storage.h"

#include <stdlib.h>

enum { PADDING = 3 };

size_t scene_below(struct scene *scene, size_t bound)
{
    return seeded_below(&scene->random, bound);
}

enum placement scene_any_placement(struct scene *scene)
{
    return scene_below(scene, 3) ? scene_below(scene, scene->host.count ? PLACEMENTS : ON_HOST)
                                 : DENSE;
}

void scene_begin(struct scene *scene, unsigned number, size_t rows, size_t columns,
                 enum content content)
{
    *scene = (struct scene){number, seeded_start(number), rows, columns, .content = content};
    scene->host.items = scene->items[0];
    scene->placed.items = scene->items[1];
    watch.blocks = (int)scene_below(scene, 5);
}

void scene_mask(struct scene *scene, bool finite_only)
{
    const struct masks choices[5] = {{2, {HOLE, -INFINITY}, 0}, {.beyond = 9}};
    scene->host.masks = scene->placed.masks = choices[scene_below(scene, COUNT_OF(choices))];
    scene->host.finite_only = scene->placed.finite_only = finite_only;
}

/* Where element (0, 0) lies, in bytes, and the strides. */
static uint64_t lay_out(const struct scene *scene, enum placement placement, size_t size,
                        uint64_t stride[2])
{
    stride[0] = placement == PADDED ? scene->columns + PADDING : scene->columns;
    stride[1] = 1;
    if (placement == TRANSPOSED)
        stride[0] = 1, stride[1] = scene->rows;
    if (placement == BROADCAST)
        stride[0] = 0;
    if (placement != REVERSED)
        return placement == MISALIGNED ? 1 + scene->number % 15 : 0;
    stride[0] = -stride[0], stride[1] = -stride[1];
    return (scene->rows * scene->columns - 1) * size;
}

static struct storage *store(struct scene *scene, enum placement placement, size_t bytes)
{
    size_t k = scene->host.count;
    int gpus;
    if (placement == ON_HOST)
        return storage_from_memory(scene->images[k], bytes, NULL);
    SUCCEEDS(scene, device_count(&gpus, &error));
    int gpu = placement == ON_OTHER_GPU && gpus > 1;
    SUCCEEDS(scene, device_select(gpu, &error) &&
                        device_allocate(&scene->on_gpu[k], bytes, &error) &&
                        device_copy(scene->on_gpu[k], scene->images[k], bytes, &error) &&
                        device_select(0, &error));
    return storage_from_gpu((struct gpu_memory){scene->on_gpu[k], gpu, NULL}, bytes, NULL);
}

static void add_shards(struct scene *scene, struct run *run, struct tensor *tensor,
                       struct shard whole, size_t shards)
{
    for (size_t i = 0; i < shards; i++) {
        uint64_t offset[] = {0, scene->columns * i / shards};
        uint64_t count[] = {scene->rows, scene->columns * (i + 1) / shards - offset[1]};
        struct shard shard = whole;
        shard.position += offset[1] * dtype_info(tensor->dtype)->size;
        shard.offset = offset, shard.count = count, shard.rank = (int)i;
        SUCCEEDS(scene, run_add_shard(run, tensor, &shard, &error));
    }
}

static void place(struct scene *scene, struct run *run, const struct tensor *dense,
                  enum placement placement)
{
    size_t k = scene->host.count, size = dtype_info(dense->dtype)->size;
    uint64_t stride[2], position = lay_out(scene, placement, size, stride), bytes = 0;
    scene->images[k] = calloc(scene->rows * (scene->columns + PADDING) + WIDE_LOAD, size);
    unsigned char *value = scene->values[k];
    for (size_t row = 0; row < scene->rows; row++)
        for (size_t column = 0; column < scene->columns; column++, value += size) {
            uint64_t at = position + (row * stride[0] + column * stride[1]) * size;
            if (placement == BROADCAST && row > 0)
                memcpy(value, scene->images[k] + at, size);
            memcpy(scene->images[k] + at, value, size);
            bytes = at + size > bytes ? at + size : bytes;
        }
    struct shard whole = {store(scene, placement, bytes), position, .stride = stride};
    struct tensor *tensor = run_add_tensor(run, "x", dense->dtype, &dense->shape, NULL);
    SUCCEEDS(scene, run_adopt_storage(run, whole.storage, &error));
    add_shards(scene, run, tensor, whole, placement == IN_SHARDS ? 3 : 1);
    SUCCEEDS(scene, run_finish(run, &error));
}

void scene_add(struct scene *scene, parity_dtype dtype, enum placement placement)
{
    size_t k = scene->host.count;
    struct shape shape = {2, {scene->rows, scene->columns}};
    struct run *host = scene->runs[0][k] = run_create("host", NULL);
    struct run *placed = scene->runs[1][k] = run_create("placed", NULL);
    scene->values[k] = malloc(shape_elements(&shape) * dtype_info(dtype)->size);
    fill_values(scene, dtype, scene->values[k]);
    SUCCEEDS(scene, run_add_buffer(host, "x", dtype, &shape, scene->values[k], &error) &&
                        run_finish(host, &error));
    place(scene, placed, host->tensors.items, placement);
    scene->items[0][k].tensor = host->tensors.items;
    scene->items[1][k].tensor = placed->tensors.items;
    scene->placed.count = ++scene->host.count;
    watch.launches = watch.to_host = 0;
}

void scene_send(struct scene *scene)
{
    for (size_t k = 0; k < scene->host.count; k++) {
        size_t size = dtype_info(scene->items[0][k].tensor->dtype)->size;
        SUCCEEDS(scene, device_copy(scene->on_gpu[k], scene->values[k],
                                    scene->rows * scene->columns * size, &error));
    }
}

void scene_end(struct scene *scene)
{
    cr_assert_gt(watch.launches, 0, "trial %u did not reach the GPU", scene->number);
    expected_free(&scene->expected);
    for (size_t k = 0; k < scene->host.count; k++) {
        run_free(scene->runs[0][k]);
        run_free(scene->runs[1][k]);
        free(scene->values[k]);
        free(scene->images[k]);
        device_free(scene->on_gpu[k]);
    }
}

void expect_near(const struct scene *scene, const char *what, double gpu, double cpu, double size)
{
    if (!(gpu == cpu || (isnan(gpu) && isnan(cpu)) || fabs(gpu - cpu) <= 1e-12 * fabs(size)))
        cr_assert_fail("trial %u: %s is %.17g, and %.17g on the CPU", scene->number, what, gpu,
                       cpu);
}
