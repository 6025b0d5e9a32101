#include "framework/base/threads.h"
#include "framework/measure/statistics.h"
#include "framework/rules/rule.h"

#include <criterion/criterion.h>
#include <string.h>

enum { PARTS = 9, OPERANDS = 3 };

static uint8_t bytes[OPERANDS][((PARTS - 1) << 21) + 77];

struct span {
    uint64_t first, end, total;
    size_t parts;
};

static void add_span(const void *context, void *partial, const struct stretch *stretch)
{
    (void)context;
    struct span *span = partial;
    span->first = span->end ? span->first : stretch->first;
    span->end = stretch->first == (span->end ? span->end : span->first)
                    ? stretch->first + stretch->count
                    : UINT64_MAX;
    for (size_t k = 0; k < OPERANDS; k++)
        span->total += (uint8_t)stretch->stored[k][stretch->count - 1];
}

static void merge_span(void *context, void *partial)
{
    struct span *whole = context, *span = partial;
    whole->end = span->first == whole->end ? span->end : UINT64_MAX;
    whole->total += span->total;
    whole->parts++;
    *span = (struct span){0};
}

static struct run *run_of_bytes(struct operand *items)
{
    static const char *const names[OPERANDS] = {"a", "b", "c"};
    struct run *run = run_create("bytes", NULL);
    for (size_t k = 0; k < OPERANDS; k++) {
        memset(bytes[k], 1 << k, sizeof bytes[k]);
        cr_assert(run && run_add_buffer(run, names[k], PARITY_U8,
                                        &(struct shape){1, {sizeof bytes[k]}}, bytes[k], NULL));
    }
    cr_assert(run_finish(run, NULL));
    for (size_t k = 0; k < OPERANDS; k++)
        items[k] = (struct operand){run_find(run, names[k]), 0};
    return run;
}

static bool traverse(const struct operands *operands, struct span *whole, parity_error *error)
{
    *whole = (struct span){0};
    return engine_run(operands,
                      &(struct statistic){whole, sizeof *whole, add_span, merge_span, NULL}, error);
}

Test(engine, merges_every_part_once_and_in_order)
{
    struct operand items[OPERANDS];
    struct run *run = run_of_bytes(items);
    struct span alone, whole;
    threads_force(1);
    cr_assert(traverse(&(struct operands){items, .count = OPERANDS}, &alone, NULL));
    cr_expect(alone.end == sizeof bytes[0] && alone.parts == PARTS && alone.total % 7 == 0);
    for (unsigned threads = 2; threads < 12; threads++) {
        threads_force(threads);
        cr_assert(traverse(&(struct operands){items, .count = OPERANDS}, &whole, NULL));
        cr_expect_arr_eq(&whole, &alone, sizeof whole);
    }
    cr_assert(traverse(&(struct operands){items, OPERANDS, .limit = 3000000}, &whole, NULL));
    cr_expect(whole.end == 3000000 && whole.parts == 2);
    run_free(run);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

Test(engine, stops_when_it_is_cancelled)
{
    struct operand items[OPERANDS];
    struct run *run = run_of_bytes(items);
    struct span whole;
    parity_error error;
    threads_force(1);
    cr_expect_not(traverse(&(struct operands){items, OPERANDS, .progress.cancelled = always},
                           &whole, &error));
    cr_expect(whole.parts == 0 && strstr(error.message, "cancelled"));
    run_free(run);
}

static bool moments_of_ones(const struct operands *baseline, double unit, struct moments *moments,
                            parity_error *error)
{
    (void)baseline;
    (void)error;
    *moments =
        (struct moments){1000 * unit, 1000 * unit, 1000 * pow(unit, 2), 1000 * pow(unit, 4), unit};
    return true;
}

static bool excess_of_one(const struct operands *pair, struct allowance allowance,
                          struct extreme *worst, parity_error *error)
{
    (void)pair;
    (void)error;
    *worst = (struct extreme){1e-5 / (allowance.atol + allowance.rtol), 123, 1, 1 + 1e-5};
    return true;
}

/* These tensors have no elements that the CPU could read. */
Test(statistics, a_rule_judges_by_what_another_back_end_gives)
{
    const struct statistics elsewhere = {.moments = moments_of_ones, .excess = excess_of_one};
    const struct tensor tensor = {.name = "y", .dtype = PARITY_F32, .shape = {1, {1000}}};
    struct rule stated = {&rule_reduction, .arguments = {argument_of(4)}};
    struct rule rule = rule_resolve(&stated, &tensor, &tensor);
    struct metrics metrics = {
        .elements = 1000, .differing = 1, .baseline_max = 1, .difference_norm = 1e-5};
    struct arena arena = {0};
    struct trial trial = {
        &rule, &tensor, &tensor, PARITY_F32, &metrics, .statistics = &elsewhere, .arena = &arena};
    struct tensor_result result = {0};
    cr_assert(rule.kind->judge(&trial, &result, NULL));
    cr_expect(result.status == VERDICT_FAIL && strstr(result.message, "[123]"));
    arena_free(&arena);
}
