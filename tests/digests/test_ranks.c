/* Ranks that each save their own shards, through the public calls. */
#include "framework/base/arena.h"
#include "tests/support/scratch.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <math.h>
#include <numparity/compare.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 96, COLUMNS = 130, SMALL = 12 };

static float weights[ROWS][COLUMNS];
static parity_error error;
static struct arena arena;

static void draw(void)
{
    struct seeded random = seeded_start(1);
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
        weights[i / COLUMNS][i % COLUMNS] = (float)seeded_normal(&random);
}

static void forget(void)
{
    arena_free(&arena);
}

TestSuite(ranks, .init = draw, .fini = forget);

struct layout {
    const char *folder;
    int rows, columns, replicas;
};

static const char *path_of(struct layout layout, int rank)
{
    return scratch_path(arena_format(&arena, "%s/rank-%d.digests", layout.folder, rank));
}

static void add_part(parity_set *set, const char *name, size_t height, size_t width,
                     struct layout layout, int rank)
{
    size_t row = (size_t)(rank % layout.rows), rows = (size_t)layout.rows;
    size_t column = (size_t)(rank / layout.rows % layout.columns), columns = (size_t)layout.columns;
    const size_t shape[] = {height, width},
                 offset[] = {height * row / rows, width * column / columns};
    parity_view view =
        PARITY_VIEW(.data = &weights[offset[0]][offset[1]], .dtype = PARITY_F32, .ndim = 2,
                    .shape = {height * (row + 1) / rows - offset[0],
                              width * (column + 1) / columns - offset[1]},
                    .strides = {COLUMNS, 1});
    parity_set_add_shard(set, name, &view, shape, offset, rank, NULL);
}

static void save_rank(struct layout layout, int rank, int ranks)
{
    parity_set *set = parity_set_create("a rank");
    add_part(set, "large", ROWS, COLUMNS, layout, rank);
    add_part(set, "small", 2, SMALL, layout, rank);
    parity_save_options options =
        PARITY_SAVE_OPTIONS(.digests = true, .rank = ranks ? rank : 0, .ranks = ranks);
    cr_assert_eq(parity_set_save(set, path_of(layout, rank), &options, &error), PARITY_OK, "%s",
                 error.message);
    parity_set_destroy(set);
}

static struct layout save(struct layout layout)
{
    int ranks = layout.rows * layout.columns * layout.replicas;
    for (int rank = 0; rank < ranks; rank++)
        save_rank(layout, rank, ranks);
    return layout;
}

static void expect_verdict(const char *baseline, const char *candidate, const char *policy,
                           int status, const char *words)
{
    parity_set *b = parity_set_open(scratch_path(baseline), NULL, &error);
    parity_set *c = b ? parity_set_open(scratch_path(candidate), NULL, &error) : NULL;
    parity_result *result =
        c ? parity_compare(b, c, &PARITY_COMPARE_OPTIONS(.policy = policy), &error) : NULL;
    const char *text = result ? parity_result_text(result) : error.message;
    cr_expect(parity_result_exit_status(result) == status && strstr(text, words), "%s", text);
    parity_result_destroy(result);
    parity_set_destroy(b);
    parity_set_destroy(c);
}

Test(ranks, any_two_layouts_compare)
{
    save((struct layout){"a", 5, 1, 1});
    save((struct layout){"b", 2, 3, 2});
    expect_verdict("a", "b", "bitwise: {}", 0, "identical");
    expect_verdict("a/*.digests", "b", "bitwise: {}", 0, "identical");
    weights[50][77] += 1;
    save((struct layout){"c", 1, 4, 1});
    expect_verdict("a", "c", "bitwise: {}", 1, "Only large differs");
    expect_verdict("a", "c", "norm: {bound: 0.007}", 1, "≈0.00");
    expect_verdict("a", "c", "norm: {bound: 0.012}", 0, "estimates");
}

Test(ranks, replicas_must_agree)
{
    save((struct layout){"a", 1, 1, 1});
    struct layout b = save((struct layout){"b", 2, 1, 2});
    weights[90][3] = nextafterf(weights[90][3], 9);
    save_rank(b, 3, 4);
    expect_verdict("a", "b", "norm: {bound: 0.01}", 1, "replicas differ");
    expect_verdict("a", "b", "{norm: {bound: 0.01}, replicas: each}", 0, "estimates");
    parity_set *all = parity_set_open(scratch_path("b"), NULL, NULL);
    parity_save_options options = PARITY_SAVE_OPTIONS(.digests = true);
    cr_assert_eq(parity_set_save(all, scratch_path("joined"), &options, NULL), PARITY_OK);
    parity_set_destroy(all);
    expect_verdict("a", "joined", "norm: {bound: 0.01}", 1, "replicas differ");
}

Test(ranks, a_lost_file_is_noticed)
{
    save((struct layout){"a", 1, 1, 1});
    unlink(path_of(save((struct layout){"b", 1, 1, 3}), 2));
    expect_verdict("a", "b", "bitwise: {}", 2, "rank 2 of 3");
    save_rank((struct layout){"c", 3, 1, 1}, 0, 0);
    save_rank((struct layout){"c", 3, 1, 1}, 1, 0);
    expect_verdict("a", "c", "bitwise: {}", 1, "leave a gap");
}

Test(ranks, shards_must_not_overlap)
{
    save((struct layout){"a", 1, 1, 1});
    struct layout b = save((struct layout){"b", 3, 1, 1});
    b.rows = 2;
    save_rank(b, 1, 3);
    expect_verdict("a", "b", "bitwise: {}", 1, "shards");
}
