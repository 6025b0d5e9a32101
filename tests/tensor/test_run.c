#include "framework/tensor/reader.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static parity_error error;
static struct run *run;
static unsigned char bytes[1 << 18];

static void start(void)
{
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(i % 251);
    run = run_create("test", &error);
    cr_assert(run_adopt_storage(run, storage_from_memory(bytes, sizeof bytes, &error), &error));
}

static void stop(void)
{
    run_free(run);
}

TestSuite(run, .init = start, .fini = stop);

struct piece {
    uint64_t offset[2], count[2];
    int rank;
};

static bool add_piece(struct tensor *tensor, struct piece piece, uint64_t position)
{
    struct shard shard = {.storage = run->storages.items[0],
                          .position = position,
                          .offset = piece.offset,
                          .count = piece.count,
                          .rank = piece.rank};
    return run_add_shard(run, tensor, &shard, &error);
}

/* A 3 x 3 tensor in which each piece starts with the value of its rank. */
static const struct tensor *tiled(const char *name, const struct piece *pieces, size_t count)
{
    struct tensor *tensor =
        run_add_tensor(run, name, PARITY_U8, &(struct shape){2, {3, 3}}, &error);
    for (size_t i = 0; i < count; i++)
        cr_assert(add_piece(tensor, pieces[i], (uint64_t)pieces[i].rank), "%s", error.message);
    cr_assert(run_finish(run, &error));
    return tensor;
}

Test(run, accepts_a_pinwheel_and_empty_shards)
{
    const struct piece pieces[] = {{{0, 0}, {1, 2}, 0}, {{0, 2}, {2, 1}, 1}, {{2, 1}, {1, 2}, 2},
                                   {{1, 0}, {2, 1}, 3}, {{1, 1}, {1, 1}, 4}, {{3, 0}, {0, 3}, 5},
                                   {{3, 0}, {0, 3}, 6}};
    const struct tensor *tensor = tiled("t", pieces, COUNT_OF(pieces));
    cr_assert(!tensor->defect && tensor->replicas == 1 && tensor->tile_count == 5);
}

Test(run, names_the_first_gap_or_overlap)
{
    const struct piece gap[] = {{{0, 0}, {3, 2}, 0}, {{0, 2}, {1, 1}, 1}};
    cr_assert_str_eq(tiled("gap", gap, 2)->defect,
                     "its shards leave a gap: none holds element [1, 2] of [3, 3]");
    const struct piece balanced[] = {{{0, 0}, {2, 3}, 0}, {{1, 0}, {1, 3}, 1}};
    cr_assert_str_eq(tiled("balanced", balanced, 2)->defect,
                     "its shards overlap: ranks 0 and 1 both hold element [1, 0]");
    const struct piece twice[] = {{{0, 0}, {3, 3}, 4}, {{0, 0}, {3, 3}, 4}};
    cr_assert_str_eq(tiled("twice", twice, 2)->defect,
                     "its shards overlap: rank 4 recorded element [0, 0] twice");
    cr_assert_null(reader_open(tiled("none", NULL, 0), 0, &error));
    cr_assert(strstr(error.message, "gap"));
}

Test(run, orders_replicas_by_rank)
{
    const struct piece pieces[] = {{{0, 0}, {2, 3}, 7}, {{2, 0}, {1, 3}, 9}, {{0, 0}, {2, 3}, 5}};
    const struct tensor *tensor = tiled("t", pieces, 3);
    cr_assert(!tensor->defect && tensor->replicas == 2);
    for (size_t replica = 0; replica < 2; replica++) {
        struct reader *reader = reader_open(tensor, replica, &error);
        const unsigned char *view = reader_view(reader, 0, 9, &error);
        cr_assert(view[0] == (replica ? 7 : 5) && view[6] == 9);
        cr_assert(reader_close(reader, &error));
    }
}

Test(run, refuses_shards_outside_the_shape_or_the_storage)
{
    struct tensor *tensor = run_add_tensor(run, "t", PARITY_U8, &(struct shape){2, {3, 3}}, &error);
    cr_assert_not(add_piece(tensor, (struct piece){{2, 0}, {2, 3}, 0}, 0));
    cr_assert_not(add_piece(tensor, (struct piece){{0, 0}, {3, 3}, 0}, sizeof bytes - 8));
    cr_assert_not(add_piece(tensor, (struct piece){{0, 0}, {3, 3}, 0}, UINT64_MAX - 2));
    cr_assert(add_piece(tensor, (struct piece){{0, 0}, {3, 3}, 0}, sizeof bytes - 9));
}

Test(run, takes_a_hundred_thousand_rows_in_any_order)
{
    enum { ROWS = 100000 };
    struct tensor *tensor =
        run_add_tensor(run, "t", PARITY_U8, &(struct shape){2, {ROWS, 2}}, &error);
    bool added = true;
    for (uint64_t i = 0; i < ROWS; i++) {
        uint64_t row = i * 7919 % ROWS;
        added &= add_piece(tensor, (struct piece){{row, 0}, {1, 2}, 0}, 2 * row);
    }
    cr_assert(added && run_finish(run, &error) && !tensor->defect);
    struct reader *reader = reader_open(tensor, 0, &error);
    cr_assert_arr_eq(reader_view(reader, 1, 2 * ROWS - 1, &error), bytes + 1, 2 * ROWS - 1);
    cr_assert(reader_close(reader, &error));
}

Test(run, finds_names_and_refuses_twins)
{
    char name[16];
    bool found = true;
    for (int i = 0; i < 1000; i++) {
        (void)snprintf(name, sizeof name, "t%d", i);
        found &= !run_find(run, name) &&
                 run_add_buffer(run, name, PARITY_U8, &(struct shape){0}, bytes, &error);
        (void)snprintf(name, sizeof name, "t%d", i / 2);
        found &= run_find(run, name) == &run->tensors.items[i / 2];
    }
    cr_assert(found);
    cr_assert_null(run_add_tensor(run, "t7", PARITY_U8, &(struct shape){0}, &error));
}

/* The count stands in for a gigabyte of tensors, which the refusal must not touch. */
Test(run, holds_a_limited_number_of_tensors)
{
    run->tensors.count = RUN_MOST_TENSORS;
    struct tensor *added = run_add_tensor(run, "x", PARITY_F32, &(struct shape){0}, &error);
    run->tensors.count = 0;
    cr_assert(!added && strstr(error.message, "at most 4,194,304 tensors"));
}
