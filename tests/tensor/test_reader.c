#include "framework/tensor/dtype.h"
#include "framework/tensor/reader.h"
#include "framework/tensor/window.h"
#include "tests/support/scratch.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static parity_error error;

/* Byte `part` of element `index` of every tensor here. */
static unsigned char expected_byte(uint64_t index, size_t part)
{
    return (unsigned char)(((index * 16 + part + 1) * UINT64_C(0x9e3779b97f4a7c15)) >> 56);
}

struct box {
    uint64_t offset[4], count[4], stride[4], position;
    bool big_endian;
};

struct scene {
    struct seeded random;
    parity_dtype dtype;
    struct shape shape;
    struct box boxes[16];
    size_t box_count, used;
    unsigned char bytes[1 << 22];
};

/* Lays the box out with its axes in a random order, some of them padded. */
static uint64_t choose_strides(struct scene *scene, struct box *box)
{
    int ndim = scene->shape.ndim;
    bool plain = seeded_below(&scene->random, 2);
    uint64_t turn = plain ? 0 : seeded_below(&scene->random, 4), span = 1;
    for (int i = ndim - 1; i >= 0; i--) {
        int d = (i + (int)turn) % ndim;
        box->stride[d] = span;
        span *= box->count[d] + (plain ? 0 : seeded_below(&scene->random, 2));
        if (!plain && i == 1 && seeded_below(&scene->random, 4) == 0)
            span += 700;
    }
    return span;
}

static void store_box(struct scene *scene, struct box box)
{
    size_t size = dtype_info(scene->dtype)->size;
    size_t flip = dtype_info(dtype_info(scene->dtype)->component)->size - 1;
    box.position = scene->used + seeded_below(&scene->random, 3);
    box.big_endian = seeded_below(&scene->random, 4) == 0;
    scene->used = box.position + choose_strides(scene, &box) * size;
    cr_assert(scene->used <= sizeof scene->bytes);
    struct shape own = {.ndim = scene->shape.ndim};
    memcpy(own.dims, box.count, sizeof box.count);
    for (uint64_t i = 0; i < shape_elements(&own); i++) {
        struct shape at = shape_coordinates(&own, i);
        uint64_t index = 0, place = 0;
        for (int d = 0; d < own.ndim; d++) {
            index = index * scene->shape.dims[d] + box.offset[d] + at.dims[d];
            place += at.dims[d] * box.stride[d];
        }
        for (size_t part = 0; part < size; part++)
            scene->bytes[box.position + place * size + (box.big_endian ? part ^ flip : part)] =
                expected_byte(index, part);
    }
    scene->boxes[scene->box_count++] = box;
}

static void cut(struct scene *scene, struct box box, int depth)
{
    if (!depth || !scene->shape.ndim || seeded_below(&scene->random, 5) == 0) {
        store_box(scene, box);
        return;
    }
    uint64_t d = seeded_below(&scene->random, (uint64_t)scene->shape.ndim);
    struct box rest = box;
    box.count[d] = seeded_below(&scene->random, box.count[d] + 1);
    rest.offset[d] += box.count[d];
    rest.count[d] -= box.count[d];
    cut(scene, rest, depth - 1);
    cut(scene, box, depth - 1);
}

static struct run *run_over(struct storage *storage, parity_dtype dtype, const struct shape *shape)
{
    struct run *run = run_create("test", &error);
    cr_assert(run && storage && run_adopt_storage(run, storage, &error), "%s", error.message);
    cr_assert(run_add_tensor(run, "t", dtype, shape, &error));
    return run;
}

static struct run *random_run(struct scene *scene, bool in_file)
{
    static const parity_dtype dtypes[] = {PARITY_U8,  PARITY_BF16, PARITY_F32,
                                          PARITY_F64, PARITY_C64,  PARITY_C128};
    scene->dtype = dtypes[seeded_below(&scene->random, COUNT_OF(dtypes))];
    scene->shape = (struct shape){.ndim = (int)seeded_below(&scene->random, 5)};
    scene->used = scene->box_count = 0;
    struct box whole = {0};
    for (int d = 0; d < scene->shape.ndim; d++)
        whole.count[d] = scene->shape.dims[d] = 1 + seeded_below(&scene->random, 7);
    cut(scene, whole, 4);
    struct run *run =
        run_over(in_file ? storage_from_file(scratch_bytes("t", scene->bytes, scene->used), &error)
                         : storage_from_memory(scene->bytes, scene->used, &error),
                 scene->dtype, &scene->shape);
    for (const struct box *box = scene->boxes; box < scene->boxes + scene->box_count; box++) {
        struct shard shard = {
            run->storages.items[0], box->position, box->offset, box->count, box->stride, -1,
            box->big_endian};
        cr_assert(run_add_shard(run, run->tensors.items, &shard, &error), "%s", error.message);
    }
    cr_assert(run_finish(run, &error));
    return run;
}

static bool view_is_right(struct reader *reader, size_t size, uint64_t first, size_t count)
{
    const unsigned char *view = reader_view(reader, first, count, &error);
    for (size_t i = 0; view && i < count * size; i++)
        if (view[i] != expected_byte(first + i / size, i % size))
            return false;
    return view != NULL;
}

Test(reader, assembles_any_boxes_strides_and_byte_orders)
{
    static struct scene scene;
    scene.random = seeded_start(1);
    for (int round = 0; round < 400; round++) {
        struct run *run = random_run(&scene, round % 2);
        struct reader *reader = reader_open(run->tensors.items, 0, &error);
        cr_assert(reader, "round %d: %s", round, error.message);
        uint64_t elements = shape_elements(&scene.shape), first = 0;
        bool right = true;
        for (int view = 0; view < 20; view++) {
            if (first == elements || seeded_below(&scene.random, 3) == 0)
                first = seeded_below(&scene.random, elements);
            size_t count = 1 + seeded_below(&scene.random, elements - first);
            right &= view_is_right(reader, dtype_info(scene.dtype)->size, first, count);
            first += count;
        }
        cr_assert(right && reader_close(reader, &error), "round %d", round);
        run_free(run);
    }
}

