#include "tests/judge/judging.h"

#include <criterion/criterion.h>

static const float values[] = {1, 2, 3, 4}, nearby[] = {1, 2, 3, 4.000001F}, far[] = {1, 2, 3, 5};

/* One tensor for each letter. */
static struct run *run_with(const char *names, uint64_t count)
{
    struct run *run = run_create("memory", NULL);
    for (; *names; names++)
        cr_assert(run_add_buffer(run, (char[]){*names, 0}, PARITY_F32, &(struct shape){1, {count}},
                                 values, NULL));
    return run;
}

/* Tensor "y" of four elements, of which each rank holds the first `held`. */
static struct run *run_of_ranks(const float *const *copies, int ranks, uint64_t held)
{
    struct run *run = run_create("ranks", NULL);
    struct tensor *tensor = run_add_tensor(run, "y", PARITY_F32, &(struct shape){1, {4}}, NULL);
    for (int rank = 0; rank < ranks; rank++) {
        struct shard shard = {.storage = storage_from_memory(copies[rank], sizeof values, NULL),
                              .count = &held,
                              .rank = rank};
        cr_assert(run_adopt_storage(run, shard.storage, NULL) &&
                  run_add_shard(run, tensor, &shard, NULL));
    }
    return run;
}

Test(runs, a_name_on_one_side_only_fails_unless_it_is_ignored)
{
    const struct test_result *test =
        judge_runs((struct setup){0}, run_with("ab", 4), run_with("ca", 4));
    cr_assert(test->status == VERDICT_FAIL && test->tensors.count == 3);
    cr_expect_eq(test->tensors.items[0].status, VERDICT_PASS);
    cr_expect(mentions(test->tensors.items[1].message, "candidate lacks"));
    cr_expect(mentions(test->tensors.items[2].message, "baseline lacks"));

    struct setup setup = {.file = "{match: [b, c], ignore: {reason: scratch}}"};
    test = judge_runs(setup, run_with("ab", 4), run_with("ca", 4));
    cr_expect(test->status == VERDICT_PASS && test->tensors.items[1].status == VERDICT_SKIP);
}

Test(runs, comparing_no_element_gives_no_verdict)
{
    struct setup plain = {0}, ignoring = {.file = "ignore: {reason: later}"};
    cr_expect_eq(judge_runs(plain, run_with("", 4), run_with("", 4))->status, VERDICT_ERROR);
    cr_expect_eq(judge_runs(plain, run_with("a", 4), run_with("", 4))->status, VERDICT_ERROR);
    cr_expect_eq(judge_runs(plain, run_with("ab", 0), run_with("ab", 0))->status, VERDICT_ERROR);
    cr_expect_eq(judge_runs(ignoring, run_with("a", 4), run_with("a", 4))->status, VERDICT_ERROR);
    cr_expect_eq(judge_runs(plain, run_with("a", 0), run_with("a", 4))->status, VERDICT_FAIL);
}

Test(runs, a_pass_on_zeros_alone_is_warned_of)
{
    const double zeros[2] = {0};
    const struct test_result *test = judge_values((struct setup){0}, zeros, zeros, 2);
    cr_expect(test->status == VERDICT_PASS && any_line_mentions(&test->warnings, "proves little"));
}

Test(runs, replicas_must_have_the_same_bits_unless_each_is_judged)
{
    const float *const same[] = {values, values, values};
    const float *const close[] = {values, values, nearby}, *const wrong[] = {values, values, far};
    struct setup plain = {0}, each = {.file = "fixed: {replicas: each}"};
    cr_expect_eq(judge_runs(plain, run_with("y", 4), run_of_ranks(same, 3, 4))->status,
                 VERDICT_PASS);
    cr_expect_eq(judge_runs(plain, run_with("y", 4), run_of_ranks(close, 3, 4))->status,
                 VERDICT_FAIL);
    cr_expect_eq(judge_runs(plain, run_of_ranks(close, 3, 4), run_with("y", 4))->status,
                 VERDICT_FAIL);
    cr_expect_eq(judge_runs(each, run_with("y", 4), run_of_ranks(close, 3, 4))->status,
                 VERDICT_PASS);
    const struct test_result *test = judge_runs(each, run_with("y", 4), run_of_ranks(wrong, 3, 4));
    cr_expect(test->status == VERDICT_FAIL && mentions(test->tensors.items->message, "replica 2"));
}

Test(runs, a_pass_is_weak_if_that_of_any_replica_is)
{
    static const float doubtful[] = {1, 2, 3, 4.000024F};
    const float *const copies[] = {values, doubtful, values};
    struct setup each = {.file = "reduction: {terms: 32, replicas: each}"};
    for (int ranks = 1; ranks <= 3; ranks++) {
        const struct test_result *test =
            judge_runs(each, run_with("y", 4), run_of_ranks(copies, ranks, 4));
        cr_expect(test->status == VERDICT_PASS && test->tensors.items->weak == (ranks > 1));
    }
}

Test(runs, a_gap_fails)
{
    const float *const copies[] = {values};
    const struct test_result *test =
        judge_runs((struct setup){0}, run_with("y", 4), run_of_ranks(copies, 1, 3));
    cr_expect(test->status == VERDICT_FAIL &&
              mentions(test->tensors.items->message, "in the candidate"));
}

static bool refuse_to_read(struct storage *storage, uint64_t offset, size_t size, void *into,
                           parity_error *error)
{
    (void)storage, (void)offset, (void)size, (void)into;
    return fail(error, PARITY_BAD_FILE, "the disk is gone");
}

static void keep(struct storage *storage)
{
    (void)storage;
}

Test(runs, an_unreadable_tensor_gives_no_verdict)
{
    static const struct storage_ops ops = {.read = refuse_to_read, .close = keep};
    struct storage broken = {.ops = &ops, .size = sizeof values};
    struct run *candidate = run_with("a", 4);
    struct tensor *tensor =
        run_add_tensor(candidate, "y", PARITY_F32, &(struct shape){1, {4}}, NULL);
    cr_assert(run_add_shard(candidate, tensor, &(struct shard){.storage = &broken}, NULL));
    const struct test_result *test = judge_runs((struct setup){0}, run_with("ay", 4), candidate);
    cr_expect(test->status == VERDICT_ERROR && mentions(test->message, "the disk is gone"));
}

Test(runs, a_modulus_that_overflows_makes_no_pass_weak)
{
    static const double parts[] = {1.5e308, 1.5e308};
    struct run *runs[2];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        runs[i] = run_create("memory", NULL);
        cr_assert(run_add_buffer(runs[i], "z", PARITY_C128, &(struct shape){0}, parts, NULL));
    }
    cr_expect_eq(judge_runs((struct setup){.strict = true}, runs[0], runs[1])->status,
                 VERDICT_PASS);
}
