/* Tensors long enough for several threads. They are too long for the oracle, and need none: all
 * elements are equal but those that a test plants, at the edges of what the threads share out. */
#include "framework/base/isa.h"
#include "framework/base/threads.h"
#include "framework/measure/engine.h"
#include "tests/verdicts/scene.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { PART = 1 << 21, COLUMNS = 2053, ROWS = 2 * PART / COLUMNS + 2, ELEMENTS = ROWS * COLUMNS };

/* In bf16. */
enum { ONE = 0x3f80, THOUSAND = 0x447a, NOT_A_NUMBER = 0x7fc0 };

static const size_t places[] = {0, PART - 1, PART, PART + PART - 1, PART + PART, ELEMENTS - 1};

static uint16_t *ones, *planted;

static void start(void)
{
    cr_assert_eq(ELEMENTS / engine_part_size(ELEMENTS), 2);
    ones = malloc(ELEMENTS * sizeof *ones);
    planted = malloc(ELEMENTS * sizeof *planted);
    for (size_t i = 0; ones && planted && i < ELEMENTS; i++)
        ones[i] = planted[i] = ONE;
}

static void end(void)
{
    free(ones);
    free(planted);
}

TestSuite(large, .init = start, .fini = end);

/* Each copy in two uneven shards, cut in one dimension. */
static struct run *run_of(const uint16_t *const *copies, int count, int dim)
{
    const struct shape shape = {2, {ROWS, COLUMNS}};
    const uint64_t stride[] = {COLUMNS, 1}, cut = shape.dims[dim] / 3;
    struct run *run = scene_run(NULL, &(struct side){.absent = true});
    struct tensor *tensor = run_add_tensor(run, TENSOR_NAME, PARITY_BF16, &shape, NULL);
    for (int rank = 0; rank < 2 * count; rank++) {
        uint64_t offset[2] = {0}, extent[] = {ROWS, COLUMNS};
        offset[dim] = rank % 2 ? cut : 0;
        extent[dim] = rank % 2 ? extent[dim] - cut : cut;
        struct shard shard = {storage_from_memory(copies[rank / 2], ELEMENTS * sizeof *ones, NULL),
                              offset[dim] * stride[dim] * sizeof *ones,
                              offset,
                              extent,
                              stride,
                              rank,
                              false};
        cr_assert(run_adopt_storage(run, shard.storage, NULL) &&
                  run_add_shard(run, tensor, &shard, NULL));
    }
    cr_assert(run_finish(run, NULL));
    return run;
}

/* The candidate is `planted`, or with two copies has it as its second. Calls take turns through
 * the numbers of threads and the ISAs. */
static enum verdict verdict_of(const char *policy, int copies)
{
    static unsigned turn;
    static const unsigned threads[] = {3, 2, 1, 8, 2};
    threads_force(threads[turn % COUNT_OF(threads)]);
    isa_force(turn++ % 4 == 1 ? ISA_SCALAR : ISA_AVX2);
    const uint16_t *const both[] = {ones, planted};
    struct run *b = run_of(both, 1, 0), *c = run_of(both + 2 - copies, copies, 1);
    struct test_result *test = scene_judge(
        policy, (struct comparison){.baseline = b, .candidate = c, .verdicts_only = true});
    enum verdict status = test->status;
    test_result_free(test);
    run_free(b);
    run_free(c);
    return status;
}

Test(large, one_wrong_element_fails_wherever_it_is)
{
    static const char *const rules[] = {"fixed", "bitwise", "ulp: {max: 3}", "norm: {bound: 0.4}"};
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        cr_expect_eq(verdict_of(rules[rule], 1), VERDICT_PASS, "%s", rules[rule]);
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            planted[places[i]] = (i + rule) % 3 ? THOUSAND : NOT_A_NUMBER;
            cr_expect_eq(verdict_of(rules[rule], 1), VERDICT_FAIL, "%s, %zu", rules[rule], i);
            planted[places[i]] = ONE;
        }
    }
}

/* Too small for the norm, so the pass over the elements must find it. */
Test(large, reduction_finds_one_wrong_element_in_any_part_or_replica)
{
    static const char rule[] = "reduction: {terms: 4, replicas: each}";
    for (size_t i = 1; i < COUNT_OF(places); i += 2) {
        planted[places[i]] = ONE + 1;
        cr_expect(i > 1 || verdict_of(rule, 1) == VERDICT_PASS);
        planted[places[i]] = ONE + 64;
        /* With a mask, the worst element takes a pass of its own. */
        cr_expect_eq(verdict_of("reduction: {terms: 4, mask: 7}", 1), VERDICT_FAIL, "%zu", i);
        cr_expect_eq(verdict_of(rule, i == 3 ? 2 : 1), VERDICT_FAIL, "%zu", i);
        planted[places[i]] = ONE;
    }
}

/* Six elements of 4,198,385 are a share of 1.43e-6, and give a relative norm of 1.194. */
Test(large, the_parts_add_up)
{
    for (size_t i = 0; i < COUNT_OF(places); i++)
        planted[places[i]] = THOUSAND;
    for (int round = 0; round < 2; round++) {
        cr_expect_eq(verdict_of("fixed: {outliers: 1.5e-6}", 1), VERDICT_PASS);
        cr_expect_eq(verdict_of("fixed: {outliers: 1.4e-6}", 1), VERDICT_FAIL);
        cr_expect_eq(verdict_of("norm: {bound: 1.195}", 1), VERDICT_PASS);
        cr_expect_eq(verdict_of("norm: {bound: 1.194}", 1), VERDICT_FAIL);
    }
}

Test(large, one_bit_of_a_replica_fails_wherever_it_is)
{
    cr_expect_eq(verdict_of("fixed", 2), VERDICT_PASS);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        planted[places[i]] = ONE + 1;
        cr_expect_eq(verdict_of("fixed", 2), VERDICT_FAIL, "%zu", i);
        planted[places[i]] = ONE;
    }
}