enum { LARGE = 3 << 20 };

static struct run *large_run(const char *name)
{
    static unsigned char bytes[LARGE + 3];
    for (size_t i = 0; i < LARGE; i++)
        bytes[3 + i] = expected_byte(i, 0);
    struct run *run = run_over(storage_from_file(scratch_bytes(name, bytes, sizeof bytes), &error),
                               PARITY_U8, &(struct shape){1, {LARGE}});
    struct shard shard = {.storage = run->storages.items[0], .position = 3};
    cr_assert(run_add_shard(run, run->tensors.items, &shard, &error) && run_finish(run, &error));
    return run;
}

Test(reader, streams_a_mapped_file_and_refuses_views_beyond_it, .init = window_allow_mapping)
{
    struct run *run = large_run("large");
    struct reader *reader = reader_open(run->tensors.items, 0, &error);
    for (size_t first = 0; first < LARGE; first += 50001)
        cr_assert(view_is_right(reader, 1, first, LARGE - first < 50001 ? LARGE - first : 50001));
    cr_assert_null(reader_view(reader, LARGE - 1, 2, &error));
    cr_assert(reader_close(reader, &error));
    cr_assert_null(reader_open(run->tensors.items, 1, &error));
    run_free(run);
}

Test(reader, reports_a_file_that_shrinks_under_a_view, .init = window_allow_mapping)
{
    const off_t sizes[] = {0, LARGE}; /* the second stays within the last page: no fault */
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct run *run = large_run("large");
        struct reader *reader = reader_open(run->tensors.items, 0, &error);
        cr_assert(view_is_right(reader, 1, 0, LARGE));
        cr_assert(truncate(scratch_path("large"), sizes[i] + 1) == 0);
        cr_assert_not(view_is_right(reader, 1, 0, LARGE));
        cr_assert_not(reader_close(reader, &error));
        cr_assert(strstr(error.message, "shrank"), "%s", error.message);

        reader = reader_open(run->tensors.items, 0, &error);
        cr_assert_null(reader_view(reader, LARGE - 8, 8, &error));
        cr_assert(strstr(error.message, "shrank"), "%s", error.message);
        reader_close(reader, NULL);
        run_free(run);
    }
}

static volatile sig_atomic_t bus_errors;

static void count_bus_error(int number)
{
    bus_errors += number == SIGBUS;
}

Test(reader, passes_other_bus_errors_to_the_earlier_handler, .init = window_allow_mapping)
{
    cr_assert(sigaction(SIGBUS, &(struct sigaction){.sa_handler = count_bus_error}, NULL) == 0);
    struct run *run = large_run("large");
    struct reader *reader = reader_open(run->tensors.items, 0, &error);
    cr_assert(view_is_right(reader, 1, 0, LARGE));
    cr_assert(raise(SIGBUS) == 0 && bus_errors == 1);
    cr_assert(reader_close(reader, &error));
    run_free(run);
}

Test(reader, leaves_signals_alone_and_still_reports_a_file_that_shrinks)
{
    cr_assert(sigaction(SIGBUS, &(struct sigaction){.sa_handler = count_bus_error}, NULL) == 0);
    struct run *run = large_run("large");
    struct reader *reader = reader_open(run->tensors.items, 0, &error);
    cr_assert(view_is_right(reader, 1, 0, LARGE / 2));
    struct sigaction now;
    cr_assert(sigaction(SIGBUS, NULL, &now) == 0 && now.sa_handler == count_bus_error);
    cr_assert(truncate(scratch_path("large"), 1) == 0);
    cr_assert(view_is_right(reader, 1, 0, LARGE / 2));
    cr_assert_null(reader_view(reader, LARGE - 8, 8, &error));
    cr_assert(strstr(error.message, "shrank"), "%s", error.message);
    cr_assert_eq(bus_errors, 0);
    reader_close(reader, NULL);
    run_free(run);
}

Test(reader, reads_more_files_than_may_be_open)
{
    enum { FILES = 200 };
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = 64;
    cr_assert(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    struct run *run = run_create("test", &error);
    struct tensor *tensor =
        run_add_tensor(run, "t", PARITY_U8, &(struct shape){1, {FILES}}, &error);
    for (uint64_t i = 0; i < FILES; i++) {
        const char *name = arena_format(&run->arena, "%d", (int)i);
        unsigned char byte = expected_byte(i, 0);
        struct shard shard = {.storage = storage_from_file(scratch_bytes(name, &byte, 1), &error),
                              .offset = &i,
                              .count = &(uint64_t){1}};
        cr_assert(shard.storage && run_adopt_storage(run, shard.storage, &error) &&
                  run_add_shard(run, tensor, &shard, &error));
    }
    cr_assert(run_finish(run, &error));
    struct reader *reader = reader_open(tensor, 0, &error);
    cr_assert(view_is_right(reader, 1, 0, FILES) && reader_close(reader, &error));
    run_free(run);
}

Test(reader, a_deleted_file_that_has_a_writer_is_refused_as_missing)
{
    const char *path = scratch_bytes("deleted", "x", 1);
    int writer = open(path, O_RDWR | O_CLOEXEC);
    cr_assert(writer >= 0 && unlink(path) == 0);
    char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", writer);
    cr_assert_null(storage_from_file(name, &error));
    cr_expect(strstr(error.message, "No such file"), "%s", error.message);
    close(writer);
}
