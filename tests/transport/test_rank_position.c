#include "fixtures/transport/rank_position.h"

#include <criterion/criterion.h>
#include <numparity/dtype.h>
#include <string.h>

enum { RANKS = 128 };

static struct rank_position ranks[RANKS];

static void put(int rank, enum phase phase, uint64_t call)
{
    ranks[rank].phase = phase;
    ranks[rank].waiting_for = NOBODY;
    ranks[rank].call = (struct call){.operation = OPERATION_ALLREDUCE,
                                     .dtype = PARITY_BF16,
                                     .count = 262144,
                                     .number = call,
                                     .axis = "dp"};
}

static void expect_hang(int count, const char *expected)
{
    struct text text = {0};
    rank_position_describe_hang(ranks, count, &text);
    cr_expect_str_eq(text_string(&text), expected);
    text_free(&text);
}

Test(rank_position, one_straggler_among_many_takes_two_lines)
{
    for (int rank = 0; rank < RANKS; rank++)
        put(rank, PHASE_CALLING, 1);
    put(77, PHASE_COMPUTING, 0);
    expect_hang(RANKS, "never arrived: rank 77, in its own code, before any collective\n"
                       "waiting: ranks 0-76, 78-127, each in allreduce of 262,144 bf16 on dp "
                       "(call 1)");
}

Test(rank_position, a_rank_that_no_one_waits_for_is_still_running)
{
    put(0, PHASE_FINISHED, 0);
    put(1, PHASE_STARTING, 0);
    expect_hang(2, "still running: rank 1, starting\nfinished: rank 0, at the end of the workload");
}

Test(rank_position, scattered_ranks_are_counted)
{
    for (int rank = 0; rank < RANKS; rank++)
        put(rank, rank % 2 ? PHASE_STARTING : PHASE_JOINING, 0);
    expect_hang(
        RANKS, "never arrived: ranks 1, 3, 5, 7, 9, 11, 13, 15 and more, 64 in all, each starting\n"
               "waiting: ranks 0, 2, 4, 6, 8, 10, 12, 14 and more, 64 in all, each connecting to "
               "the other ranks");
}

Test(rank_position, many_places_fit_a_screen)
{
    for (int rank = 0; rank < RANKS; rank++)
        put(rank, PHASE_CALLING, (uint64_t)rank + 1);
    struct text text = {0};
    rank_position_describe_hang(ranks, RANKS, &text);
    cr_expect_lt(text.length, 400);
    cr_expect_not_null(strstr(text_string(&text), "waiting: 124 more, elsewhere"));
    text_free(&text);
}

Test(rank_position, memory_that_a_crash_overwrote_is_safe_to_describe)
{
    memset(ranks, 0xee, sizeof ranks[0]);
    struct text text = {0};
    rank_position_describe(&ranks[0], &text);
    cr_expect_not_null(strstr(text_string(&text), "an unknown call"));
    text_free(&text);
}
