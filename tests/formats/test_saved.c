#include "framework/formats/formats.h"
#include "framework/tensor/reader.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

static parity_error error;
static const double values[] = {1, 2, 3, 4};

static struct run *sample_run(void)
{
    struct run *run = run_create("sample", &error);
    cr_assert(run_add_buffer(run, "z\"last", PARITY_U8, &(struct shape){1, {3}}, values, &error) &&
              run_add_buffer(run, "empty", PARITY_F32, &(struct shape){1, {0}}, values, &error) &&
              run_add_buffer(run, "a", PARITY_C128, &(struct shape){1, {2}}, values, &error) &&
              hardware_set(&run->hardware, "cpu", "a \"quoted\" one", &error) &&
              run_finish(run, &error));
    run->ordered = run->has_seed = true;
    run->seed = UINT64_MAX;
    run->layout = "dp=2";
    return run;
}

Test(saved, keeps_order_origin_and_values)
{
    struct run *run = sample_run();
    cr_assert(run_save(run, scratch_path("run"), &error), "%s", error.message);
    struct run *copy = run_open(scratch_path("run"), NULL, &error);
    cr_assert(copy, "%s", error.message);
    cr_assert(copy->ordered && copy->has_seed && copy->seed == UINT64_MAX);
    cr_assert_str_eq(copy->layout, "dp=2");
    cr_assert_str_eq(hardware_get(&copy->hardware, "cpu"), "a \"quoted\" one");
    cr_assert_eq(copy->tensors.count, 3);
    for (size_t i = 0; i < 3; i++)
        cr_assert_str_eq(copy->tensors.items[i].name, run->tensors.items[i].name);
    struct reader *reader = reader_open(run_find(copy, "a"), 0, &error);
    cr_assert_arr_eq(reader_view(reader, 0, 2, &error), values, sizeof values);
    cr_assert(reader_close(reader, &error));
    run_free(run);
    run_free(copy);
}

Test(saved, refuses_replicas_that_differ_and_leaves_no_file)
{
    struct run *run = sample_run();
    struct shard other = {.storage = run->storages.items[2], .position = 5, .rank = 1};
    cr_assert(run_add_shard(run, run->tensors.items, &other, &error) && run_finish(run, &error));
    cr_assert_not(run_save(run, scratch_path("run"), &error));
    cr_assert(strstr(error.message, "replicas"), "%s", error.message);
    cr_assert(access(scratch_path("run"), F_OK) != 0);
    run_free(run);
}
