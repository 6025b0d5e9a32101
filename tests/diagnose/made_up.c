#include "tests/diagnose/made_up.h"

#include <criterion/criterion.h>
#include <string.h>

struct run *runs[2];
struct test_result *test;
double b[COUNT], c[COUNT];
const char *rule = "bitwise: {}";

void start(void)
{
    struct seeded random = seeded_start(1);
    for (size_t i = 0; i < COUNT; i++)
        b[i] = c[i] = seeded_normal(&random);
    for (size_t side = 0; side < 2; side++)
        cr_assert((runs[side] = run_create("made up", NULL)));
}

void finish(void)
{
    test_result_free(test);
    run_free(runs[0]);
    run_free(runs[1]);
}

void add_side(size_t side, const char *name, parity_dtype dtype, struct shape shape,
              const void *data)
{
    const void *copy =
        arena_copy(&runs[side]->arena, data, shape_elements(&shape), parity_dtype_size(dtype));
    cr_assert(copy && run_add_buffer(runs[side], name, dtype, &shape, copy, NULL));
}

void add(const char *name, size_t count)
{
    add_side(0, name, PARITY_F64, (struct shape){1, {count}}, b);
    add_side(1, name, PARITY_F64, (struct shape){1, {count}}, c);
}

void add_scaled(const char *name, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        c[i] = b[i] * factor;
    add(name, count);
}

void expect(const char *kind, const char *words)
{
    cr_assert(run_finish(runs[0], NULL) && run_finish(runs[1], NULL));
    cr_assert((test = judge_runs(runs[0], runs[1], rule)) && test->status == VERDICT_FAIL);
    const struct diagnosis *found = &test->diagnosis;
    cr_expect(strcmp(diagnosis_name(found), kind) == 0 &&
                  (strstr(found->text, words) || (found->hint && strstr(found->hint, words))),
              "%s: %s", diagnosis_name(found), found->text);
}

void add_matrix(const char *name)
{
    add_side(0, name, PARITY_F64, (struct shape){2, {32, 32}}, b);
    add_side(1, name, PARITY_F64, (struct shape){2, {32, 32}}, c);
}

void expect_no(const char *words)
{
    const struct diagnosis *found = &test->diagnosis;
    cr_expect(!strstr(found->text, words) && !(found->hint && strstr(found->hint, words)), "%s %s",
              found->text, found->hint);
}
